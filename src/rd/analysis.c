#include "rd/analysis.h"

#include <math.h>

#include "rd/absorb.h"
#include "rd/bounded.h"
#include "rd/select.h"
#include "rd/serial.h"

nf_list nf_rd_given_bandwidths(const nf_options *options) {
    return isnan(options->bandwidth) ? options->bandwidths : (nf_list){&options->bandwidth, 1};
}

static nf_rd_curvature curvature_of(const nf_rd_design *design) {
    return (nf_rd_curvature){design->curvature, design->treatment_curvature};
}

nf_code nf_rd_estimate_as_asked(nf_run *run, const nf_rd_design *design, const nf_options *options,
                                nf_rd_bandwidths bandwidths, nf_rd_estimate *estimate) {
    NF_TRY(nf_rd_estimate_at(run, design, bandwidths, estimate));
    if (options->bias != NF_BIAS_BOUNDED)
        return NF_OK;
    nf_rd_biases worst;
    NF_TRY(nf_rd_worst_biases(run, design, estimate, curvature_of(design), &worst));
    estimate->effect.max_bias = worst.effect;
    for (size_t i = 0; i < 2; i++)
        estimate->jump[i].max_bias = worst.jump[i], estimate->limit[i].max_bias = worst.limit[i];
    return NF_OK;
}

static nf_code choose_bandwidths(nf_run *run, const nf_rd_design *design, const nf_options *options,
                                 nf_result *result, nf_rd_bandwidths *bandwidths) {
    nf_list main = nf_rd_given_bandwidths(options);
    nf_list bias = options->bias_bandwidth.count ? options->bias_bandwidth : main;
    if (main.count) {
        *bandwidths = (nf_rd_bandwidths){{main.values[0], main.values[main.count - 1]},
                                         {bias.values[0], bias.values[bias.count - 1]}};
        return NF_OK;
    }
    if (options->rd_selector == NF_UNSET)
        return nf_rd_select_shortest(run, design, curvature_of(design), options->level, bandwidths);
    /* A bounded bias needs no fit of its own, but these selectors do. */
    nf_rd_design corrected = *design;
    corrected.bias_degree = NF_MAX(design->bias_degree, design->degree + 1);
    NF_TRY(nf_rd_select(run, &corrected, (nf_rd_selector)options->rd_selector,
                        options->mass_points != 0, result, bandwidths));
    for (nf_side side = NF_LEFT; options->bias == NF_BIAS_BOUNDED && side <= NF_RIGHT; side++)
        bandwidths->bias[side] = bandwidths->main[side];
    return NF_OK;
}

nf_code nf_rd_select_and_estimate(nf_run *run, const nf_rd_design *design,
                                  const nf_options *options, nf_result *result,
                                  nf_rd_estimate *estimate) {
    nf_rd_bandwidths bandwidths;
    NF_TRY(choose_bandwidths(run, design, options, result, &bandwidths));
    run->stage = "fitting";
    NF_TRY(nf_rd_estimate_as_asked(run, design, options, bandwidths, estimate));
    if (isfinite(estimate->effect.corrected + estimate->effect.se + estimate->effect.robust_se))
        return NF_OK;
    return nf_fail(run, NF_BAD_DATA,
                   "the effect or its variance overflows a double: look for a stray value of "
                   "enormous size, or change the units");
}

nf_code nf_rd_analyse(nf_run *run, nf_rd_design *design, const nf_options *options,
                      nf_result *result, nf_rd_estimate *estimate, const nf_rd_serial **found) {
    *found = NULL;
    if (design->absorbed)
        NF_TRY(nf_rd_remove_effects(run, design));
    if (options->bias == NF_BIAS_BOUNDED) {
        nf_rd_curvature bound;
        NF_TRY(nf_rd_settle_curvature(run, design, options->curvature, &bound));
        design->curvature = bound.y, design->treatment_curvature = bound.treatment;
    }
    NF_TRY(nf_rd_select_and_estimate(run, design, options, result, estimate));
    if (design->cluster)
        return NF_OK;
    nf_rd_design serial = *design;
    NF_TRY(nf_rd_find_serial(run, &serial, estimate, options->variance == NF_HAC));
    *found = serial.serial[NF_OF_EFFECT];
    if (!*found || (options->variance != NF_UNSET && options->variance != NF_HAC))
        return NF_OK;
    *design = serial;
    if (result) {
        nf_drop_notices(result, NF_NOTICE_MASS_POINTS);
        nf_drop_notices(result, NF_NOTICE_THIN_DATA);
    }
    return nf_rd_select_and_estimate(run, design, options, result, estimate);
}
