/* nf_kernel_constants, nf_population_target and nf_conditional_error. */
#include <math.h>

#include "api/conflicts.h"
#include "api/units.h"
#include "kernel/kernel.h"
#include "smooth/targets.h"
#include "theory/conditional.h"
#include "theory/population.h"
#include "theory/report.h"

/* Narrower than this, in bandwidths, the powers of u that degree 7 needs would underflow. */
static const double LEAST_SUPPORT = 1e-6;

static nf_code read_support(nf_run *run, nf_list support, double *lower, double *upper) {
    *lower = -INFINITY;
    *upper = INFINITY;
    if (!support.count)
        return NF_OK;
    if (support.count != 2 || !(support.values[0] < support.values[1]))
        return nf_fail(run, NF_BAD_OPTION, "support must be two numbers, the lower first");
    *lower = support.values[0];
    *upper = support.values[1];
    return NF_OK;
}

static nf_code kernel_constants(nf_run *run, nf_data *data, nf_options *options,
                                nf_result *result) {
    if (data->rows)
        return nf_fail(run, NF_BAD_DATA, "a kernel's constants take no data");
    NF_TRY(nf_settle_options(run, data, options));
    double lower, upper, reach = NF_KERNEL_SHAPES[options->kernel].reach;
    NF_TRY(read_support(run, options->support, &lower, &upper));
    if (!isnan(options->boundary))
        lower = -options->boundary;
    if (!(fmin(upper, reach) - fmax(lower, -reach) >= LEAST_SUPPORT))
        return nf_fail(run, NF_BAD_OPTION,
                       "support must overlap the kernel's, which runs from %g to %g", -reach,
                       reach);
    nf_equivalent_kernel equivalent =
        nf_equivalent(options->kernel, options->degree, options->deriv, lower, upper);
    nf_targets u;
    NF_TRY(nf_targets_prepare(run, data, options, NULL, equivalent.lower, equivalent.upper, &u));
    int order = options->order != NF_UNSET ? options->order
                                           : NF_MAX(2 * options->degree, equivalent.bias_order);
    return nf_report_kernel(run, &equivalent, order, (nf_list){u.given, u.listed},
                            options->bandwidth, result);
}

nf_code nf_kernel_constants(const nf_data *data, const nf_options *options, nf_result **result,
                            nf_error *error) {
    return nf_call(NF_FOR_KERNEL, kernel_constants, data, options, result, error);
}

static nf_code population_target(nf_run *run, const nf_population *population, nf_options *options,
                                 nf_result **result) {
    if (!population || !population->mean || !population->density)
        return nf_fail(run, NF_BAD_DATA, "a population needs a mean and a density");
    NF_TRY(nf_check_options(run, options, NF_FOR_TARGET));
    NF_TRY(nf_refuse_conflicts(run, NF_FOR_TARGET, &(nf_data){0}, options));
    NF_TRY(nf_settle_options(run, &(nf_data){0}, options));
    nf_list at = options->at, bandwidths = options->bandwidths;
    if (!isnan(options->bandwidth))
        bandwidths = (nf_list){&options->bandwidth, 1};
    if (!at.count || !(bandwidths.count == 1 || bandwidths.count == at.count))
        return nf_fail(run, NF_BAD_OPTION,
                       "a population target needs at, and one bandwidth or one for each target");
    NF_TRY(nf_check_size(run, "bandwidth", bandwidths.values, bandwidths.count, NF_LARGEST_TO_SUM));
    nf_population_window window = {.kernel = options->kernel};
    NF_TRY(read_support(run, options->support, &window.lower, &window.upper));

    nf_table *table;
    double *x, *target;
    int32_t *status;
    NF_TRY(nf_result_new(run, options, result));
    NF_TRY(nf_add_table(run, *result, "target", at.count, &table));
    NF_TRY(nf_add_reals(run, *result, table, "x", 1, &x));
    NF_TRY(nf_add_reals(run, *result, table, "target", 1, &target));
    NF_TRY(nf_add_status(run, *result, table, 1, &status));
    run->stage = "integrating";
    for (size_t i = 0; i < at.count; i++) {
        nf_population_fit fit = {.target = NAN, .status = NF_EMPTY};
        window.at = x[i] = at.values[i];
        window.bandwidth = bandwidths.values[i % bandwidths.count];
        if (!isnan(window.at))
            NF_TRY(nf_fit_population(run, population, NULL, &window, options->degree,
                                     options->deriv, &fit));
        NF_TRY(nf_report(run, (double)i / (double)at.count));
        target[i] = fit.target;
        status[i] = fit.status;
    }
    return nf_add_flag_summary(run, *result, status, at.count);
}

nf_code nf_population_target(const nf_population *population, const nf_options *options,
                             nf_result **result, nf_error *error) {
    nf_options own_options = options ? *options : nf_default_options();
    nf_run run = nf_run_begin(&own_options);
    if (!result)
        return nf_run_end(&run, nf_fail(&run, NF_BAD_OPTION, "result must not be NULL"), error);
    *result = NULL;
    nf_code code = population_target(&run, population, &own_options, result);
    return nf_end_call(&run, code, &own_options, result, error);
}

static nf_code conditional_error(nf_run *run, nf_data *data, nf_options *options,
                                 nf_result *result) {
    NF_TRY(nf_settle_options(run, data, options));
    if (!data->rows || data->predictors != 1 || data->responses != 1)
        return nf_fail(run, NF_BAD_DATA,
                       "an exact error needs one column of x and one of the mean");
    if (!nf_window_is_given(options))
        return nf_fail(run, NF_BAD_OPTION, "an exact error needs a bandwidth, span or neighbors");
    NF_TRY(nf_add_conditional_error(run, data, options, result));
    return nf_check_size(run, "the mean", data->y, data->rows, NF_LARGEST_TO_SUM);
}

nf_code nf_conditional_error(const nf_data *data, const nf_options *options, nf_result **result,
                             nf_error *error) {
    return nf_call(NF_FOR_DESIGN, conditional_error, data, options, result, error);
}
