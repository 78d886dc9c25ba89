/* How many even targets it takes to show a curve. */
#ifndef NF_SELECT_GRID_H
#define NF_SELECT_GRID_H

#include "smoother/profile.h"

/* Doubles `steps` until no knot of the curve stands out from the two targets around it. The grid
 * runs from the first knot to the last. */
nf_code nf_resolving_grid(nf_run *run, const nf_profile *curve, double *steps);

#endif
