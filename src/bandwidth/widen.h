/* Widens a selected bandwidth where the rows are sparse. */
#ifndef NF_BANDWIDTH_WIDEN_H
#define NF_BANDWIDTH_WIDEN_H

#include "local/local.h"

/* Raises each of `bandwidths` to the least that supports a fit of this degree at its target, which
 * depends on the rows' x alone and is continuous in the target. Targets ascend. Unless NULL,
 * `widened` says which were raised. Gives their number. */
size_t nf_widen(const nf_rows *rows, nf_kernel kernel, int degree, const double *at, size_t targets,
                double *bandwidths, bool *widened);

/* The same for points that each stand for enough rows by themselves. */
void nf_widen_pooled(const nf_rows *points, int degree, double *bandwidths);

#endif
