/* Robust fits of a curve, one response at a time. */
#ifndef NF_SMOOTH_ROBUST_H
#define NF_SMOOTH_ROBUST_H

#include "local/local.h"
#include "smooth/bisquare.h"

/* The job, which is borrowed, gives the rows, the degree and the window at each row. Its targets
 * and derivative are not used. */
nf_row_smoother nf_curve_at_rows(const nf_local_job *job);

static inline nf_code nf_robust_passes(nf_run *run, const nf_local_job *job, int passes,
                                       nf_robustness *robustness) {
    return nf_bisquare_passes(run, nf_curve_at_rows(job), passes, 0, robustness);
}

/* nf_local_fit with those weights, if any, and unchanged radii. A window that they leave
 * with too few distinct x is fitted at the scale of its own residuals. */
nf_code nf_robust_fit(nf_run *run, const nf_local_job *job, const nf_robustness *robustness,
                      const nf_local_fits *fits);

#endif
