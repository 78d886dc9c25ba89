#include "rd/estimate.h"

#include "kernel/kernel.h"
#include "linalg/products.h"
#include "rd/absorb.h"
#include "rd/spread.h"

/* A jump below this share of Σ|ℓ t| is rounding error. */
static const double LEAST_JUMP = 1e-10;

static nf_code fit_sides(nf_run *run, const nf_rd_design *design, nf_rd_estimate *estimate) {
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        double h = estimate->bandwidths.main[side], b = estimate->bandwidths.bias[side];
        nf_range rows = nf_rd_window(design, side, fmax(h, b));
        NF_TRY(
            nf_rd_polynomial_fit(run, design, side, rows, h, design->degree, &estimate->fit[side]));
        NF_TRY(nf_rd_polynomial_fit(run, design, side, rows, b, design->bias_degree,
                                    &estimate->bias_fit[side]));
    }
    NF_TRY(nf_rd_adjustment_new(run, design, &estimate->adjustment));
    return nf_rd_adjust(run, design, estimate->fit, NF_SIDES, &estimate->adjustment);
}

/* ℓ_corrected = ℓ - (Σ ℓ u^(p+1)) × the bias fit's weights for u^(p+1). */
static nf_code find_weights(nf_run *run, const nf_rd_design *design, nf_rd_estimate *estimate) {
    const nf_rd_polynomial *fit = estimate->fit, *bias_fit = estimate->bias_fit;
    double unit = fmax(fit[NF_LEFT].unit, fit[NF_RIGHT].unit);
    double **weights = estimate->weights, **of_bias = estimate->corrected_weights;
    int next = design->degree + 1;
    estimate->to_derivative = nf_derivative_unit(design->deriv, unit);
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++)
        NF_TRY(nf_rd_polynomial_weights(run, &fit[side], design->deriv, unit, &weights[side]));
    if (design->absorbed)
        NF_TRY(nf_rd_absorb(run, design, fit, weights, estimate->adjustment.slope));
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        double moment = nf_rd_polynomial_moment(&fit[side], weights[side], next, fit[side].unit);
        NF_NEW(run, of_bias[side], fit[side].basis.count);
        nf_orthogonal_weights(&bias_fit[side].basis, next,
                              -moment * pow(fit[side].unit / bias_fit[side].unit, next),
                              of_bias[side]);
    }
    if (design->absorbed)
        NF_TRY(nf_rd_absorb(run, design, bias_fit, of_bias, NULL));
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++)
        nf_add_multiple(of_bias[side], 1, weights[side], fit[side].basis.count);
    return NF_OK;
}

/* One response's plain and corrected sums Σ ℓ y, on each side. */
typedef struct discontinuity {
    double plain[NF_SIDES], corrected[NF_SIDES];
    nf_rd_spread spread[NF_SIDES], robust_spread[NF_SIDES];
    double unresolved; /* what detail of the curve adds to the variance of the corrected jump */
    double magnitude;  /* Σ|ℓ y|, if y is the treatment */
} discontinuity;

static nf_code measure_side(nf_run *run, const nf_rd_design *design, const nf_rd_estimate *estimate,
                            nf_rd_mix mix, nf_side side, discontinuity *found) {
    const nf_block *mark = nf_mark(run);
    const nf_rd_polynomial *fit = &estimate->fit[side], *bias_fit = &estimate->bias_fit[side];
    const double *weights = estimate->weights[side], *corrected = estimate->corrected_weights[side];
    double *values, *residuals;
    NF_TRY(nf_rd_response(run, design, &estimate->adjustment, mix, fit->rows, &values));
    NF_TRY(nf_rd_residuals(run, design, fit, values, &residuals));
    NF_TRY(nf_rd_measure_spread(run, design, fit, weights, residuals, &found->spread[side]));
    if (design->variance != NF_NN)
        NF_TRY(nf_rd_residuals(run, design, bias_fit, values, &residuals));
    NF_TRY(nf_rd_measure_spread(run, design, bias_fit, corrected, residuals,
                                &found->robust_spread[side]));
    found->plain[side] = nf_dot(weights, values, fit->basis.count);
    found->corrected[side] = nf_dot(corrected, values, fit->basis.count);
    for (size_t i = 0; mix.y == 0 && i < fit->basis.count; i++)
        found->magnitude += fabs(weights[i] * values[i]);
    nf_release(run, mark);
    return NF_OK;
}

