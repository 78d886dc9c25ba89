/* What the tube formula needs to know of a surface. */
#ifndef NF_SURFACE_TUBE_H
#define NF_SURFACE_TUBE_H

#include "surface/surface.h"

/* How far one component's ℓ/‖ℓ‖ travels on the unit sphere while the target crosses the rows along
 * each axis, at the mean speed that it has at a few of them. */
nf_code nf_tube_lengths(nf_run *run, const nf_surface_job *job, int component,
                        double lengths[NF_AXES]);

#endif
