/* Weighted least squares by the polynomials that are orthogonal over a set of nodes (Forsythe
 * 1957). Unlike the normal equations, it stays accurate at high degrees. */
#ifndef NF_LINALG_ORTHOGONAL_H
#define NF_LINALG_ORTHOGONAL_H

#include "nearfit.h"

/* rd selects with fits two degrees above its bias fit, which is one above the greatest degree. */
enum { NF_ORTHOGONAL_TERMS = NF_MAX_DEGREE + 4 };

/* π_0 = 1 and π_(j+1) = (u - shift[j]) π_j - ratio[j] π_(j-1). */
typedef struct nf_recurrence {
    double shift[NF_ORTHOGONAL_TERMS], ratio[NF_ORTHOGONAL_TERMS];
} nf_recurrence;

/* Each array of values that goes with it has one for each node. */
typedef struct nf_orthogonal {
    size_t count, terms;
    const double *node, *weight;
    nf_recurrence recurrence;
    double *value[NF_ORTHOGONAL_TERMS];                     /* π_j at the nodes */
    double norm[NF_ORTHOGONAL_TERMS];                       /* Σ weight π_j² */
    double power[NF_ORTHOGONAL_TERMS][NF_ORTHOGONAL_TERMS]; /* [j][k]: π_j's coefficient of u^k */
} nf_orthogonal;

/* For nodes of about 1 in size. `storage` holds (degree + 1) × count numbers. False if the nodes
 * are too tightly bunched for the degree. */
bool nf_orthogonalize(const double *node, const double *weight, size_t count, int degree,
                      double *storage, nf_orthogonal *basis);

/* Turns values into their residuals. `powers`, unless NULL, gets the fit's coefficients of u^k. */
void nf_orthogonal_remove(const nf_orthogonal *basis, double *values, double *powers);

/* In the fit of the first `terms` polynomials. */
static inline double nf_orthogonal_leverage(const nf_orthogonal *basis, size_t terms, size_t node) {
    double sum = 0;
    for (size_t j = 0; j < terms; j++)
        sum += basis->value[j][node] * basis->value[j][node] / basis->norm[j];
    return basis->weight[node] * sum;
}

/* The prediction weights: Σ ℓ y is `factor` times the fit's coefficient of u^order. */
void nf_orthogonal_weights(const nf_orthogonal *basis, int order, double factor, double *weights);

/* The polynomial ℓ / weight, which outlives the nodes. */
typedef struct nf_dual {
    int degree;
    nf_recurrence recurrence;
    double coefficient[NF_ORTHOGONAL_TERMS]; /* of π_j */
    double power[NF_ORTHOGONAL_TERMS];       /* of u^k */
} nf_dual;

nf_dual nf_orthogonal_dual(const nf_orthogonal *basis, int order, double factor);

double nf_dual_value(const nf_dual *dual, double u);

#endif
