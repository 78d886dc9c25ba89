#include "api/call.h"
#include "api/curve_summary.h"
#include "api/rd_groups.h"
#include "api/units.h"
#include "kernel/kernel.h"
#include "rd/analysis.h"
#include "rd/checks.h"
#include "rd/manipulation.h"
#include "rd/picture.h"
#include "rd/select.h"

#include <math.h>

static nf_code settle_degrees(nf_run *run, nf_options *options) {
    bool bounded = options->bias == NF_BIAS_BOUNDED;
    if (bounded && options->degree == NF_UNSET)
        options->degree = 1;
    NF_TRY(nf_settle_degree(run, options));
    if (bounded) {
        options->bias_degree = options->degree;
        return NF_OK;
    }
    if (options->bias_degree == NF_UNSET)
        options->bias_degree = options->degree + 1;
    if (options->bias_degree <= options->degree)
        return nf_fail(run, NF_BAD_OPTION, "bias_degree (%d) must exceed degree (%d)",
                       options->bias_degree, options->degree);
    return NF_OK;
}

static nf_code settle_window(nf_run *run, nf_options *options) {
    if (options->bandwidths.count > NF_SIDES || options->bias_bandwidth.count > NF_SIDES)
        return nf_fail(run, NF_BAD_OPTION,
                       "with rd, a bandwidth is one number, or two for the left and the right");
    if (!nf_rd_given_bandwidths(options).count && options->rd_selector == NF_UNSET &&
        options->bias != NF_BIAS_BOUNDED)
        options->rd_selector = NF_MSERD;
    return NF_OK;
}

static nf_code settle(nf_run *run, nf_options *options) {
    NF_TRY(settle_degrees(run, options));
    NF_TRY(settle_window(run, options));
    options->kernel = options->kernel == NF_UNSET ? NF_TRIANGULAR : options->kernel;
    options->cutoff = isnan(options->cutoff) ? 0 : options->cutoff;
    options->level = isnan(options->level) ? NF_DEFAULT_LEVEL : options->level;
    for (size_t i = 0; i < options->placebos.count; i++)
        if (options->placebos.values[i] == options->cutoff)
            return nf_fail_as(run, NF_BAD_OPTION, NF_CAUSE_VALUE,
                              "placebo must not hold the true cutoff");
    return NF_OK;
}

/* The columns are squared once each, after weights that sum to about 1. */
static nf_code check_sizes(nf_run *run, const nf_rd_design *design) {
    static const double LARGEST = 1e152;
    for (size_t i = 0; i < design->outcomes + design->covariates; i++) {
        const char *name = i == 0 ? "y" : i < design->outcomes ? "treatment" : "a covariate";
        NF_TRY(nf_check_size(run, name, design->columns[i], design->n, LARGEST));
    }
    return NF_OK;
}

/* In the words of a fit. `found` are the serial errors, whether or not they were allowed for. */
static nf_code describe_errors(nf_run *run, const nf_rd_report *report, const nf_rd_serial *found) {
    const nf_rd_design *design = report->design;
    bool allowed = design->serial[NF_OF_EFFECT];
    nf_curve_summary about = {.selected = !nf_rd_given_bandwidths(report->options).count,
                              .selection.method = NF_AUTO,
                              .dependence = found ? NF_SERIAL : NF_INDEPENDENT,
                              .has_variance = true,
                              .timed = design->time && found,
                              .variance = allowed ? NF_HAC : design->variance};
    if (found)
        nf_summarise_correlation(&found->likeliest, &about);
    NF_TRY(nf_add_text(run, report->result, "variance", NF_VARIANCE_NAMES[about.variance]));
    if (allowed) {
        NF_TRY(nf_add_number(run, report->result, "serial_correlation", about.correlation));
        NF_TRY(nf_add_number(run, report->result, "variance_inflation", about.inflation));
    }
    return nf_describe_relation(run, report->result, report->options, &about);
}

static nf_code add_facts(nf_run *run, const nf_data *data, const nf_options *options,
                         const nf_rd_design *design, nf_result *result) {
    static const char *const DESIGNS[2][2] = {{"sharp", "sharp kink"}, {"fuzzy", "fuzzy kink"}};
    const char *method = options->rd_selector != NF_UNSET
                             ? NF_RD_SELECTOR_NAMES[options->rd_selector]
                         : nf_rd_given_bandwidths(options).count ? "given"
                                                                 : "shortest";
    NF_TRY(
        nf_add_text(run, result, "design", DESIGNS[data->treatment != NULL][options->deriv > 0]));
    NF_TRY(nf_add_number(run, result, "cutoff", options->cutoff));
    NF_TRY(nf_add_number(run, result, "rows", (double)design->n));
    NF_TRY(nf_add_number(run, result, "dropped", (double)(data->rows - design->n)));
    NF_TRY(nf_add_number(run, result, "degree", options->degree));
    NF_TRY(nf_add_number(run, result, "bias_degree", options->bias_degree));
    NF_TRY(nf_add_number(run, result, "deriv", options->deriv));
    NF_TRY(nf_add_text(run, result, "kernel", NF_KERNEL_NAMES[options->kernel]));
    NF_TRY(nf_add_text(run, result, "method", method));
    NF_TRY(
        nf_add_text(run, result, "bias", NF_BIAS_NAMES[NF_MAX(options->bias, NF_BIAS_CORRECTED)]));
    if (options->bias == NF_BIAS_BOUNDED)
        NF_TRY(nf_add_number(run, result, "curvature", design->curvature));
    if (options->bias == NF_BIAS_BOUNDED && data->treatment)
        NF_TRY(nf_add_number(run, result, "treatment_curvature", design->treatment_curvature));
    return nf_add_number(run, result, "level", options->level);
}

static nf_code compute_rd(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    nf_rd_design design;
    nf_rd_estimate estimate;
    nf_rd_report report = {result, &design, options};
    const nf_rd_serial *serial;
    NF_TRY(nf_rd_prepare(run, data, options, &design));
    NF_TRY(check_sizes(run, &design));
    NF_TRY(nf_rd_analyse(run, &design, options, result, &estimate, &serial));
    NF_TRY(add_facts(run, data, options, &design, result));
    NF_TRY(describe_errors(run, &report, serial));
    NF_TRY(nf_rd_add_tables(run, &report, &estimate));
    if (options->density == 1)
        NF_TRY(nf_rd_add_manipulation(run, result, data, options, &design));
    NF_TRY(nf_rd_add_checks(run, &report, data, &estimate));
    return nf_rd_add_picture(run, result, &design, &estimate, options->bins, options->level);
}

static nf_code compute_all(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    if (!data->x || !data->y)
        return nf_fail(run, NF_BAD_DATA, "rd needs x and y");
    NF_TRY(settle(run, options));
    NF_TRY(nf_compute(run, compute_rd, *data, *options, result));
    bool compares = data->by && options->bias != NF_BIAS_BOUNDED;
    return compares ? nf_rd_compare_groups(run, data, options, result) : NF_OK;
}

nf_code nf_rd(const nf_data *data, const nf_options *options, nf_result **result, nf_error *error) {
    return nf_call(NF_FOR_RD | NF_KEEPS_GROUPS, compute_all, data, options, result, error);
}
