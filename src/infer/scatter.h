/* How a new response scatters about the curve, from the residuals in a common scale. */
#ifndef NF_INFER_SCATTER_H
#define NF_INFER_SCATTER_H

#include "response/working.h"

/* How far below and above the fit a new value may lie, in the model's standard deviations, to hold
 * with probability `level`. The fit has spent so many degrees of freedom on these rows. */
nf_code nf_residual_quantiles(nf_run *run, const nf_working *working, const double *observed,
                              double spent, double level, double *down, double *up);

#endif
