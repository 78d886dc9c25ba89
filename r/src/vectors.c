/* Making long vectors cheaply. */
#include "glue.h"

#include <R_ext/Altrep.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

/* From here on, finding a vector in the model costs less than fresh memory for a copy. */
enum { LONG_BYTES = 1 << 18 };

/* R's long vectors are fresh from the system, and small pages would cost more than the fit. */
void *glue_in_huge_pages(void *values, size_t bytes) {
#ifdef MADV_HUGEPAGE
    size_t before = (uintptr_t)values % PAGE_BYTES;
    if (bytes >= HUGE_PAGE_BYTES)
        (void)madvise((char *)values - before, before + bytes, MADV_HUGEPAGE);
#else
    (void)bytes;
#endif
    return values;
}

/* ---- Views ----
 * A view is a vector whose values lie in a model. Its first datum points to them and keeps the
 * model's handle alive; its second is the length. R saves and duplicates it as a plain vector. */

static R_altrep_class_t view_class;

static R_xlen_t view_length(SEXP view) {
    return (R_xlen_t)REAL_ELT(R_altrep_data2(view), 0);
}

static void *view_values(SEXP view, Rboolean writable) {
    (void)writable;
    return R_ExternalPtrAddr(R_altrep_data1(view));
}

static const void *view_values_to_read(SEXP view) {
    return view_values(view, FALSE);
}

void glue_register_views(DllInfo *library) {
    view_class = R_make_altreal_class("view", "nearfit", library);
    R_set_altrep_Length_method(view_class, view_length);
    R_set_altvec_Dataptr_method(view_class, view_values);
    R_set_altvec_Dataptr_or_null_method(view_class, view_values_to_read);
}

/* One column of the data, or several in a row, with just these values; NULL if there is none. */
static const double *find_values(const nf_data *data, const double *values, size_t count) {
    for (size_t i = 0; nf_data_column_at(data, i).name; i++) {
        nf_data_column column = nf_data_column_at(data, i);
        for (size_t start = 0; start + count <= column.width * data->rows; start += data->rows)
            if (memcmp(column.values + start, values, count * sizeof *values) == 0)
                return column.values + start;
    }
    return NULL;
}

/* NULL unless the model has these values. */
static SEXP view_of(SEXP value, SEXP handle) {
    const nf_model *model = Rf_isNull(handle) ? NULL : glue_model_of(handle);
    const double *values =
        model && TYPEOF(value) == REALSXP
            ? find_values(nf_model_data(model), REAL_RO(value), (size_t)XLENGTH(value))
            : NULL;
    if (!values)
        return NULL;
    SEXP place = PROTECT(R_MakeExternalPtr((void *)values, R_NilValue, handle));
    SEXP length = PROTECT(Rf_ScalarReal((double)XLENGTH(value)));
    SEXP view = R_new_altrep(view_class, place, length);
    MARK_NOT_MUTABLE(view);
    UNPROTECT(2);
    return view;
}

/* ---- Copies ---- */

static size_t bytes_of_numbers(SEXP value) {
    return TYPEOF(value) == REALSXP  ? (size_t)XLENGTH(value) * sizeof(double)
           : TYPEOF(value) == INTSXP ? (size_t)XLENGTH(value) * sizeof(int)
                                     : 0;
}

static SEXP copy_long_numbers(SEXP value, SEXP handle) {
    SEXP view = view_of(value, handle);
    SEXP copy = PROTECT(view ? view : Rf_allocVector(TYPEOF(value), XLENGTH(value)));
    if (!view) {
        void *values = TYPEOF(value) == REALSXP ? (void *)REAL(copy) : (void *)INTEGER(copy);
        size_t bytes = bytes_of_numbers(value);
        memcpy(glue_in_huge_pages(values, bytes), DATAPTR_RO(value), bytes);
    }
    DUPLICATE_ATTRIB(copy, value);
    UNPROTECT(1);
    return copy;
}

/* `made` heads a pairlist of (vector . copy), so that what occurs twice is copied once. */
static SEXP copy_once(SEXP value, SEXP handle, SEXP made) {
    for (SEXP cell = CDR(made); !Rf_isNull(cell); cell = CDR(cell))
        if (CAAR(cell) == value)
            return CDAR(cell);
    SEXP copy = bytes_of_numbers(value) < LONG_BYTES ? Rf_duplicate(value)
                                                     : copy_long_numbers(value, handle);
    SETCDR(made, Rf_cons(Rf_cons(value, copy), CDR(made)));
    return copy;
}

/* NOLINTNEXTLINE(misc-no-recursion): lists nest */
static SEXP copy_all(SEXP value, SEXP handle, SEXP made) {
    if (TYPEOF(value) != VECSXP)
        return copy_once(value, handle, made);
    SEXP copy = PROTECT(Rf_allocVector(VECSXP, XLENGTH(value)));
    for (R_xlen_t i = 0; i < XLENGTH(value); i++)
        SET_VECTOR_ELT(copy, i, copy_all(VECTOR_ELT(value, i), handle, made));
    DUPLICATE_ATTRIB(copy, value);
    UNPROTECT(1);
    return copy;
}

SEXP glue_copy(SEXP value, SEXP handle) {
    SEXP copy = copy_all(value, handle, PROTECT(Rf_cons(R_NilValue, R_NilValue)));
    UNPROTECT(1);
    return copy;
}
