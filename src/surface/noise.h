/* The noise about a surface, measured in a window that is narrow enough to follow it. */
#ifndef NF_SURFACE_NOISE_H
#define NF_SURFACE_NOISE_H

#include "surface/surface.h"

/* Columns are padded, and in the order of the rows' tree. */
typedef struct nf_surface_noise {
    nf_surface_job job; /* of degree deriv + 1, in that window, with its own robust weights */
    double *variance;   /* of each row, for Σ ℓ² v */
    double *residual;   /* scaled to the variance of a row of mean weight */
    double freedom;     /* of all residuals together */
} nf_surface_noise;

/* `automatic` is the selected window for degree deriv + 1. The noise is measured in the narrower
 * of it and the job's own. */
nf_code nf_measure_noise(nf_run *run, const nf_surface_job *job, const nf_ball_rule *automatic,
                         const nf_options *options, nf_surface_noise *noise);

#endif
