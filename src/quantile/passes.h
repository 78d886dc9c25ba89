/* The passes over rows that a quantile fit spends its time in, built per instruction set. */
#ifndef NF_QUANTILE_PASSES_H
#define NF_QUANTILE_PASSES_H

#include "base/dispatch.h"
#include "quantile/vertex.h"

/* Arrays that a pass writes, or reads from another pass, need this much room past their end. */
enum { NF_PASS_PADDING = 8 };

enum { NF_MOST_CELL_NODES = 32 };

typedef struct nf_quantile_rows {
    size_t count;
    const double *x, *y, *jitter;
    const double *w; /* NULL if all are 1 */
} nf_quantile_rows;

/* With L_j the polynomial that is 1 at the vertex's row j and 0 at its others, and
 * ψ = τ above the vertex, τ - 1 below it and 0 on it: */
typedef struct nf_edge_sums {
    double pull[NF_VERTEX_TERMS]; /* Σ weight ψ L_j */
    double size[NF_VERTEX_TERMS]; /* Σ |weight L_j| */
} nf_edge_sums;

typedef struct nf_quantile_passes {
    /* weight = w K((x + shift) / bandwidth), for x inside the window. */
    void (*weigh)(nf_kernel kernel, double shift, double bandwidth, const double *x,
                  const double *w, size_t count, double *weight);
    /* 0 for the vertex's own rows only; infinitesimal for others that lie on it. */
    void (*residuals)(const nf_vertex *vertex, const nf_quantile_rows *rows, double *residual);
    /* Adds the rows at origin + x. Without residuals, ψ is 1. */
    void (*add_edges)(const nf_vertex *vertex, double tau, double origin, const double *x,
                      const double *weight, const double *residual, size_t count,
                      nf_edge_sums *sums);
    /* As the polynomial gains step × direction × L_edge: the step at which each row crosses it
     * (not positive, or NaN, if never), and what that adds to the objective's slope. */
    void (*crossings)(const nf_vertex *vertex, int edge, double direction, const double *x,
                      const double *weight, const double *residual, size_t count, double *step,
                      double *gain);
    /* Lists the rows with low < value ≤ high, numbering them from `first`. */
    size_t (*list_between)(const double *values, size_t count, double low, double high,
                           uint32_t first, uint32_t *list);
    /* Adds Σ w ψ T_k((x - low) / half - 1) over the rows outside the band, for k < nodes.
     * Without residuals, every row counts and ψ is 1. */
    void (*add_moments)(double tau, double band, double low, double half, const double *x,
                        const double *w, const double *residual, size_t count, int nodes,
                        double *moments);
} nf_quantile_passes;

extern NF_DECLARE_SETS(const nf_quantile_passes, nf_quantile_passes);

#endif
