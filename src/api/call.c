#include "api/call.h"

#include <math.h>
#include <string.h>

#include "base/checksum.h"
#include "select/window.h"
#include "smooth/targets.h"

const char *nf_version(void) {
    return NF_VERSION;
}

static nf_code settle_data(nf_run *run, nf_data *data) {
    if (data->rows > NF_MAX_ROWS)
        return nf_fail(run, NF_BAD_DATA, "%zu rows are more than the %zu that one call can take",
                       data->rows, NF_MAX_ROWS);
    if (data->predictors > NF_MAX_PREDICTORS)
        return nf_fail(run, NF_BAD_DATA, "x has %zu columns; at most %d predictors can be fitted",
                       data->predictors, NF_MAX_PREDICTORS);
    data->predictors = data->x ? NF_MAX(data->predictors, 1) : 0;
    data->responses = data->y ? NF_MAX(data->responses, 1) : 0;
    data->covariate_count = data->covariates ? NF_MAX(data->covariate_count, 1) : 0;
    return NF_OK;
}

nf_code nf_call(unsigned command, nf_computation compute, const nf_data *data,
                const nf_options *options, nf_result **result, nf_error *error) {
    nf_options own_options = options ? *options : nf_default_options();
    nf_data own_data = data ? *data : (nf_data){0};
    nf_run run = nf_run_begin(&own_options);
    if (!result)
        return nf_run_end(&run, nf_fail(&run, NF_BAD_OPTION, "result must not be NULL"), error);
    *result = NULL;
    nf_code code = nf_check_options(&run, &own_options, command);
    if (code == NF_OK)
        code = settle_data(&run, &own_data);
    if (code == NF_OK)
        code = nf_result_new(&run, &own_options, result);
    if (code == NF_OK && own_options.checksum)
        code = nf_checksum_begin(&run, &own_data);
    if (code == NF_OK)
        code = compute(&run, &own_data, &own_options, *result);
    if (code == NF_OK && own_options.checksum)
        *own_options.checksum = nf_checksum_end(&run);
    if (code != NF_OK) {
        nf_result_free(*result);
        *result = NULL;
    }
    return nf_run_end(&run, code, error);
}

static bool column_is_given(const nf_data *data, const char *name, size_t length) {
    const struct {
        const char *name;
        const double *values;
    } columns[] = {
        {"weights", data->weights},      {"trials", data->trials}, {"exposure", data->exposure},
        {"cluster", data->cluster},      {"time", data->time},     {"treatment", data->treatment},
        {"covariates", data->covariates}};
    for (size_t i = 0; i < NF_COUNT(columns); i++)
        if (columns[i].values && strlen(columns[i].name) == length &&
            strncmp(columns[i].name, name, length) == 0)
            return true;
    return false;
}

nf_code nf_refuse(nf_run *run, const nf_data *data, const nf_options *options, const char *names,
                  const char *reason) {
    while (*names) {
        size_t length = strcspn(names, " ");
        if ((data && column_is_given(data, names, length)) ||
            (options && nf_option_is_given(options, names, length)))
            return nf_fail(run, NF_BAD_OPTION, "%.*s cannot be used %s", (int)length, names,
                           reason);
        names += length + (names[length] == ' ');
    }
    return NF_OK;
}

static nf_code check_targets_and_window(nf_run *run, const nf_options *options) {
    int targets = (options->at.count > 0) + (options->at_data > 0) + (options->grid > 0) +
                  (options->grids.count > 0);
    if (targets > 1)
        return nf_fail(run, NF_BAD_OPTION, "give only one of at and grid");
    int windows = !isnan(options->bandwidth) + (options->bandwidths.count > 0) +
                  (options->bandwidth_selector != NF_UNSET) + !isnan(options->span) +
                  (options->span_selector != NF_UNSET) + (options->neighbors > 0);
    if (windows > 1)
        return nf_fail(run, NF_BAD_OPTION, "give only one of bandwidth, span and neighbors");
    return NF_OK;
}

nf_code nf_settle_degree(nf_run *run, nf_options *options) {
    if (options->deriv == NF_UNSET)
        options->deriv = 0;
    if (options->degree == NF_UNSET)
        options->degree = NF_MIN(options->deriv + 1, NF_MAX_DEGREE);
    if (options->degree != NF_DEGREE_AUTO && options->deriv > options->degree)
        return nf_fail(run, NF_BAD_OPTION, "deriv (%d) cannot exceed degree (%d)", options->deriv,
                       options->degree);
    return NF_OK;
}

/* With no standard errors to compute, the errors' structure can only steer bandwidth=auto. */
static nf_code refuse_idle_variance(nf_run *run, const nf_data *data, const nf_options *options) {
    NF_TRY(nf_refuse(run, data, NULL, "time", "without intervals"));
    if (options->variance != NF_HAC)
        NF_TRY(nf_refuse(run, NULL, options, "variance", "without intervals, unless it is hac"));
    if (nf_window_is_given(options) ||
        NF_MAX(options->bandwidth_selector, options->span_selector) > NF_AUTO)
        return nf_refuse(run, data, options, "variance cluster",
                         "without intervals, unless bandwidth is auto");
    return NF_OK;
}

