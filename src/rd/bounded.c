#include "rd/bounded.h"

#include <math.h>

#include "kernel/kernel.h"
#include "select/shortest.h"
#include "select/window.h"
#include "smoother/curvature.h"
#include "smoother/widen.h"

/* A selected window holds so many rows or clusters on each side that has them. With fewer, the
 * standard error is too uncertain for a normal quantile. */
enum { LEAST_UNITS = 10 };

/* A window that has to reach a row goes this far past it, so that the row has weight. */
static const double JUST_PAST = 1.001;

/* The noise is measured over all the rows, and then in a window this many times the one that they
 * suggest: near enough to be local, and too wide to follow the luck of the final rows. */
static const double PILOT_RATIO = 2;
enum { PILOTS = 2 };

static nf_rows rows_of(const nf_rd_design *design, nf_side side) {
    nf_range rows = design->rows[side];
    return (nf_rows){.n = nf_range_size(rows),
                     .x = design->x + rows.begin,
                     .w = design->w ? design->w + rows.begin : NULL};
}

/* ---- The rule of thumb ---- */

/* The covariates are fitted together with the rule's own polynomials. */
static nf_code adjust_over_all_rows(nf_run *run, const nf_rd_design *design,
                                    nf_rd_adjustment *adjustment) {
    NF_TRY(nf_rd_adjustment_new(run, design, adjustment));
    const nf_block *mark = nf_mark(run);
    nf_rd_design flat = *design;
    flat.kernel = NF_UNIFORM, flat.variance = NF_NN;
    double extent = fmax(nf_rd_extent(design, NF_LEFT), nf_rd_extent(design, NF_RIGHT));
    nf_rd_polynomial fits[NF_SIDES];
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        size_t degree = design->covariates ? NF_MIN(design->distinct[side] - 1, NF_RULE_DEGREE) : 0;
        NF_TRY(nf_rd_polynomial_fit(run, &flat, side, design->rows[side], JUST_PAST * extent,
                                    (int)degree, &fits[side]));
    }
    NF_TRY(nf_rd_adjust(run, design, fits, NF_SIDES, adjustment));
    nf_release(run, mark);
    return NF_OK;
}

/* The greater of the two sides'. */
static nf_code curvature_by_rule(nf_run *run, const nf_rd_design *design,
                                 const nf_rd_adjustment *adjustment, nf_rd_mix mix,
                                 double *curvature) {
    *curvature = NAN;
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        const nf_block *mark = nf_mark(run);
        nf_rows rows = rows_of(design, side);
        double *values;
        nf_quartic own;
        NF_TRY(nf_rd_response(run, design, adjustment, mix, design->rows[side], &values));
        rows.y = values;
        NF_TRY(nf_fit_quartic(run, &rows, &own));
        *curvature = fmax(*curvature, own.curvature);
        nf_release(run, mark);
    }
    if (isnan(*curvature))
        return nf_fail(run, NF_BAD_DATA,
                       "the rule of thumb for the curvature of %s needs three distinct x on a "
                       "side of the cutoff%s",
                       mix.y ? "y" : "the treatment", mix.y ? "; give curvature" : "");
    return NF_OK;
}

nf_code nf_rd_settle_curvature(nf_run *run, const nf_rd_design *design, double given,
                               nf_rd_curvature *curvature) {
    *curvature = (nf_rd_curvature){given, 0};
    if (!isnan(given) && design->outcomes == 1)
        return NF_OK;
    nf_rd_adjustment adjustment;
    NF_TRY(adjust_over_all_rows(run, design, &adjustment));
    if (isnan(given))
        NF_TRY(curvature_by_rule(run, design, &adjustment, (nf_rd_mix){1, 0}, &curvature->y));
    if (design->outcomes > 1)
        NF_TRY(
            curvature_by_rule(run, design, &adjustment, (nf_rd_mix){0, 1}, &curvature->treatment));
    return NF_OK;
}

/* ---- The worst case ---- */

/* In a fuzzy design, that of the mix whose jump is the ratio's error, to first order. */
static double curvature_of_effect(const nf_rd_design *design, const nf_rd_estimate *estimate,
                                  nf_rd_curvature curvature) {
    if (design->outcomes == 1)
        return curvature.y;
    nf_rd_mix mix = nf_rd_linearized_ratio(estimate->jump[0].estimate, estimate->jump[1].estimate);
    return fabs(mix.y) * curvature.y + fabs(mix.treatment) * curvature.treatment;
}

