/* Simultaneous bands by the tube formula (Sun and Loader 1994). */
#ifndef NF_INFER_BAND_H
#define NF_INFER_BAND_H

#include "roughness/roughness.h"
#include "smoother/smoother.h"

/* The length of the path that ℓ/‖ℓ‖ takes on the unit sphere, from the least x to the greatest. */
nf_code nf_tube_length(nf_run *run, const nf_rows *rows, const nf_smoother *smoother, int deriv,
                       double *length);

/* The same from the model's nodes, for a window that they resolve. */
nf_code nf_tube_length_on_mesh(nf_run *run, const nf_roughness *model, const nf_smoother *smoother,
                               int deriv, double *length);

/* The one-sided tail probability at each point that makes a two-sided band hold with probability
 * `level`, given the path's length along each axis. */
double nf_band_tail(const double *lengths, int axes, double level);

#endif
