/* How a new response scatters about the curve: a scale that varies with x, and the distribution of
 * the residuals in that scale. */
#ifndef NF_INFERENCE_SCATTER_H
#define NF_INFERENCE_SCATTER_H

#include "bandwidth/profile.h"
#include "local/local.h"

/* The local mean of |error|, up to a common factor, where `errors` holds each row's error as y,
 * scaled to a common weight. The profile is raised where the scale is itself uncertain. */
nf_code nf_scatter_scale(nf_run *run, const nf_rows *errors, nf_profile *scale, nf_profile *raised);

/* How far below and above 0 a new value may lie, to hold with probability `level`, given `count`
 * earlier ones. Reorders them. */
void nf_scatter_quantiles(double *values, size_t count, double level, double *down, double *up);

#endif
