/* A named list as the library's columns and options. */
#include "glue.h"

#include <stdio.h>
#include <string.h>

typedef struct column {
    const char *name;
    size_t values; /* offsets in nf_data */
    size_t width;  /* 0 if it cannot be a matrix */
} column;

#define FIELD(name) offsetof(nf_data, name)
static const column COLUMNS[] = {
    {"x", FIELD(x), FIELD(predictors)},
    {"y", FIELD(y), FIELD(responses)},
    {"weights", FIELD(weights), 0},
    {"trials", FIELD(trials), 0},
    {"exposure", FIELD(exposure), 0},
    {"cluster", FIELD(cluster), 0},
    {"time", FIELD(time), 0},
    {"treatment", FIELD(treatment), 0},
    {"covariates", FIELD(covariates), FIELD(covariate_count)},
};

#define FAIL(call, code, ...)                                                                      \
    ((void)snprintf((call)->error.message, sizeof(call)->error.message, __VA_ARGS__), code)

static const column *find_column(const char *name) {
    for (size_t i = 0; i < GLUE_COUNT(COLUMNS); i++)
        if (strcmp(COLUMNS[i].name, name) == 0)
            return &COLUMNS[i];
    return NULL;
}

static const char *name_at(SEXP list, R_xlen_t index) {
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    return Rf_isNull(names) ? "" : CHAR(STRING_ELT(names, index));
}

static bool holds_numbers(SEXP value) {
    return TYPEOF(value) == REALSXP || TYPEOF(value) == INTSXP || TYPEOF(value) == LGLSXP;
}

SEXP glue_are_plain(SEXP arguments) {
    for (R_xlen_t i = 0; i < XLENGTH(arguments); i++) {
        SEXP value = VECTOR_ELT(arguments, i);
        bool is_word = Rf_isString(value) && !find_column(name_at(arguments, i));
        if (Rf_isObject(value) || Rf_isArray(value) ||
            !(Rf_isNull(value) || holds_numbers(value) || is_word))
            return Rf_ScalarLogical(FALSE);
    }
    return Rf_ScalarLogical(TRUE);
}

SEXP glue_column_names(void) {
    SEXP names = PROTECT(Rf_allocVector(STRSXP, GLUE_COUNT(COLUMNS)));
    for (R_xlen_t i = 0; i < XLENGTH(names); i++)
        SET_STRING_ELT(names, i, Rf_mkChar(COLUMNS[i].name));
    UNPROTECT(1);
    return names;
}

static SEXP describe_option(const nf_option_info *info) {
    SEXP entry =
        PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"name", "commands", "words", "help", ""}));
    R_xlen_t count = 0;
    while (info->words && info->words[count])
        count++;
    SET_VECTOR_ELT(entry, 0, Rf_mkString(info->name));
    SET_VECTOR_ELT(entry, 1, Rf_ScalarInteger((int)info->commands));
    SEXP words = SET_VECTOR_ELT(entry, 2, Rf_allocVector(STRSXP, count));
    for (R_xlen_t i = 0; i < count; i++)
        SET_STRING_ELT(words, i, Rf_mkChar(info->words[i]));
    SET_VECTOR_ELT(entry, 3, Rf_ScalarString(Rf_mkCharCE(info->help, CE_UTF8)));
    UNPROTECT(1);
    return entry;
}

SEXP glue_option_table(void) {
    size_t count = 0;
    while (nf_option_at(count))
        count++;
    SEXP table = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
    for (size_t i = 0; i < count; i++)
        SET_VECTOR_ELT(table, (R_xlen_t)i, describe_option(nf_option_at(i)));
    UNPROTECT(1);
    return table;
}

static const double *doubles_of(glue_call *call, SEXP value) {
    return REAL_RO(TYPEOF(value) == REALSXP ? value
                                            : glue_keep(call, Rf_coerceVector(value, REALSXP)));
}

/* x comes first, and sets the number of rows. */
static nf_code set_column(glue_call *call, const column *which, SEXP value) {
    const char *name = which->name;
    if (!holds_numbers(value))
        return FAIL(call, NF_BAD_DATA, "%s must hold numbers", name);
    size_t rows = Rf_isArray(value) ? (size_t)Rf_nrows(value) : (size_t)XLENGTH(value);
    size_t width = Rf_isMatrix(value) ? (size_t)Rf_ncols(value) : 1;
    if (width == 0 || rows * width != (size_t)XLENGTH(value) || (width > 1 && !which->width))
        return FAIL(call, NF_BAD_DATA, "%s must be a vector%s", name,
                    which->width ? ", or a matrix with a column or more" : "");
    if (which == COLUMNS)
        call->data.rows = rows;
    else if (!call->data.x)
        return FAIL(call, NF_BAD_DATA, "%s cannot be used without x", name);
    else if (rows != call->data.rows)
        return FAIL(call, NF_BAD_DATA, "x has %zu rows, but %s has %zu", call->data.rows, name,
                    rows);
    char *data = (char *)&call->data;
    *(const double **)(data + which->values) = doubles_of(call, value);
    if (which->width)
        *(size_t *)(data + which->width) = width;
    return NF_OK;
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
    const column *which = find_column(name);
    return which ? set_column(call, which, value) : set_option(call, name, value);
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
