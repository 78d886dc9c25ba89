/* Carries the corrected fit across gaps in x. Inside one it would extrapolate a curve, and then
 * lurch when its window met the far side. */
#ifndef NF_INFERENCE_BRIDGE_H
#define NF_INFERENCE_BRIDGE_H

#include "variance/errors.h"

/* Lists the left edge, middle and right edge of each gap that holds a target of `fit` and may be
 * long beside its window, in ascending order. */
nf_code nf_find_piers(nf_run *run, const nf_local_job *fit, double **at, size_t *count);

/* Given the same fit laid at those piers, replaces all of `precision` inside each long gap by
 * parabolas through its three piers. */
nf_code nf_bridge_gaps(nf_run *run, const nf_local_job *fit, const nf_local_job *piers,
                       const nf_errors *errors, const nf_precision *precision);

#endif
