/* A vertex of the linear program of a local quantile fit: the polynomial through degree + 1 rows.
 *
 * More rows than that can lie on it, as with counts or exact lines, and the simplex method would
 * then stall. So each y is read as y + ε × jitter, with ε infinitely small (Charnes 1952). */
#ifndef NF_QUANTILE_VERTEX_H
#define NF_QUANTILE_VERTEX_H

#include "nearfit.h"

enum { NF_VERTEX_TERMS = NF_MAX_DEGREE + 1 };

/* Stands for ε: a residual of 0 is replaced by this × the jitter's residual. */
#define NF_INFINITESIMAL 0x1p-900
#define NF_LARGEST_TIE 0x1p-800

/* Σ coefficient[j] × Π scale (x - node[k]), k < j. */
typedef struct nf_newton_form {
    double node[NF_VERTEX_TERMS], coefficient[NF_VERTEX_TERMS];
} nf_newton_form;

typedef struct nf_vertex {
    int terms;
    double scale; /* multiplies differences of x, to keep their powers in range */
    double slack; /* a residual below this share of the rows' spread in y counts as 0 */
    /* The rows. One of weight 0 is just a point, which the next pivots replace. */
    double x[NF_VERTEX_TERMS], y[NF_VERTEX_TERMS], w[NF_VERTEX_TERMS], jitter[NF_VERTEX_TERMS];

    nf_newton_form of_y, of_jitter;
    double zero;                      /* the largest residual that counts as 0 */
    double lagrange[NF_VERTEX_TERMS]; /* L_j(x) = lagrange[j] × Π scale (x - x_k), k ≠ j */
} nf_vertex;

/* Derives the polynomials from the rows. Unless it has `moved`, that of y stays as it is, so that
 * rounding cannot change which rows lie on it. */
void nf_vertex_update(nf_vertex *vertex, bool moved);

double nf_vertex_derivative(const nf_vertex *vertex, double at, int order);

/* From 1 to √2 times the greatest gap between the two polynomials for x from low to high. */
double nf_vertex_distance(const nf_vertex *vertex, const nf_vertex *other, double low, double high);

#endif
