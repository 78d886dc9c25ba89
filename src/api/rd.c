#include "api/call.h"
#include "api/units.h"
#include "kernel/kernel.h"
#include "rd/picture.h"
#include "rd/select.h"
#include "rd/tables.h"

#include <math.h>

static nf_code settle_degrees(nf_run *run, nf_options *options) {
    NF_TRY(nf_settle_degree(run, options));
    if (options->bias_degree == NF_UNSET)
        options->bias_degree = options->degree + 1;
    if (options->bias_degree <= options->degree)
        return nf_fail(run, NF_BAD_OPTION, "bias_degree (%d) must exceed degree (%d)",
                       options->bias_degree, options->degree);
    return NF_OK;
}

static nf_list given_bandwidths(const nf_options *options) {
    return isnan(options->bandwidth) ? options->bandwidths : (nf_list){&options->bandwidth, 1};
}

static nf_code settle_window(nf_run *run, nf_options *options) {
    if (options->bandwidths.count > NF_SIDES || options->bias_bandwidth.count > NF_SIDES)
        return nf_fail(run, NF_BAD_OPTION,
                       "with rd, a bandwidth is one number, or two for the left and the right");
    if (!given_bandwidths(options).count && options->rd_selector == NF_UNSET)
        options->rd_selector = NF_MSERD;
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

static nf_code choose_bandwidths(nf_run *run, const nf_options *options, nf_rd_report *report,
                                 nf_rd_bandwidths *bandwidths) {
    nf_list main = given_bandwidths(options);
    nf_list bias = options->bias_bandwidth.count ? options->bias_bandwidth : main;
    if (!main.count) {
        int method = options->rd_selector % NF_CERRD;
        report->per_side = method == NF_MSETWO || method == NF_MSECOMB2;
        return nf_rd_select(run, report->design, (nf_rd_selector)options->rd_selector,
                            options->mass_points != 0, report->result, bandwidths);
    }
    report->per_side = main.count > 1 || bias.count > 1;
    *bandwidths = (nf_rd_bandwidths){{main.values[0], main.values[main.count - 1]},
                                     {bias.values[0], bias.values[bias.count - 1]}};
    return NF_OK;
}

static nf_code add_facts(nf_run *run, const nf_data *data, const nf_options *options, size_t rows,
                         nf_result *result) {
    static const char *const DESIGNS[2][2] = {{"sharp", "sharp kink"}, {"fuzzy", "fuzzy kink"}};
    bool selected = options->rd_selector != NF_UNSET;
    NF_TRY(
        nf_add_text(run, result, "design", DESIGNS[data->treatment != NULL][options->deriv > 0]));
    NF_TRY(nf_add_number(run, result, "cutoff", options->cutoff));
    NF_TRY(nf_add_number(run, result, "rows", (double)rows));
    NF_TRY(nf_add_number(run, result, "dropped", (double)(data->rows - rows)));
    NF_TRY(nf_add_number(run, result, "degree", options->degree));
    NF_TRY(nf_add_number(run, result, "bias_degree", options->bias_degree));
    NF_TRY(nf_add_number(run, result, "deriv", options->deriv));
    NF_TRY(nf_add_text(run, result, "kernel", NF_KERNEL_NAMES[options->kernel]));
    NF_TRY(nf_add_text(run, result, "method",
                       selected ? NF_RD_SELECTOR_NAMES[options->rd_selector] : "given"));
    NF_TRY(nf_add_text(run, result, "variance", NF_VARIANCE_NAMES[options->variance]));
    NF_TRY(
        nf_add_text(run, result, "bias", NF_BIAS_NAMES[NF_MAX(options->bias, NF_BIAS_CORRECTED)]));
    return nf_add_number(run, result, "level", options->level);
}

static nf_code compute_rd(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    if (!data->x || !data->y)
        return nf_fail(run, NF_BAD_DATA, "rd needs x and y");
    NF_TRY(settle_degrees(run, options));
    if (options->variance == NF_UNSET)
        options->variance = data->cluster ? NF_HC1 : NF_NN;
    NF_TRY(settle_window(run, options));
    options->kernel = options->kernel == NF_UNSET ? NF_TRIANGULAR : options->kernel;
    options->cutoff = isnan(options->cutoff) ? 0 : options->cutoff;
    options->level = isnan(options->level) ? NF_DEFAULT_LEVEL : options->level;

    nf_rd_design design;
    nf_rd_bandwidths bandwidths;
    nf_rd_estimate estimate;
    nf_rd_report report = {.result = result,
                           .design = &design,
                           .level = options->level,
                           .ignores_bias = options->bias == NF_BIAS_IGNORED};
    NF_TRY(nf_rd_prepare(run, data, options, &design));
    NF_TRY(check_sizes(run, &design));
    NF_TRY(choose_bandwidths(run, options, &report, &bandwidths));
    run->stage = "fitting";
    NF_TRY(nf_rd_estimate_at(run, &design, bandwidths, &estimate));
    if (!isfinite(estimate.effect.corrected + estimate.effect.se + estimate.effect.robust_se))
        return nf_fail(run, NF_BAD_DATA,
                       "the effect or its variance overflows a double: look for a stray value of "
                       "enormous size, or change the units");
    NF_TRY(nf_rd_add_tables(run, &report, &estimate));
    if (options->sensitivity == 1)
        NF_TRY(nf_rd_add_sensitivity(run, &report, bandwidths));
    NF_TRY(nf_rd_add_picture(run, result, &design, &estimate, options->bins, options->level));
    return add_facts(run, data, options, design.n, result);
}

nf_code nf_rd(const nf_data *data, const nf_options *options, nf_result **result, nf_error *error) {
    return nf_call(NF_FOR_RD, compute_rd, data, options, result, error);
}
