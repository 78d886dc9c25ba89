/* What the parts of the quantile solver share. docs/quantiles.md explains how they work. */
#ifndef NF_QUANTILE_SOLVER_H
#define NF_QUANTILE_SOLVER_H

#include "quantile/fit.h"
#include "quantile/passes.h"

typedef struct nf_quantile_window {
    double at, bandwidth;
    uint32_t begin, end; /* the rows that carry weight */
    uint32_t middle;     /* the sample's rows at or before the target */
    nf_kernel kernel;    /* uniform where all rows count alike */
    int degree;          /* the highest that the window supports; -1 if there is no estimate */
} nf_quantile_window;

/* Finds each target's window, and writes whichever of bandwidth, count and status `fits` has. */
nf_code nf_quantile_windows(nf_run *run, const nf_local_job *job, const nf_local_fits *fits,
                            nf_quantile_window **windows);

enum { NF_MOST_CELLS = 8, NF_MOST_NODES = NF_MOST_CELLS * NF_MOST_CELL_NODES };

/* The problems of some neighbouring targets, made smaller. Rows that are farther than `band`
 * from `centre` keep their side of any polynomial that is nearer, so their part of the
 * objective is linear, and a few signed masses stand in for them. */
typedef struct nf_pool {
    const struct nf_pool *parent; /* NULL for the sample itself */
    nf_quantile_rows rows;        /* those that are not pooled */
    size_t first, end;            /* the targets that it serves */

    nf_vertex centre;
    double band;
    double low, high; /* the x that its targets' windows span */

    size_t nodes;
    double offset[NF_MOST_NODES], mass[NF_MOST_NODES]; /* at x = low + offset, ascending by cell */

    double *storage; /* 4 × capacity values, for `rows` */
    size_t capacity;
} nf_pool;

/* One thread's state, as it moves along the targets. */
typedef struct nf_quantile_solver {
    const nf_quantile_passes *passes;
    const nf_quantile_window *windows;
    const double *x; /* of the sample */
    double tau;
    size_t target;
    nf_vertex vertex;

    /* Scratch, with room for the rows of any pool's windows. */
    double *weight, *residual, *step, *gain;
    uint32_t *list;
    double node_weight[NF_MOST_NODES + NF_PASS_PADDING];
    const nf_pool *weighed_pool; /* whose weights those are, at this target; or NULL */
    nf_quantile_rows weighed_rows;

    int cell_nodes; /* the size that `chebyshev` is filled for */
    double chebyshev[NF_MOST_CELL_NODES][NF_MOST_CELL_NODES]; /* [j][k]: T_k at node j */
} nf_quantile_solver;

/* The pool's rows with x from low to high. */
nf_quantile_rows nf_pool_rows(const nf_pool *pool, double low, double high);

/* Pools most rows of `parent` about the current vertex, for the current target and some that
 * follow it. False if that would save too little. */
bool nf_pool_shrink(nf_quantile_solver *solver, const nf_pool *parent, nf_pool *pool);

typedef enum nf_pivot { NF_PIVOT_OPTIMAL, NF_PIVOT_FOUND, NF_PIVOT_UNBOUNDED } nf_pivot;

/* The best vertex along the steepest edge from the current one, in the current target's problem. */
nf_pivot nf_quantile_pivot(nf_quantile_solver *solver, const nf_pool *pool, nf_vertex *next);

#endif
