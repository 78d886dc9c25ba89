/* Robust passes (Cleveland 1979) over any smoother: rows with large residuals lose weight. */
#ifndef NF_SMOOTH_BISQUARE_H
#define NF_SMOOTH_BISQUARE_H

#include "base/run.h"

/* The residuals of the last fit but one. A row's weight in the last fit is its
 * prior weight × nf_bisquare(residual, scale). */
typedef struct nf_robustness {
    double *residuals;
    double scale;
} nf_robustness;

/* At a scale of 0, only exact fits keep their weight. */
static inline double nf_bisquare(double residual, double scale) {
    double ratio = residual == 0 ? 0 : residual / scale, rest = 1 - ratio * ratio;
    return rest > 0 ? rest * rest : 0;
}

/* 6 × median |residual|, and at least ε × median |y|. */
nf_code nf_robust_scale(nf_run *run, const double *residuals, const double *y, size_t n,
                        double *scale);

/* Refuses passes over a response of 0 and 1: neither outcome is an outlier. */
nf_code nf_check_robust(nf_run *run, const nf_data *data, int passes);

/* A curve or a surface, applied to its own rows. */
typedef struct nf_row_smoother {
    size_t n;
    const double *y;
    const void *job;
    /* y less its fit. `last` is NULL in the first pass. */
    nf_code (*residuals)(nf_run *run, const void *job, const nf_robustness *last,
                         double *residuals);
    /* Replaces each row's value by the plain mean over its nearest rows, itself among them. */
    nf_code (*average)(nf_run *run, const void *job, size_t neighbors, double *values);
} nf_row_smoother;

/* Runs `passes` ≥ 1 passes. The bisquare is made exactly 1 up to `cutoff` × scale, and exactly 0
 * within that of the scale. */
nf_code nf_bisquare_passes(nf_run *run, nf_row_smoother smoother, int passes, double cutoff,
                           nf_robustness *robustness);

#endif
