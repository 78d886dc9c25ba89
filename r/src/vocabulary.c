/* The library's options, units and causes, in words. */
#include "glue.h"

static const struct {
    unsigned bit;
    const char *function;
} USES[] = {
    {NF_FOR_FIT, "nearfit"},
    {NF_FOR_PREDICT, "predict"},
    {NF_FOR_BANDWIDTH, "nearfit_bandwidth"},
    {NF_FOR_WEIGHTS, "nearfit_weights"},
    {NF_FOR_CONTRAST, "nearfit_contrast"},
    {NF_FOR_SHAPE, "nearfit_shape"},
    {NF_FOR_DENSITY, "nearfit_density"},
    {NF_FOR_RD, "nearfit_rd"},
    {NF_FOR_DECOMPOSE, "nearfit_decompose"},
    {NF_FOR_KERNEL, "nearfit_kernel"},
    {NF_FOR_SIMULATE, "nearfit_simulate"},
    {NF_FOR_TARGET, "nearfit_population_target"},
    {NF_FOR_DESIGN, "nearfit_conditional_error"},
};

static SEXP strings(const char *const *words) {
    R_xlen_t count = 0;
    while (words && words[count])
        count++;
    SEXP vector = PROTECT(Rf_allocVector(STRSXP, count));
    for (R_xlen_t i = 0; i < count; i++)
        SET_STRING_ELT(vector, i, Rf_mkChar(words[i]));
    UNPROTECT(1);
    return vector;
}

static SEXP describe_option(const nf_option_info *info) {
    const char *uses[GLUE_COUNT(USES) + 1] = {0};
    for (size_t i = 0, count = 0; i < GLUE_COUNT(USES); i++)
        if (info->commands & USES[i].bit)
            uses[count++] = USES[i].function;
    SEXP entry = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"name", "uses", "words", "help", ""}));
    SET_VECTOR_ELT(entry, 0, Rf_mkString(info->name));
    SET_VECTOR_ELT(entry, 1, strings(uses));
    SET_VECTOR_ELT(entry, 2, strings(info->words));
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

/* These switches have no default, so that the compiler reports a case that they lack. */
SEXP glue_unit_name(nf_unit unit) {
    switch (unit) {
    case NF_UNIT_X:
        return Rf_mkChar("x");
    case NF_UNIT_X_DISTANCE:
        return Rf_mkChar("x_distance");
    case NF_UNIT_Y:
        return Rf_mkChar("y");
    case NF_UNIT_ESTIMATE:
        return Rf_mkChar("estimate");
    case NF_UNIT_SLOPE:
        return Rf_mkChar("slope");
    case NF_UNIT_NONE:
        break;
    }
    return Rf_mkChar("none");
}

const char *glue_cause_name(nf_cause cause) {
    switch (cause) {
    case NF_CAUSE_UNKNOWN:
        return "unknown";
    case NF_CAUSE_VALUE:
        return "value";
    case NF_CAUSE_CONFLICT:
        return "conflict";
    case NF_CAUSE_NO_ROWS:
        return "no_rows";
    case NF_CAUSE_ROW:
        return "row";
    case NF_CAUSE_RANGE:
        return "range";
    case NF_CAUSE_OTHER:
        break;
    }
    return "other";
}

SEXP glue_units_of(SEXP names) {
    SEXP units = PROTECT(Rf_allocVector(STRSXP, Rf_xlength(names)));
    for (R_xlen_t i = 0; i < XLENGTH(units); i++)
        SET_STRING_ELT(units, i, glue_unit_name(nf_unit_of(CHAR(STRING_ELT(names, i)))));
    UNPROTECT(1);
    return units;
}
