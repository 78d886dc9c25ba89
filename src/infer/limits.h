/* From standard errors to limits. */
#ifndef NF_INFER_LIMITS_H
#define NF_INFER_LIMITS_H

#include "base/run.h"

/* Student's t quantile that leaves `tail` above it, for each df ≥ 1; NaN stays NaN. One
 * interpolant in 1/df serves all, within 1e-6 at the usual levels. May work in place. */
void nf_t_multipliers(double tail, const double *df, size_t count, double *multiplier);

/* center ± reach, stretched to hold [inner_lower, inner_upper]. NaN if any of them is. */
static inline void nf_stretch(double center, double reach_down, double reach_up, double inner_lower,
                              double inner_upper, double *lower, double *upper) {
    double missing = 0 * (center + reach_down + reach_up + inner_lower + inner_upper);
    *lower = NF_MIN(center - reach_down, inner_lower) + missing;
    *upper = NF_MAX(center + reach_up, inner_upper) + missing;
}

#endif
