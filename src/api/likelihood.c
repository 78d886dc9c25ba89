/* Binomial and Poisson fits. The curve or surface is chosen, fitted and bounded on the scale of the
 * link, as any other is, and brought to the scale of the response at the end. */
#include "api/fit.h"
#include "likelihood/counts.h"

/* By the delta method, which needs the centre while it is still a link. */
static void scale_errors(nf_family family, const double *center, size_t count, double *se) {
    for (size_t i = 0; se && i < count; i++) {
        double scaled = se[i] * nf_link_variance(family, center[i]);
        se[i] = NF_MIN(DBL_MAX, scaled);
    }
}

static void to_means(nf_family family, size_t count, double *links) {
    for (size_t i = 0; links && i < count; i++)
        links[i] = nf_link_mean(family, links[i]);
}

static void convert_fit_table(nf_family family, const nf_table *table) {
    static const char *const LINKS[] = {"estimate", "corrected",  "lower",
                                        "upper",    "band_lower", "band_upper"};
    size_t count = table->rows;
    scale_errors(family, nf_column_values(table, "estimate"), count, nf_column_values(table, "se"));
    scale_errors(family, nf_column_values(table, "corrected"), count,
                 nf_column_values(table, "robust_se"));
    for (size_t i = 0; i < NF_COUNT(LINKS); i++)
        to_means(family, count, nf_column_values(table, LINKS[i]));
}

static void convert_row_table(nf_family family, const nf_table *table, const nf_data *data) {
    const double *total = family == NF_BINOMIAL ? data->trials : data->exposure;
    double *fitted = nf_column_values(table, "fitted"),
           *residual = nf_column_values(table, "residual");
    to_means(family, data->rows, fitted);
    for (size_t i = 0; i < data->rows; i++)
        residual[i] = data->y[i] / (total ? total[i] : 1) - fitted[i];
}

static nf_code explain_separation(nf_run *run, nf_result *result, const int32_t *status,
                                  size_t count) {
    size_t separated = 0;
    for (size_t i = 0; i < count; i++)
        separated += (status[i] & NF_UNCONVERGED) != 0;
    if (!separated)
        return NF_OK;
    return nf_add_notice(run, result, NF_NOTICE_SEPARATED,
                         "the outcomes are separated, or all but, around the %zu unconverged "
                         "targets: the likelihood has no maximum there, and the estimate is close "
                         "to its limit",
                         separated);
}

nf_code nf_fit_likelihood(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    nf_family family = (nf_family)options->family;
    bool binomial = family == NF_BINOMIAL;
    NF_TRY(nf_fit_of_link(data)(run, data, options, result));

    const nf_table *fit = nf_find_table(result, "fit"), *rows = nf_find_table(result, "rows");
    if (rows)
        convert_row_table(family, rows, data);
    NF_TRY(nf_add_text(run, result, "family", NF_FAMILY_NAMES[family]));
    if (options->deriv)
        NF_TRY(nf_add_text(run, result, "derivative_of", binomial ? "log odds" : "log rate"));
    else
        convert_fit_table(family, fit);
    return explain_separation(run, result, nf_integers(result, "status"), fit->rows);
}
