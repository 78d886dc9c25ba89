/* Making long vectors cheaply. */
#include "glue.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

/* R's long vectors are fresh from the system, and small pages would cost more than the fit. */
void *glue_in_huge_pages(void *values, size_t bytes) {
#ifdef MADV_HUGEPAGE
    size_t before = (uintptr_t)values % PAGE_BYTES;
    if (bytes >= HUGE_PAGE_BYTES)
        (void)madvise((char *)values - before, before + bytes, MADV_HUGEPAGE);
#endif
    return values;
}

static SEXP copy_numbers(SEXP value) {
    bool real = TYPEOF(value) == REALSXP;
    size_t bytes = (size_t)XLENGTH(value) * (real ? sizeof(double) : sizeof(int));
    if (bytes < HUGE_PAGE_BYTES)
        return Rf_duplicate(value);
    SEXP copy = PROTECT(Rf_allocVector(TYPEOF(value), XLENGTH(value)));
    memcpy(glue_in_huge_pages(real ? (void *)REAL(copy) : (void *)INTEGER(copy), bytes),
           DATAPTR_RO(value), bytes);
    DUPLICATE_ATTRIB(copy, value);
    UNPROTECT(1);
    return copy;
}

SEXP glue_copy(SEXP list) {
    SEXP copy = PROTECT(Rf_allocVector(VECSXP, XLENGTH(list)));
    for (R_xlen_t i = 0; i < XLENGTH(list); i++) {
        SEXP value = VECTOR_ELT(list, i);
        bool numbers = TYPEOF(value) == REALSXP || TYPEOF(value) == INTSXP;
        SET_VECTOR_ELT(copy, i, numbers ? copy_numbers(value) : Rf_duplicate(value));
    }
    DUPLICATE_ATTRIB(copy, list);
    UNPROTECT(1);
    return copy;
}
