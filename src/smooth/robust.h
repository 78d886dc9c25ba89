/* Robust passes (Cleveland 1979): rows with large residuals lose weight. One response at a time. */
#ifndef NF_SMOOTH_ROBUST_H
#define NF_SMOOTH_ROBUST_H

#include "local/local.h"

/* The residuals of the last fit but one. A row's weight in the last fit is its
 * prior weight × nf_bisquare(residual, scale). */
typedef struct nf_robustness {
    double *residuals;
    double scale;
} nf_robustness;

/* 6 × median |residual|, and at least ε × median |y|. */
nf_code nf_robust_scale(nf_run *run, const double *residuals, const double *y, size_t n,
                        double *scale);

/* The scale for the residuals of these rows, which allows for flat ones (smooth/flat.h). */
nf_code nf_set_robust_scale(nf_run *run, const nf_rows *rows, nf_robustness *robustness);

/* Refuses passes over a response of 0 and 1: neither outcome is an outlier. */
nf_code nf_check_robust(nf_run *run, const nf_data *data, int passes);

/* At a scale of 0, only exact fits keep their weight. */
static inline double nf_bisquare(double residual, double scale) {
    double ratio = residual == 0 ? 0 : residual / scale, rest = 1 - ratio * ratio;
    return rest > 0 ? rest * rest : 0;
}

/* Runs `passes` ≥ 1 passes. The job gives the rows, the degree and the window at each
 * row; its targets and derivative are not used. */
nf_code nf_robust_passes(nf_run *run, const nf_local_job *job, int passes,
                         nf_robustness *robustness);

/* nf_local_fit with those weights and unchanged radii. A window that they leave
 * with too few distinct x is fitted at the scale of its own residuals. */
nf_code nf_robust_fit(nf_run *run, const nf_local_job *job, const nf_robustness *robustness,
                      const nf_local_fits *fits);

#endif
