/* The engine: exact local polynomial fits to sorted rows at sorted targets.
 * docs/engine.md explains how it works. */
#ifndef NF_LOCAL_LOCAL_H
#define NF_LOCAL_LOCAL_H

#include "base/run.h"

/* Finite rows in ascending order of x. */
typedef struct nf_rows {
    size_t n;
    const double *x;
    const double *w;  /* positive and at most 1; NULL if all are 1 */
    const double *y;  /* n × responses, column-major */
    size_t responses; /* may be 0 */
    /* If each row pools several of the same x: their Σw² / (Σw)², for the status. */
    const double *square_share;
    /* If they are some of a window rule's ruler, this may tell how many of them precede each of its
     * rows, and its end. */
    const int32_t *rank;
} nf_rows;

/* Sizes each window by the first of neighbors, bandwidths and bandwidth that is not 0. */
typedef struct nf_window_rule {
    nf_kernel kernel;
    size_t neighbors;
    const double *bandwidths; /* one per target, in the targets' order */
    double bandwidth;
    /* If given, the ascending x that neighbours are counted among and that sets
     * the range of x, so that radii stay as they were when rows are left out. */
    const double *ruler;
    size_t ruler_count;
} nf_window_rule;

enum { NF_MOST_VARIANCES = 2 };

typedef struct nf_local_job {
    nf_rows rows;
    nf_window_rule window;
    int degree, deriv;
    const double *at; /* finite and ascending */
    size_t targets;
    /* Values v ≥ 0, one per row, for nf_local_fits.variance; NULL means all 1. */
    const double *row_variance[NF_MOST_VARIANCES];
} nf_local_job;

/* Where the results go. Nothing is computed for a column that is NULL. With the
 * prediction weights ℓ of a target: */
typedef struct nf_local_fits {
    const uint32_t *slot; /* target i is written at slot[i]; NULL for at i */
    size_t stride;        /* the columns' length, if it is known or there are several responses */
    double *estimate;     /* Σ ℓ y */
    double *bandwidth;
    int32_t *count;
    int32_t *first_row; /* of the window */
    int32_t *status;
    double *leverage;                    /* ℓ of a row of weight 1 at the target; deriv 0 only */
    double *variance[NF_MOST_VARIANCES]; /* Σ ℓ² v, to 1e-8 and 1e-13 of Σ ℓ² max v */

    const double *subtract_from; /* by slot: the first estimate becomes this less Σ ℓ y */
    size_t *flagged;             /* one number: how many targets have a flag */
} nf_local_fits;

/* O(rows + targets × log rows) time. */
nf_code nf_local_fit(nf_run *run, const nf_local_job *job, const nf_local_fits *fits);

/* Gives `fits` a column of statuses if it has none. */
nf_code nf_ensure_status(nf_run *run, size_t targets, nf_local_fits *fits);

/* How many of a window's ascending x count as distinct, up to `most`. */
int nf_distinct_x(const double *x, size_t count, double bandwidth, int most);

/* The prediction weights of one target. */
typedef struct nf_local_weights {
    size_t begin, end; /* the rows that carry weight */
    double *values;    /* ℓ of row i at [i - begin]; NaN if there is no estimate */
    double bandwidth;
    int32_t status;
} nf_local_weights;

/* O(window) time. The values are allocated from the run: release them between targets. */
nf_code nf_local_weigh(nf_run *run, const nf_local_job *job, size_t target,
                       nf_local_weights *weights);

#endif
