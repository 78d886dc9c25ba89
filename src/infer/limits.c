#include "infer/limits.h"

#include "base/distributions.h"

#include <float.h>
#include <math.h>

enum { NODES = 12 };

/* A level near 0 would make t vanish, and with it the logarithm. */
static const double GREATEST_TAIL = 0.5 - 1e-12;

/* log t is smooth in 1/df over [0, 1]: a Chebyshev series, summed by Clenshaw's rule. */
void nf_t_multipliers(double tail, const double *df, size_t count, double *multiplier) {
    double coefficient[NODES] = {0};
    tail = fmin(tail, GREATEST_TAIL);
    for (int node = 0; node < NODES; node++) {
        double z = cos(M_PI * (node + 0.5) / NODES), term = 1, previous = z;
        double value = log(-nf_t_quantile(tail, 2 / (1 + z)));
        for (int k = 0; k < NODES; k++) {
            coefficient[k] += 2 * value * term / NODES;
            double next = 2 * z * term - previous;
            previous = term;
            term = next;
        }
    }
    double known_df = NAN, known = NAN;
    for (size_t i = 0; i < count; i++) {
        if (df[i] == known_df) {
            multiplier[i] = known;
            continue;
        }
        known_df = df[i];
        double z = 2 / df[i] - 1, last = 0, before = 0;
        for (int k = NODES - 1; k > 0; k--) {
            double next = 2 * z * last + (coefficient[k] - before);
            before = last;
            last = next;
        }
        multiplier[i] = known = exp(z * last - before + coefficient[0] / 2);
    }
}

/* With a shift, only one tail matters in the end, which takes `relief` from the multiplier. */
nf_code nf_set_limits(nf_run *run, const nf_error_law *law, double tail, double *lower,
                      double *upper) {
    double *multiplier, one_sided = fmin(2 * tail, 0.5);
    double relief = fmax(nf_normal_quantile(one_sided) - nf_normal_quantile(tail), DBL_EPSILON);
    NF_NEW(run, multiplier, law->count);
    nf_t_multipliers(tail, law->df, law->count, multiplier);
    for (size_t i = 0; i < law->count; i++) {
        size_t slot = law->slot ? law->slot[i] : i;
        double reach = multiplier[i] * law->spread[i], shift = law->shift ? fabs(law->shift[i]) : 0;
        if (shift > 0)
            reach += shift + relief * law->spread[i] * expm1(-shift / (relief * law->spread[i]));
        lower[slot] = law->center[i] - reach, upper[slot] = law->center[i] + reach;
    }
    return NF_OK;
}

nf_code nf_set_band(nf_run *run, const nf_error_law *law, double tail,
                    const nf_fit_columns *columns) {
    nf_error_law wide = *law;
    NF_NEW(run, wide.spread, law->count);
    for (size_t i = 0; i < law->count; i++)
        wide.spread[i] =
            sqrt(law->spread[i] * law->spread[i] + (law->allowance ? law->allowance[i] : 0));
    return nf_set_limits(run, &wide, tail, columns->band_lower, columns->band_upper);
}

/* The noise of a new row and the error of the fit are independent, so they add in squares. */
void nf_set_prediction(const nf_error_law *law, nf_new_rows noise, double level,
                       const nf_fit_columns *columns) {
    /* A quantile near 2 has to grow by this over the df of its scale; the residuals' own quantiles
     * supply the rest of what t would add. */
    static const double PRICE_OF_DOUBT = 0.9;
    double normal = -nf_normal_quantile((1 - level) / 2);
    for (size_t i = 0; i < law->count; i++) {
        size_t slot = law->slot ? law->slot[i] : i;
        double scale = sqrt(noise.variance[i]) * (1 + PRICE_OF_DOUBT / noise.df[i]);
        double doubt = normal * law->spread[i];
        double center = law->center[i] - (law->shift ? law->shift[i] : 0);
        double down = hypot(noise.down * scale, doubt), up = hypot(noise.up * scale, doubt);
        double missing = 0 * (center + down + up + columns->lower[slot] + columns->upper[slot]);
        columns->pred_lower[slot] = NF_MIN(center - down, columns->lower[slot]) + missing;
        columns->pred_upper[slot] = NF_MAX(center + up, columns->upper[slot]) + missing;
    }
}
