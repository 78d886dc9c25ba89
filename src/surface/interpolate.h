#ifndef NF_SURFACE_INTERPOLATE_H
#define NF_SURFACE_INTERPOLATE_H

#include "surface/surface.h"

/* Fits within job->tolerance: interpolated where checks allow it, and exact elsewhere.
 * `nanoseconds` is a rough cost of one exact fit. */
nf_code nf_surface_interpolate(nf_run *run, const nf_surface_job *job,
                               const nf_surface_targets *targets, double nanoseconds,
                               nf_surface_fits *fits);

#endif
