/* Exact local polynomial quantile fits: at each target, the polynomial that
 * minimises Σ w K(u) ρ(y - polynomial), where ρ(r) = r (τ - [r < 0]). */
#ifndef NF_QUANTILE_FIT_H
#define NF_QUANTILE_FIT_H

#include "local/local.h"

/* Writes the estimate and whichever of bandwidth, count and status `fits` has. The windows and
 * their flags are those of least squares. docs/quantiles.md states the cost. */
nf_code nf_quantile_fit(nf_run *run, const nf_local_job *job, double tau,
                        const nf_local_fits *fits);

#endif
