/* Local polynomials run wild in gaps between the rows. This says how far is too far. */
#ifndef NF_SPLINE_PLAUSIBLE_H
#define NF_SPLINE_PLAUSIBLE_H

#include "response/bounds.h"
#include "spline/spline.h"

/* For the surface within the rows' box: a little beyond the range of y, or as far as a plane
 * that explains the rows goes. A family's link has no bounds. */
nf_code nf_find_plausible_values(nf_run *run, const nf_spline *spline, nf_bounds *bounds);

#endif
