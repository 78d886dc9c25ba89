/* The scale of a robust pass, where many rows lie flat: they share one y, or are fitted exactly.
 * Such rows draw the median |residual| to 0, and every other row would count as an outlier. */
#ifndef NF_SMOOTH_FLAT_H
#define NF_SMOOTH_FLAT_H

#include "base/run.h"

/* The rows of a curve or a surface. */
typedef struct nf_neighborhood {
    size_t n;
    const double *y;
    const void *job;
    /* Replaces each row's value by the plain mean over its nearest rows, itself among them. */
    nf_code (*average)(nf_run *run, const void *job, size_t neighbors, double *values);
} nf_neighborhood;

/* nf_robust_scale, and at least that of the rows that are not flat, unless they are lone spikes. */
nf_code nf_pass_scale(nf_run *run, nf_neighborhood rows, const double *residuals, double *scale);

#endif
