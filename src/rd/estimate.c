#include "rd/estimate.h"

#include "kernel/kernel.h"
#include "linalg/products.h"

/* A jump below this share of Σ|ℓ t| is rounding error. */
static const double LEAST_JUMP = 1e-10;

/* One side's two linear estimators of the coefficient of ((x - cutoff) / unit)^deriv. */
typedef struct estimators {
    const nf_rd_polynomial *fit;
    nf_rd_polynomial bias_fit;
    double *weights, *corrected_weights;
    double to_derivative;
} estimators;

/* ℓ_corrected = ℓ - (Σ ℓ u^(p+1)) × the bias fit's weights for u^(p+1). */
static nf_code build_estimators(nf_run *run, const nf_rd_design *design, nf_side side,
                                nf_rd_estimate *estimate, estimators *built) {
    double h = estimate->bandwidths.main[side], b = estimate->bandwidths.bias[side];
    nf_range rows = nf_rd_window(design, side, fmax(h, b));
    nf_rd_polynomial *fit = &estimate->fit[side];
    NF_TRY(nf_rd_polynomial_fit(run, design, side, rows, h, design->degree, fit));
    NF_TRY(nf_rd_polynomial_fit(run, design, side, rows, b, design->bias_degree, &built->bias_fit));
    int next = design->degree + 1;
    NF_TRY(nf_rd_polynomial_weights(run, fit, design->deriv, fit->unit, &built->weights));
    NF_TRY(nf_rd_polynomial_weights(run, &built->bias_fit, next, fit->unit,
                                    &built->corrected_weights));
    double moment = nf_rd_polynomial_moment(fit, built->weights, next, fit->unit);
    for (size_t i = 0; i < fit->basis.count; i++)
        built->corrected_weights[i] = built->weights[i] - moment * built->corrected_weights[i];
    built->fit = fit;
    built->to_derivative = nf_derivative_unit(design->deriv, fit->unit);
    return NF_OK;
}

static nf_code estimate_limit(nf_run *run, const nf_rd_design *design, const estimators *side,
                              const double *values, nf_rd_value *limit) {
    double *residuals, variance, robust_variance;
    NF_TRY(nf_rd_residuals(run, design, side->fit, values, &residuals));
    NF_TRY(nf_rd_variance(run, design, side->fit, side->weights, residuals, &variance));
    if (design->variance != NF_NN)
        NF_TRY(nf_rd_residuals(run, design, &side->bias_fit, values, &residuals));
    NF_TRY(nf_rd_variance(run, design, &side->bias_fit, side->corrected_weights, residuals,
                          &robust_variance));
    double scale = side->to_derivative;
    *limit = (nf_rd_value){
        .estimate = scale * nf_dot(side->weights, values, side->fit->basis.count),
        .se = scale * sqrt(variance),
        .corrected = scale * nf_dot(side->corrected_weights, values, side->fit->basis.count),
        .robust_se = scale * sqrt(robust_variance)};
    return NF_OK;
}

typedef struct discontinuity {
    nf_rd_value limit[NF_SIDES], jump;
    double magnitude; /* Σ|ℓ y| */
} discontinuity;

static nf_code estimate_jump(nf_run *run, const nf_rd_design *design, const estimators *sides,
                             const nf_rd_adjustment *adjustment, nf_rd_mix mix,
                             discontinuity *found) {
    found->magnitude = 0;
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        const nf_block *mark = nf_mark(run);
        const estimators *own = &sides[side];
        double *values;
        NF_TRY(nf_rd_response(run, design, adjustment, mix, own->fit->rows, &values));
        NF_TRY(estimate_limit(run, design, own, values, &found->limit[side]));
        for (size_t i = 0; mix.y == 0 && i < own->fit->basis.count; i++)
            found->magnitude += own->to_derivative * fabs(own->weights[i] * values[i]);
        nf_release(run, mark);
    }
    const nf_rd_value *left = &found->limit[NF_LEFT], *right = &found->limit[NF_RIGHT];
    found->jump = (nf_rd_value){.estimate = right->estimate - left->estimate,
                                .se = hypot(left->se, right->se),
                                .corrected = right->corrected - left->corrected,
                                .robust_se = hypot(left->robust_se, right->robust_se)};
    return NF_OK;
}

/* The ratio of the two jumps, with the bias and the variances of its linearization. */
static nf_code estimate_ratio(nf_run *run, const nf_rd_design *design, const estimators *sides,
                              nf_rd_estimate *estimate) {
    discontinuity found;
    NF_TRY(estimate_jump(run, design, sides, &estimate->adjustment, (nf_rd_mix){0, 1}, &found));
    estimate->jump[1] = found.jump;
    double of_y = estimate->jump[0].estimate, of_treatment = found.jump.estimate;
    if (!(fabs(of_treatment) > LEAST_JUMP * found.magnitude))
        return nf_fail(run, NF_BAD_DATA,
                       "the treatment has no %s at the cutoff, so its effect is not identified",
                       design->deriv ? "kink" : "jump");
    NF_TRY(estimate_jump(run, design, sides, &estimate->adjustment,
                         nf_rd_linearized_ratio(of_y, of_treatment), &found));
    estimate->effect = found.jump;
    estimate->effect.estimate = of_y / of_treatment;
    estimate->effect.corrected += estimate->effect.estimate;
    return NF_OK;
}

nf_code nf_rd_estimate_at(nf_run *run, const nf_rd_design *design, nf_rd_bandwidths bandwidths,
                          nf_rd_estimate *estimate) {
    estimators sides[NF_SIDES];
    estimate->bandwidths = bandwidths;
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++)
        NF_TRY(build_estimators(run, design, side, estimate, &sides[side]));
    NF_TRY(nf_rd_adjustment_new(run, design, &estimate->adjustment));
    NF_TRY(nf_rd_adjust(run, design, estimate->fit, NF_SIDES, &estimate->adjustment));

    discontinuity found;
    NF_TRY(estimate_jump(run, design, sides, &estimate->adjustment, (nf_rd_mix){1, 0}, &found));
    estimate->effect = estimate->jump[0] = found.jump;
    double level = design->deriv ? 0 : estimate->adjustment.centre[0];
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        estimate->limit[side] = found.limit[side];
        estimate->limit[side].estimate += level;
        estimate->limit[side].corrected += level;
    }
    return design->outcomes > 1 ? estimate_ratio(run, design, sides, estimate) : NF_OK;
}