static nf_code settle_intervals(nf_run *run, const nf_data *data, nf_options *options) {
    if (options->intervals == NF_UNSET)
        options->intervals = NF_CONFIDENCE;
    if (options->extras == NF_UNSET)
        options->extras = 0;
    if (options->intervals == NF_NO_INTERVALS) {
        NF_TRY(nf_refuse(run, data, options, "level bias", "without intervals"));
        if (!(options->extras & NF_CORRECTED))
            NF_TRY(refuse_idle_variance(run, data, options));
    }
    if ((options->intervals & NF_PREDICTION) && options->deriv > 0)
        return nf_fail(run, NF_BAD_OPTION, "prediction intervals cannot be used with deriv");
    if (isnan(options->level))
        options->level = NF_DEFAULT_LEVEL;
    return NF_OK;
}

static bool leaves_all_to_auto(const nf_data *data, const nf_options *options) {
    return data->predictors <= 1 && !nf_window_is_given(options) &&
           options->span_selector == NF_UNSET && options->bandwidth_selector <= NF_AUTO &&
           options->kernel == NF_UNSET && options->degree == NF_UNSET;
}

static nf_code refuse_conflicting_errors(nf_run *run, const nf_data *data,
                                         const nf_options *options) {
    if (data->cluster)
        return nf_refuse(run, data, options, "time variance", "with cluster");
    if (options->variance != NF_UNSET && options->variance != NF_HAC)
        return nf_refuse(run, data, options, "time", "unless the variance is hac");
    return NF_OK;
}

static nf_code check_quantiles(nf_run *run, const nf_options *options) {
    if (options->robust)
        return nf_fail(run, NF_BAD_OPTION, "robust cannot be used with quantile, which is robust");
    if (options->family != NF_NORMAL)
        return nf_fail(run, NF_BAD_OPTION,
                       "quantile cannot be used with family=binomial or poisson");
    if (options->intervals & NF_PREDICTION)
        return nf_fail(run, NF_BAD_OPTION,
                       "prediction intervals cannot be used with quantile; fit a low and a high "
                       "quantile instead");
    if (options->extras & NF_RESIDUALS)
        return nf_fail(
            run, NF_BAD_OPTION,
            "extras=residuals cannot be used with quantile; at=data gives fitted values");
    if (options->variance != NF_UNSET && options->variance < NF_HAC)
        return nf_fail(run, NF_BAD_OPTION, "with quantile, variance must be model or hac");
    return NF_OK;
}

nf_code nf_settle_options(nf_run *run, const nf_data *data, nf_options *options) {
    NF_TRY(check_targets_and_window(run, options));
    NF_TRY(nf_refuse(run, data, NULL, "treatment covariates", "outside rd"));
    NF_TRY(nf_settle_degree(run, options));
    if (options->span_selector == NF_AUTO)
        options->span_selector = NF_AICC;
    NF_TRY(settle_intervals(run, data, options));
    bool by_count =
        !isnan(options->span) || options->span_selector != NF_UNSET || options->neighbors > 0;
    if (options->kernel == NF_UNSET)
        options->kernel = by_count ? NF_TRICUBE : NF_EPANECHNIKOV;
    if (options->robust == NF_UNSET)
        options->robust = 0;
    if (options->family == NF_UNSET)
        options->family = NF_NORMAL;
    if (options->family != NF_NORMAL && options->robust)
        return nf_fail(run, NF_BAD_OPTION, "robust cannot be used with family=binomial or poisson");
    if (options->family != NF_BINOMIAL)
        NF_TRY(nf_refuse(run, data, NULL, "trials", "unless the family is binomial"));
    if (options->family != NF_POISSON)
        NF_TRY(nf_refuse(run, data, NULL, "exposure", "unless the family is poisson"));
    if (options->grids.count && options->grids.count != data->predictors)
        return nf_fail(run, NF_BAD_OPTION, "grid has %zu values for %zu predictors",
                       options->grids.count, data->predictors);
    if (data->predictors > 1)
        return NF_OK;
    NF_TRY(refuse_conflicting_errors(run, data, options));
    return options->quantile.count ? check_quantiles(run, options) : NF_OK;
}

nf_code nf_settle_smoothing(nf_run *run, const nf_data *data, nf_options *options) {
    if (leaves_all_to_auto(data, options))
        options->kernel = NF_AUTO_KERNEL, options->degree = NF_DEGREE_AUTO;
    NF_TRY(nf_settle_options(run, data, options));
    if (data->rows == 0)
        return nf_fail(run, NF_BAD_DATA, "there are no rows to fit");
    return data->x ? NF_OK : nf_fail(run, NF_BAD_DATA, "x is missing");
}
