/* Simultaneous bands by the tube formula (Sun and Loader 1994). */
#ifndef NF_INFERENCE_BAND_H
#define NF_INFERENCE_BAND_H

#include "local/local.h"

/* The length of the path that ℓ/‖ℓ‖ takes on the unit sphere over the job's targets. They should
 * lie a fraction of a bandwidth apart. */
nf_code nf_tube_length(nf_run *run, const nf_local_job *job, double *length);

/* The one-sided tail probability at each point that makes a two-sided band on a path of this length
 * hold with probability `level`. */
double nf_band_tail(double length, double level);

#endif
