/* Variances under clusters, or along a time that is not x. These need each target's prediction
 * weights, which cost a pass over its window. */
#ifndef NF_VARIANCE_DESIGN_H
#define NF_VARIANCE_DESIGN_H

#include "variance/errors.h"

/* Turns fits->variance[0] from Σ ℓ² e² into the variance with groups, and variance[1], if given,
 * into that of equally correlated rows within groups. Fills in `df`; `fits` must also hold
 * bandwidth and count. Where passing over every window would take more than linear time, the ratio
 * of the two variances is taken at several targets per bandwidth and interpolated.
 */
nf_code nf_apply_design_effects(nf_run *run, const nf_local_job *job, const nf_errors *errors,
                                const nf_local_fits *fits, double *df);

#endif
