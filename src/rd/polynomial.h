/* The kernel-weighted polynomial on one side of the cutoff. */
#ifndef NF_RD_POLYNOMIAL_H
#define NF_RD_POLYNOMIAL_H

#include "linalg/orthogonal.h"
#include "rd/design.h"

/* Each array here, and each passed with it, has one value for each of `rows`. */
typedef struct nf_rd_polynomial {
    nf_side side;
    nf_range rows;
    double bandwidth;
    double unit; /* the nodes are (x - cutoff) / unit, at most 1 in size where there is weight */
    nf_orthogonal basis; /* under the weights prior × kernel */
} nf_rd_polynomial;

/* `rows` holds the window of this bandwidth, and may hold more. Too few rows is an error. */
nf_code nf_rd_polynomial_fit(nf_run *run, const nf_rd_design *design, nf_side side, nf_range rows,
                             double bandwidth, int degree, nf_rd_polynomial *fit);

/* The ℓ for which Σ ℓ y is the fit's coefficient of ((x - cutoff) / unit)^order. */
nf_code nf_rd_polynomial_weights(nf_run *run, const nf_rd_polynomial *fit, int order, double unit,
                                 double **weights);

/* Σ ℓ ((x - cutoff) / unit)^order. */
double nf_rd_polynomial_moment(const nf_rd_polynomial *fit, const double *weights, int order,
                               double unit);

/* As the design's variance estimator forms them. Those from neighbours do not depend on the fit. */
nf_code nf_rd_residuals(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                        const double *values, double **residuals);

/* The variance of Σ ℓ y, from the residuals that belong to `fit`. `sums` are an nf_sandwich's. */
nf_code nf_rd_variance(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                       const double *weights, const double *residuals, double *sums,
                       double *variance);

#endif
