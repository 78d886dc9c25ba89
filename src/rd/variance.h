#ifndef NF_RD_VARIANCE_H
#define NF_RD_VARIANCE_H

#include "rd/polynomial.h"

/* The residuals of the values at the fit's rows, as the design's variance estimator forms them.
 * Nearest-neighbour residuals depend on the rows alone, not on the fit. */
nf_code nf_rd_residuals(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                        const double *values, double **residuals);

/* The variance of Σ ℓ y, from the residuals that belong to `fit`. */
nf_code nf_rd_variance(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                       const double *weights, const double *residuals, double *variance);

/* How many clusters the rows belong to. */
nf_code nf_rd_count_clusters(nf_run *run, const nf_rd_design *design, nf_range rows, size_t *count);

#endif
