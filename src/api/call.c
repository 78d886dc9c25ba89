#include "api/call.h"

#include <math.h>
#include <string.h>

#include "api/conflicts.h"
#include "api/groups.h"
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
    if (data->cluster_count > 2 || data->absorb_count > NF_MAX_ABSORBED)
        return nf_fail(run, NF_BAD_DATA, "cluster takes at most 2 columns, and absorb %d",
                       NF_MAX_ABSORBED);
    data->cluster_count = data->cluster ? NF_MAX(data->cluster_count, 1) : 0;
    data->absorb_count = data->absorb ? NF_MAX(data->absorb_count, 1) : 0;
    data->predictors = data->x ? NF_MAX(data->predictors, 1) : 0;
    data->responses = data->y ? NF_MAX(data->responses, 1) : 0;
    data->covariate_count = data->covariates ? NF_MAX(data->covariate_count, 1) : 0;
    return NF_OK;
}

nf_code nf_begin_call(nf_run *run, unsigned command, nf_data *data, const nf_options *options,
                      nf_result **result) {
    NF_TRY(nf_check_options(run, options, command));
    NF_TRY(settle_data(run, data));
    NF_TRY(nf_refuse_conflicts(run, command, data, options));
    NF_TRY(nf_result_new(run, options, result));
    return options->checksum ? nf_checksum_begin(run, data) : NF_OK;
}

nf_code nf_compute(nf_run *run, nf_computation compute, nf_data data, nf_options options,
                   nf_result *result) {
    if (data.by)
        return nf_compute_groups(run, compute, &data, &options, result);
    NF_TRY(compute(run, &data, &options, result));
    for (size_t i = 0; i < result->table_count; i++) {
        const char *name = result->tables[i].name;
        result->tables[i].follows_input = (i == 0 && options.at_data > 0) ||
                                          strcmp(name, "rows") == 0 || strcmp(name, "weights") == 0;
    }
    return NF_OK;
}

nf_code nf_end_call(nf_run *run, nf_code code, const nf_options *options, nf_result **result,
                    nf_error *error) {
    if (code == NF_OK && options->checksum && run->summed)
        *options->checksum = nf_checksum_end(run);
    if (code != NF_OK) {
        nf_result_free(*result);
        *result = NULL;
    }
    code = nf_run_end(run, code, error);
    nf_free_spare(run, SIZE_MAX);
    return code;
}

nf_code nf_call(unsigned command, nf_computation compute, const nf_data *data,
                const nf_options *options, nf_result **result, nf_error *error) {
    nf_options own_options = options ? *options : nf_default_options();
    nf_data own_data = data ? *data : (nf_data){0};
    nf_run run = nf_run_begin(&own_options);
    if (!result)
        return nf_run_end(&run, nf_fail(&run, NF_BAD_OPTION, "result must not be NULL"), error);
    *result = NULL;
    run.spare = &(nf_block *){NULL};
    nf_code code = nf_begin_call(&run, command, &own_data, &own_options, result);
    if (code == NF_OK)
        code = command & NF_KEEPS_GROUPS
                   ? compute(&run, &own_data, &own_options, *result)
                   : nf_compute(&run, compute, own_data, own_options, *result);
    return nf_end_call(&run, code, &own_options, result, error);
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

static bool leaves_all_to_auto(const nf_options *options) {
    return !nf_window_is_given(options) && options->span_selector == NF_UNSET &&
           options->bandwidth_selector <= NF_AUTO && options->kernel == NF_UNSET &&
           options->degree == NF_UNSET;
}

nf_code nf_settle_options(nf_run *run, const nf_data *data, nf_options *options) {
    NF_TRY(nf_settle_degree(run, options));
    if (options->span_selector == NF_AUTO)
        options->span_selector = NF_AICC;
    if (options->intervals == NF_UNSET)
        options->intervals = NF_CONFIDENCE;
    if (options->extras == NF_UNSET)
        options->extras = 0;
    if (isnan(options->level))
        options->level = NF_DEFAULT_LEVEL;
    bool by_count =
        !isnan(options->span) || options->span_selector != NF_UNSET || options->neighbors > 0;
    if (options->kernel == NF_UNSET)
        options->kernel = by_count ? NF_TRICUBE : NF_EPANECHNIKOV;
    if (options->robust == NF_UNSET)
        options->robust = 0;
    if (options->family == NF_UNSET)
        options->family = NF_NORMAL;
    if (options->grids.count && options->grids.count != data->predictors)
        return nf_fail(run, NF_BAD_OPTION, "grid has %zu values for %zu predictors",
                       options->grids.count, data->predictors);
    return NF_OK;
}

nf_code nf_settle_smoothing(nf_run *run, const nf_data *data, nf_options *options) {
    if (leaves_all_to_auto(options))
        options->kernel = NF_AUTO_KERNEL, options->degree = NF_DEGREE_AUTO;
    NF_TRY(nf_settle_options(run, data, options));
    NF_TRY(nf_check_rows_left(run, data->rows, data->rows));
    return data->x ? NF_OK : nf_fail(run, NF_BAD_DATA, "x is missing");
}
