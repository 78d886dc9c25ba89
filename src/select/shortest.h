/* The bandwidth whose interval is shortest under a bound on the second derivative. It depends on
 * the rows' x, weights and variances, and not on their y. */
#ifndef NF_SELECT_SHORTEST_H
#define NF_SELECT_SHORTEST_H

#include "base/folded.h"
#include "local/local.h"
#include "smoother/profile.h"

typedef struct nf_running_sum {
    double weight, moment, variance; /* Σ w, Σ w (x - the middle row's), Σ w² v */
} nf_running_sum;

/* Rows whose windows can be judged in O(log rows) time. */
typedef struct nf_summed_rows {
    size_t n;
    const double *x;
    const nf_running_sum *before; /* each row, and the end */
} nf_summed_rows;

/* `variance` has each row's v, or is NULL if all are 1. */
nf_code nf_sum_rows(nf_run *run, const nf_rows *rows, const double *variance,
                    nf_summed_rows *summed);

/* A sum or difference of local fits at one target, each to its own rows, with one bandwidth. */
typedef struct nf_shortest_job {
    const nf_summed_rows *parts;
    size_t part_count;
    double target;
    nf_kernel kernel;
    int degree, deriv;
    double curvature;
    double noise; /* the standard error is this × √(Σ ℓ² v) */
    nf_folded level;
} nf_shortest_job;

typedef struct nf_window_error {
    double se, bias; /* both infinite if the window is too narrow for the degree */
} nf_window_error;

/* To within a percent, since it pools the rows into cells. */
nf_window_error nf_error_of_window(const nf_shortest_job *job, double bandwidth);

/* From least to greatest. Of those that are equally good, the widest. */
double nf_shortest_bandwidth(const nf_shortest_job *job, double least, double greatest);

enum { NF_MOST_SHORTEST_KNOTS = 512 };

/* That bandwidth along the rows of a job with one part. The knots are rows' x, with an origin of 0.
 * `storage` holds twice the most knots, and `spare_rows` is as in nf_support. */
nf_profile nf_shortest_profile(nf_shortest_job job, size_t spare_rows, double *storage);

#endif
