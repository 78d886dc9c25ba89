/* The kernel-weighted polynomial on one side of the cutoff.
 *
 * A design needs more of a fit than one estimate's weights: any coefficient, the
 * residuals of any column, and leverages. All follow from one basis of polynomials
 * that are orthogonal under the weights (Forsythe 1957). */
#ifndef NF_RD_POLYNOMIAL_H
#define NF_RD_POLYNOMIAL_H

#include "rd/design.h"

/* Selection fits up to two degrees above bias_degree, itself up to NF_MAX_DEGREE + 1. */
enum { NF_RD_MOST_TERMS = NF_MAX_DEGREE + 4 };

/* Each array here, and each passed with it, has one value for each of `rows`. */
typedef struct nf_rd_polynomial {
    nf_side side;
    nf_range rows;
    size_t count, terms;
    double bandwidth;
    double unit; /* u = (x - cutoff) / unit, at most 1 in size where there is weight */
    double *u;
    double *weight;                                   /* prior × kernel */
    double *basis[NF_RD_MOST_TERMS];                  /* P_j(u) */
    double norm[NF_RD_MOST_TERMS];                    /* Σ weight P_j² */
    double power[NF_RD_MOST_TERMS][NF_RD_MOST_TERMS]; /* [j][k]: P_j's coefficient of u^k */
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

/* Turns values into their residuals. `powers`, unless NULL, gets the fit's coefficients of u^k. */
void nf_rd_polynomial_remove(const nf_rd_polynomial *fit, double *values, double *powers);

double nf_rd_polynomial_leverage(const nf_rd_polynomial *fit, size_t row);

#endif
