/* From standard errors to limits. */
#ifndef NF_INFER_LIMITS_H
#define NF_INFER_LIMITS_H

#include "smooth/table.h"

/* Student's t quantile that leaves `tail` above it, for each df ≥ 1; NaN stays NaN. One
 * interpolant in 1/df serves all, within 1e-6 at the usual levels. May work in place. */
void nf_t_multipliers(double tail, const double *df, size_t count, double *multiplier);

/* Each target's error as a shifted t distribution. */
typedef struct nf_error_law {
    size_t count;
    const uint32_t *slot; /* each target's place in the columns; NULL if that is its own */
    double *center, *spread, *df;
    double *allowance; /* the part of the squared spread that is for bias; may be NULL */
    double *shift;     /* a known bias; NULL if there is none */
} nf_error_law;

/* center ± the reach that holds the law's share `1 - 2 tail` on average. */
nf_code nf_set_limits(nf_run *run, const nf_error_law *law, double tail, double *lower,
                      double *upper);

/* A band has to hold where the bias is at its worst, so the allowance counts twice. */
nf_code nf_set_band(nf_run *run, const nf_error_law *law, double tail,
                    const nf_fit_columns *columns);

/* A new row's noise reaches so many deviations down and up. */
typedef struct nf_new_rows {
    double down, up;
    const double *variance, *df; /* at each target */
} nf_new_rows;

/* The prediction limits, which hold the confidence limits. */
void nf_set_prediction(const nf_error_law *law, nf_new_rows noise, double level,
                       const nf_fit_columns *columns);

/* The share of a fit's distance from the model that counts as a known bias. A fit that is not
 * linear can stray far, as a likelihood does where the outcomes are separated. */
static inline double nf_strayed(double distance, double spread) {
    double usual = 2 * spread;
    return distance * (distance != 0 ? 1 / (1 + usual / distance * (usual / distance)) : 0);
}

#endif