static nf_code measure(nf_run *run, const nf_rd_design *design, const nf_rd_estimate *estimate,
                       nf_rd_mix mix, const nf_rd_serial *serial, discontinuity *found) {
    found->magnitude = found->unresolved = 0;
    if (serial && design->bias_degree > design->degree)
        NF_TRY(nf_rd_false_jumps(run, design, serial, estimate->fit, estimate->corrected_weights,
                                 &found->unresolved));
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        NF_TRY(nf_rd_spread_new(run, design, serial, &found->spread[side]));
        NF_TRY(nf_rd_spread_new(run, design, serial, &found->robust_spread[side]));
        NF_TRY(measure_side(run, design, estimate, mix, side, found));
    }
    return NF_OK;
}

static nf_rd_value combine(const discontinuity *found, double of_left, double of_right,
                           double scale) {
    return (nf_rd_value){
        .estimate = scale * (of_left * found->plain[NF_LEFT] + of_right * found->plain[NF_RIGHT]),
        .se = fabs(scale) * sqrt(nf_rd_joint_variance(found->spread, of_left, of_right)),
        .corrected =
            scale * (of_left * found->corrected[NF_LEFT] + of_right * found->corrected[NF_RIGHT]),
        .robust_se =
            fabs(scale) * sqrt(nf_rd_joint_variance(found->robust_spread, of_left, of_right) -
                               of_left * of_right * found->unresolved)};
}

/* The ratio of the two jumps, with the bias and the variances of its linearization. */
static nf_code estimate_ratio(nf_run *run, const nf_rd_design *design, nf_rd_estimate *estimate) {
    discontinuity found;
    NF_TRY(
        measure(run, design, estimate, (nf_rd_mix){0, 1}, design->serial[NF_OF_TREATMENT], &found));
    estimate->jump[1] = combine(&found, -1, 1, estimate->to_derivative);
    double of_y = estimate->jump[0].estimate, of_treatment = estimate->jump[1].estimate;
    if (!(fabs(of_treatment) > LEAST_JUMP * estimate->to_derivative * found.magnitude))
        return nf_fail(run, NF_BAD_DATA,
                       "the treatment has no %s at the cutoff, so its effect is not identified",
                       design->deriv ? "kink" : "jump");
    estimate->mix = nf_rd_linearized_ratio(of_y, of_treatment);
    /* The model of serial errors is in the units of y. */
    const nf_rd_serial *serial = design->serial[NF_OF_EFFECT];
    nf_rd_mix mix = serial ? (nf_rd_mix){1, -of_y / of_treatment} : estimate->mix;
    NF_TRY(measure(run, design, estimate, mix, serial, &found));
    estimate->effect =
        combine(&found, -1, 1, estimate->to_derivative / (serial ? of_treatment : 1));
    estimate->effect.estimate = of_y / of_treatment;
    estimate->effect.corrected += estimate->effect.estimate;
    return NF_OK;
}

nf_code nf_rd_estimate_at(nf_run *run, const nf_rd_design *design, nf_rd_bandwidths bandwidths,
                          nf_rd_estimate *estimate) {
    estimate->bandwidths = bandwidths, estimate->mix = (nf_rd_mix){1, 0};
    NF_TRY(fit_sides(run, design, estimate));
    NF_TRY(find_weights(run, design, estimate));

    const nf_block *mark = nf_mark(run);
    discontinuity found;
    NF_TRY(measure(run, design, estimate, estimate->mix, design->serial[NF_OF_Y], &found));
    estimate->effect = estimate->jump[0] = combine(&found, -1, 1, estimate->to_derivative);
    double level = design->deriv ? 0 : estimate->adjustment.centre[0];
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        nf_rd_value *limit = &estimate->limit[side];
        *limit = combine(&found, side == NF_LEFT, side == NF_RIGHT, estimate->to_derivative);
        limit->estimate += level, limit->corrected += level;
    }
    if (design->outcomes > 1)
        NF_TRY(estimate_ratio(run, design, estimate));
    nf_release(run, mark);
    return NF_OK;
}
