/* The rule of thumb for the curvature of a whole curve, which one quartic may not follow. */
#ifndef NF_SELECT_PIECEWISE_H
#define NF_SELECT_PIECEWISE_H

#include "local/local.h"

/* The greatest |m″| of quartics on halves of the rows, halves of those and so on, as far as
 * Schwarz's criterion calls for them. Under three distinct x is an error. Linear time. */
nf_code nf_piecewise_curvature(nf_run *run, const nf_rows *rows, double *curvature);

#endif
