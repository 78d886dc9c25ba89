/* How a new response scatters about the curve, from the residuals in a common scale. */
#ifndef NF_INFER_SCATTER_H
#define NF_INFER_SCATTER_H

#include "response/working.h"

/* How far below and above 0 a new value may lie, to hold with probability `level`, given `count`
 * earlier ones. Reorders them. */
void nf_scatter_quantiles(double *values, size_t count, double level, double *down, double *up);

/* The same for the residuals of `observed` from the model's curve, in its standard deviations. */
nf_code nf_residual_quantiles(nf_run *run, const nf_roughness *model, const nf_working *working,
                              const double *observed, double level, double *down, double *up);

#endif
