#include "infer/finish.h"

#include <math.h>

#include "base/distributions.h"
#include "base/scan.h"
#include "base/sort.h"

/* However long a gap is, the curve is not expected to stray in it by more than this share of the
 * range that it has elsewhere, as a standard deviation. */
static const double MOST_UNSEEN = 0.125;

/* The variance of the curve about the chord of a gap, and the square of how far the model's curve
 * lies from the bridge. */
static double unseen_in_gap(const nf_roughness *model, const nf_profile *curve, int deriv,
                            const double at[3], nf_blend blend) {
    double fitted[3], middle = (at[0] + at[2]) / 2 - curve->origin;
    nf_profile_at(curve, at, 3, fitted);
    size_t node = NF_MAX(1, nf_count_below(curve->offset, curve->count, middle)) - 1;
    double away = fitted[1] - fitted[0] - blend.second * (fitted[2] - fitted[0]);
    /* Of what the curve would add going on from one edge, about this share is left at the middle.
     */
    double shape = 4 * blend.along * (1 - blend.along),
           left = shape * shape * pow(0.25, 2 * (model->order - deriv) - 1);
    return left * nf_unseen_variance(model, node, deriv, at[2] - at[0]) + away * away;
}

static void widen_pair(double estimate, double added, double *lower, double *upper) {
    *lower = estimate - hypot(estimate - *lower, added);
    *upper = estimate + hypot(*upper - estimate, added);
}

nf_code nf_swell_in_gaps(nf_run *run, const nf_roughness *model, const nf_bridges *bridges,
                         const nf_targets *targets, int deriv, double level,
                         const nf_fit_columns *columns) {
    nf_profile curve;
    NF_TRY(nf_fitted_curve(run, model, deriv, &curve));
    double normal = -nf_normal_quantile((1 - level) / 2);
    nf_scan seen = nf_scan_block(curve.value, curve.count);
    double most = pow(MOST_UNSEEN * (seen.greatest - seen.least), 2);
    for (size_t i = 0; i < targets->count; i++) {
        nf_blend blend = bridges->blends[i];
        if (blend.along == 0)
            continue;
        const double *edges = bridges->fitted.at + blend.first;
        size_t slot = nf_target_slot(targets, i);
        double estimate = columns->estimate[slot], reach = columns->upper[slot] - estimate;
        double unseen = unseen_in_gap(model, &curve, deriv,
                                      (double[]){edges[0], targets->at[i], edges[1]}, blend);
        double added = normal / sqrt(1 / unseen + 1 / most);
        widen_pair(estimate, added, &columns->lower[slot], &columns->upper[slot]);
        if (columns->pred_lower)
            widen_pair(estimate, added, &columns->pred_lower[slot], &columns->pred_upper[slot]);
        if (columns->band_lower)
            widen_pair(estimate,
                       reach > 0 ? added * fmax(1, (columns->band_upper[slot] - estimate) / reach)
                                 : added,
                       &columns->band_lower[slot], &columns->band_upper[slot]);
    }
    return NF_OK;
}

void nf_keep_target_within(nf_bounds bounds, size_t slot, bool movable,
                           const nf_fit_columns *columns) {
    double *limits[] = {columns->lower,      columns->upper,      columns->pred_lower,
                        columns->pred_upper, columns->band_lower, columns->band_upper};
    double *estimate = &columns->estimate[slot];
    if (movable)
        *estimate = nf_clamp(*estimate, bounds.least, bounds.greatest);
    for (size_t k = 0; k < NF_COUNT(limits); k++)
        if (limits[k])
            limits[k][slot] =
                k % 2 ? nf_clamp(limits[k][slot], bounds.least, fmax(bounds.greatest, *estimate))
                      : nf_clamp(limits[k][slot], fmin(bounds.least, *estimate), bounds.greatest);
}

void nf_keep_within(nf_bounds bounds, const nf_rows *rows, const nf_targets *targets, bool movable,
                    const nf_fit_columns *columns) {
    size_t end = nf_count_up_to(targets->at, targets->count, rows->x[rows->n - 1]);
    for (size_t i = nf_count_below(targets->at, targets->count, rows->x[0]); i < end; i++)
        nf_keep_target_within(bounds, nf_target_slot(targets, i), movable, columns);
}

void nf_leave_unknown(const nf_targets *targets, const nf_fit_columns *columns) {
    for (size_t k = 0; k < NF_REAL_FIT_COLUMNS; k++) {
        double *column = nf_real_fit_column(columns, k);
        for (size_t i = 0; column && column != columns->estimate && column != columns->bandwidth &&
                           i < targets->listed;
             i++)
            column[i] = NAN;
    }
}
