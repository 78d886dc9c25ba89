/* Widens a selected bandwidth where the rows are sparse. */
#ifndef NF_SMOOTHER_WIDEN_H
#define NF_SMOOTHER_WIDEN_H

#include "base/sort.h"
#include "local/local.h"

/* What a window has to hold: degree + 1 distinct x, and so many rows more than that. */
typedef struct nf_support {
    nf_kernel kernel;
    int degree;
    size_t spare_rows;
} nf_support;

/* In bandwidths. The Gaussian's weight falls as low here as the others' do near their edge. */
static inline double nf_practical_reach(nf_kernel kernel) {
    return kernel == NF_GAUSSIAN ? 2.5 : 1;
}

/* The first row at or above the target, searched from row `from` on. */
static inline size_t nf_next_row(const nf_rows *rows, size_t from, double target) {
    enum { NEARBY = 4 };
    for (size_t end = from + NEARBY; from < end; from++)
        if (from == rows->n || rows->x[from] >= target)
            return from;
    return from + nf_count_below(rows->x + from, rows->n - from, target);
}

/* Raises each of `bandwidths` to the least that gives this support at its target, which depends on
 * the rows' x alone and is continuous in the target. Targets ascend. Unless NULL, `widened` says
 * which were raised. Gives their number. */
size_t nf_widen(const nf_rows *rows, nf_support support, const double *at, size_t targets,
                double *bandwidths, bool *widened);

#endif
