/* Rows pooled by tied x, and what neighbouring rows tell of the noise before any fit. */
#ifndef NF_ERRORS_DISTINCT_H
#define NF_ERRORS_DISTINCT_H

#include "local/local.h"

/* The distinct values of x. */
typedef struct nf_distinct {
    nf_rows means; /* each x value, with its total weight and mean y */
    const uint32_t
        *first; /* the first row of each x value, then the row count; NULL without ties */
} nf_distinct;

/* Pools the first response. Without ties the x values borrow the rows. */
nf_code nf_pool_distinct(nf_run *run, const nf_rows *rows, nf_distinct *distinct);

static inline size_t nf_distinct_begin(const nf_distinct *distinct, size_t point) {
    return distinct->first ? distinct->first[point] : point;
}

static inline double nf_weight_of(const nf_rows *rows, size_t row) {
    return rows->w ? rows->w[row] : 1;
}

/* For `count` points from `first` on, the squared distance from the line through the two
 * neighbours, scaled to have mean σ² if each y has variance σ²/w (Gasser, Sroka and
 * Jennen-Steinmetz 1986). */
void nf_squared_contrasts(const nf_rows *points, size_t first, size_t count, double *squares);

/* The mean of those over the points from `begin` to `end`. An end point takes its neighbour's. */
double nf_mean_squared_contrast(const nf_rows *points, size_t begin, size_t end);

/* Whether the four points from `first` on bend the same way twice. Noise does so one time in four.
 */
static inline bool nf_bends_one_way(const nf_rows *points, size_t first) {
    const double *x = points->x + first, *y = points->y + first;
    double slope[3];
    for (size_t i = 0; i < 3; i++)
        slope[i] = (y[i + 1] - y[i]) / (x[i + 1] - x[i]);
    return (slope[0] < slope[1] && slope[1] < slope[2]) ||
           (slope[0] > slope[1] && slope[1] > slope[2]);
}

#endif