nf_code nf_rd_worst_biases(nf_run *run, const nf_rd_design *design, const nf_rd_estimate *estimate,
                           nf_rd_curvature curvature, nf_rd_biases *biases) {
    double both = 0;
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        const nf_block *mark = nf_mark(run);
        const nf_rd_polynomial *fit = &estimate->fit[side];
        double *weights;
        NF_TRY(nf_rd_polynomial_weights(run, fit, design->deriv, fit->unit, &weights));
        double own = nf_derivative_unit(design->deriv, fit->unit) * fit->unit * fit->unit *
                     nf_worst_bias(fit->basis.node, weights, fit->basis.count, 0);
        biases->limit[side] = curvature.y * own;
        both += own;
        nf_release(run, mark);
    }
    biases->jump[0] = curvature.y * both;
    biases->jump[1] = curvature.treatment * both;
    biases->effect = curvature_of_effect(design, estimate, curvature) * both;
    return NF_OK;
}

/* ---- The shortest interval ---- */

/* How far a side's window has to reach. */
static nf_code least_reach(nf_run *run, const nf_rd_design *design, nf_side side, double *reach) {
    const nf_block *mark = nf_mark(run);
    bool *seen;
    NF_NEW(run, seen, design->clusters);
    for (size_t i = 0; i < design->clusters; i++)
        seen[i] = false;
    nf_range rows = design->rows[side];
    *reach = nf_rd_distance(design, side, (size_t)design->degree + 1);
    for (size_t step = 0, units = 0; step < nf_range_size(rows) && units < LEAST_UNITS; step++) {
        size_t row = side == NF_LEFT ? rows.end - 1 - step : rows.begin + step;
        if (design->cluster && seen[design->cluster[row]])
            continue;
        if (design->cluster)
            seen[design->cluster[row]] = true;
        *reach = fmax(*reach, fabs(design->x[row] - design->cutoff));
        units++;
    }
    nf_release(run, mark);
    return NF_OK;
}

static nf_rd_bandwidths everywhere(double bandwidth) {
    return (nf_rd_bandwidths){{bandwidth, bandwidth}, {bandwidth, bandwidth}};
}

/* Scales the job's noise so that it gives the estimate's own standard error at this bandwidth. That
 * brings in unequal variances, clusters, serial errors, covariates and the first stage alike. */
static nf_code calibrate(nf_run *run, const nf_rd_design *design, nf_rd_curvature curvature,
                         double pilot, nf_shortest_job *job) {
    const nf_block *mark = nf_mark(run);
    nf_rd_design uncorrected = *design;
    uncorrected.bias_degree = design->degree;
    nf_rd_estimate estimate;
    NF_TRY(nf_rd_estimate_at(run, &uncorrected, everywhere(pilot), &estimate));
    job->curvature = curvature_of_effect(design, &estimate, curvature);
    job->noise = 1;
    job->noise = estimate.effect.se / nf_error_of_window(job, pilot).se;
    nf_release(run, mark);
    return NF_OK;
}

/* A uniform kernel gives the same fit until it meets another row. */
static double farthest_row(const nf_rd_design *design, double bandwidth) {
    size_t first = nf_rd_window(design, NF_LEFT, bandwidth).begin;
    size_t last = nf_rd_window(design, NF_RIGHT, bandwidth).end - 1;
    return fmax(design->cutoff - design->x[first], design->x[last] - design->cutoff);
}

nf_code nf_rd_select_shortest(nf_run *run, const nf_rd_design *design, nf_rd_curvature curvature,
                              double level, nf_rd_bandwidths *bandwidths) {
    run->stage = "selecting bandwidths";
    const nf_block *mark = nf_mark(run);
    nf_summed_rows sides[NF_SIDES];
    double least = 0, extent = 0;
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        nf_rows rows = rows_of(design, side);
        double reach;
        NF_TRY(nf_sum_rows(run, &rows, NULL, &sides[side]));
        NF_TRY(least_reach(run, design, side, &reach));
        least = fmax(least, JUST_PAST * reach / nf_practical_reach(design->kernel));
        extent = fmax(extent, nf_rd_extent(design, side));
    }
    nf_shortest_job job = {.parts = sides,
                           .part_count = NF_SIDES,
                           .target = design->cutoff,
                           .kernel = design->kernel,
                           .degree = design->degree,
                           .deriv = design->deriv,
                           .level = nf_folded_at(level)};
    double greatest = nf_widest_window(design->kernel) * extent, bandwidth = extent / PILOT_RATIO;
    for (int pilot = 0; pilot < PILOTS; pilot++) {
        NF_TRY(calibrate(run, design, curvature, PILOT_RATIO * fmax(bandwidth, least), &job));
        bandwidth = nf_shortest_bandwidth(&job, least, greatest);
    }
    *bandwidths =
        everywhere(design->kernel == NF_UNIFORM ? farthest_row(design, bandwidth) : bandwidth);
    nf_release(run, mark);
    return NF_OK;
}
