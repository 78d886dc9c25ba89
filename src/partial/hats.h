/* A linear spline in x, as its hat functions. It stands in for the curve while the controls are
 * estimated, and carries the covariances that contrasts and tests need. */
#ifndef NF_PARTIAL_HATS_H
#define NF_PARTIAL_HATS_H

#include "local/local.h"

/* Each of several curves has a hat at every knot, and a row lies under two of its curve's. */
typedef struct nf_hats {
    size_t knots, curves;
    const double *knot;
    const uint32_t *left; /* of each row: curve × knots + the knot at or below its x */
    const double *share;  /* of each row: the height of the next hat */
} nf_hats;

static inline size_t nf_hat_count(const nf_hats *hats) {
    return hats->knots * hats->curves;
}

/* Lays up to `wanted` knots at rows, evenly in the mean of x's share of its range and of the rows.
 * `curve` numbers each row's, or is NULL if there is one. x has at least two values. */
nf_code nf_lay_hats(nf_run *run, const nf_rows *rows, const uint32_t *curve, size_t curves,
                    size_t wanted, nf_hats *hats);

static inline double nf_spline_at_row(const nf_hats *hats, const double *heights, size_t row) {
    const double *pair = heights + hats->left[row];
    return pair[0] + hats->share[row] * (pair[1] - pair[0]);
}

/* One curve's rows, pooled into a few cells between each two knots, with each hat as a response. */
nf_code nf_pool_hats(nf_run *run, const nf_hats *hats, const nf_rows *rows, size_t curve,
                     nf_rows *cells);

/* What a local fit makes of each hat: job->targets × knots values, a row for each target. The job's
 * rows are cells, and it has a bandwidth for each target, which may be NaN. */
nf_code nf_smooth_hats(nf_run *run, nf_local_job job, double **smoothed);

#endif
