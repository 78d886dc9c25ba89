/* Weighted least squares by the polynomials that are orthogonal over a set of nodes
 * (Stieltjes's procedure). Unlike the normal equations, it stays accurate at high degrees. */
#ifndef NF_KERNEL_ORTHOGONAL_H
#define NF_KERNEL_ORTHOGONAL_H

#include "nearfit.h"

/* Bias correction looks two degrees past the fit. */
enum { NF_MOST_TERMS = NF_MAX_DEGREE + 3 };

/* P(u) = Σ coefficient[k] π_k(u), where π_0 = 1 and π_{k+1} = (u - shift[k]) π_k - ratio[k]
 * π_{k-1}. */
typedef struct nf_dual_polynomial {
    int degree;
    double shift[NF_MOST_TERMS], ratio[NF_MOST_TERMS], coefficient[NF_MOST_TERMS];
} nf_dual_polynomial;

/* The P for which Σ weight P(node) y is derivative `deriv`, at 0, of the weighted least-squares
 * polynomial through y. `values` gets P at each node; `scratch` holds 2 × count numbers. */
nf_dual_polynomial nf_dual_fit(const double *node, const double *weight, size_t count, int degree,
                               int deriv, double *values, double *scratch);

double nf_dual_at(const nf_dual_polynomial *dual, double u);

/* P(u) = Σ powers[j] u^j. */
void nf_dual_powers(const nf_dual_polynomial *dual, double powers[NF_MOST_TERMS]);

/* Subtracts from y its least-squares polynomial over the nodes and weights that gave `dual`.
 * `scratch` holds count numbers. */
void nf_remove_polynomial(const nf_dual_polynomial *dual, const double *node, const double *weight,
                          size_t count, double *y, double *scratch);

#endif
