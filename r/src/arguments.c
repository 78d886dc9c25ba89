/* A named list as the library's columns and options. */
#include "glue.h"

#include <stdio.h>
#include <string.h>

#define FAIL(call, code, ...)                                                                      \
    ((void)snprintf((call)->error.message, sizeof(call)->error.message, __VA_ARGS__), code)

static const char *column_name(size_t index) {
    static const nf_data none;
    return nf_data_column_at(&none, index).name;
}

static bool is_column(const char *name) {
    for (size_t i = 0; column_name(i); i++)
        if (strcmp(column_name(i), name) == 0)
            return true;
    return false;
}

static const char *name_at(SEXP list, R_xlen_t index) {
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    return Rf_isNull(names) ? "" : CHAR(STRING_ELT(names, index));
}

SEXP glue_item(SEXP list, const char *name) {
    for (R_xlen_t i = 0; i < Rf_xlength(list); i++)
        if (strcmp(name_at(list, i), name) == 0)
            return VECTOR_ELT(list, i);
    return R_NilValue;
}

static bool holds_numbers(SEXP value) {
    return TYPEOF(value) == REALSXP || TYPEOF(value) == INTSXP || TYPEOF(value) == LGLSXP;
}

SEXP glue_are_plain(SEXP arguments) {
    for (R_xlen_t i = 0; i < XLENGTH(arguments); i++) {
        SEXP value = VECTOR_ELT(arguments, i);
        bool is_word = Rf_isString(value) && !is_column(name_at(arguments, i));
        if (Rf_isObject(value) || Rf_isArray(value) ||
            !(Rf_isNull(value) || holds_numbers(value) || is_word))
            return Rf_ScalarLogical(FALSE);
    }
    return Rf_ScalarLogical(TRUE);
}

SEXP glue_column_names(void) {
    size_t count = 0;
    while (column_name(count))
        count++;
    SEXP names = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)count));
    for (size_t i = 0; i < count; i++)
        SET_STRING_ELT(names, (R_xlen_t)i, Rf_mkChar(column_name(i)));
    UNPROTECT(1);
    return names;
}

static const double *doubles_of(glue_call *call, SEXP value) {
    return REAL_RO(TYPEOF(value) == REALSXP ? value
                                            : glue_keep(call, Rf_coerceVector(value, REALSXP)));
}

/* In UTF-8, until the call returns to R; NULL if the matrix has none. */
static const char *const *column_names_of(SEXP matrix) {
    SEXP names = Rf_GetColNames(Rf_getAttrib(matrix, R_DimNamesSymbol));
    if (!Rf_isString(names))
        return NULL;
    const char **texts = (const char **)R_alloc((size_t)XLENGTH(names), sizeof *texts);
    for (R_xlen_t j = 0; j < XLENGTH(names); j++)
        texts[j] = Rf_translateCharUTF8(STRING_ELT(names, j));
    return texts;
}

/* x comes first, and sets the number of rows; or y does, for a series that has no x. */
static nf_code set_column(glue_call *call, const char *name, SEXP value) {
    if (!holds_numbers(value))
        return FAIL(call, NF_BAD_DATA, "%s must hold numbers", name);
    size_t rows = Rf_isArray(value) ? (size_t)Rf_nrows(value) : (size_t)XLENGTH(value);
    size_t width = Rf_isMatrix(value) ? (size_t)Rf_ncols(value) : 1;
    if (rows * width != (size_t)XLENGTH(value))
        return FAIL(call, NF_BAD_DATA, "%s must be a vector, or a matrix", name);
    if (!call->data.x && !call->data.y && (strcmp(name, "x") == 0 || strcmp(name, "y") == 0))
        call->data.rows = rows;
    else if (!call->data.x)
        return FAIL(call, NF_BAD_DATA, "%s cannot be used without x", name);
    else if (rows != call->data.rows)
        return FAIL(call, NF_BAD_DATA, "x has %zu rows, but %s has %zu", call->data.rows, name,
                    rows);
    if (strcmp(name, "covariates") == 0)
        call->data.covariate_names = column_names_of(value);
    return nf_set_column(&call->data, name, doubles_of(call, value), width, &call->error);
}

static const char *joined_by_commas(SEXP words) {
    size_t bytes = 1;
    for (R_xlen_t i = 0; i < XLENGTH(words); i++)
        bytes += strlen(CHAR(STRING_ELT(words, i))) + 1;
    char *text = S_alloc((long)bytes, 1), *end = text;
    for (R_xlen_t i = 0; i < XLENGTH(words); i++)
        end += snprintf(end, bytes - (size_t)(end - text), "%s%s", i ? "," : "",
                        CHAR(STRING_ELT(words, i)));
    return text;
}

static nf_code set_option(glue_call *call, const char *name, SEXP value) {
    nf_options *options = &call->options;
    if (Rf_isString(value))
        return nf_set_text(options, name, joined_by_commas(value), &call->error);
    if (Rf_isLogical(value) && XLENGTH(value) == 1 && LOGICAL_ELT(value, 0) != NA_LOGICAL)
        return nf_set_text(options, name, LOGICAL_ELT(value, 0) ? "true" : "false", &call->error);
    if (!holds_numbers(value))
        return FAIL(call, NF_BAD_OPTION, "%.60s must be numbers or text", name);
    return nf_set_numbers(options, name, doubles_of(call, value), (size_t)XLENGTH(value),
                          &call->error);
}

static nf_code set_argument(glue_call *call, SEXP arguments, R_xlen_t index) {
    const char *name = name_at(arguments, index);
    SEXP value = VECTOR_ELT(arguments, index);
    if (Rf_isNull(value))
        return NF_OK;
    if (!name[0])
        return FAIL(call, NF_BAD_OPTION, "every option must have a name, as in span = 0.3");
    for (R_xlen_t i = 0; i < index; i++)
        if (!Rf_isNull(VECTOR_ELT(arguments, i)) && strcmp(name_at(arguments, i), name) == 0)
            return FAIL(call, NF_BAD_OPTION, "%.60s is given twice", name);
    return is_column(name) ? set_column(call, name, value) : set_option(call, name, value);
}

nf_code glue_read_arguments(glue_call *call, SEXP arguments, SEXP threads) {
    call->options = nf_default_options();
    if (set_option(call, "threads", threads) != NF_OK)
        return FAIL(call, NF_BAD_OPTION, "nearfit.threads must be a whole number from 1 up");
    nf_code code = NF_OK;
    for (R_xlen_t i = 0; code == NF_OK && i < XLENGTH(arguments); i++)
        code = set_argument(call, arguments, i);
    return code;
}
