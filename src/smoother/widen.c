#include "smoother/widen.h"

#include <math.h>

/* Each margin gives the farthest row that is needed some weight. The first is slight, since heavily
 * tied rows may be best left to speak for their own x. */
static const double DISTINCT_MARGIN = 1.001;
static const double ROW_MARGIN = 1.2;

/* The first row after `row` with a greater x. */
static size_t skip_ties_up(const double *x, size_t n, size_t row) {
    if (row + 1 == n || x[row + 1] != x[row])
        return row + 1;
    return row + nf_count_up_to(x + row, n - row, x[row]);
}

/* The first row with the same x as `row`. */
static size_t skip_ties_down(const double *x, size_t row) {
    return row == 0 || x[row - 1] != x[row] ? row : nf_count_below(x, row, x[row]);
}

/* Walks outward from the target, which lies just before row `next`. */
static double least_bandwidth(const nf_rows *rows, size_t terms, size_t wanted, double target,
                              size_t next) {
    const double *x = rows->x;
    size_t begin = next, end = next, distinct = 0;
    double nearest = 0, for_distinct = 0, for_rows = 0;
    while ((distinct < terms || end - begin < wanted) && end - begin < rows->n) {
        double left = begin > 0 ? target - x[begin - 1] : INFINITY;
        double right = end < rows->n ? x[end] - target : INFINITY;
        double distance = NF_MIN(left, right);
        nearest = distinct == 0 ? distance : nearest;
        for_distinct = distinct++ < terms ? distance : for_distinct;
        for_rows = end - begin < wanted ? distance : for_rows;
        if (end == rows->n || left < right)
            begin = skip_ties_down(x, begin - 1);
        else
            end = skip_ties_up(x, rows->n, end);
    }
    /* Between rows, some room to spare lets the next row take over gradually. */
    bool outside = next == 0 || next == rows->n;
    double spare = outside ? nearest : NF_MIN(nearest, for_distinct - nearest);
    return spare +
           NF_MAX(DISTINCT_MARGIN * for_distinct, wanted > terms ? ROW_MARGIN * for_rows : 0);
}

/* True for most targets, at the cost of a few comparisons that predict well. */
static bool is_plainly_wide(const nf_rows *rows, size_t terms, size_t wanted, size_t next,
                            double reach) {
    size_t last = next + wanted - 1;
    if (next == 0 || last >= rows->n ||
        (1 + ROW_MARGIN) * (rows->x[last] - rows->x[next - 1]) > reach)
        return false;
    bool distinct = true;
    for (size_t row = next + 1; row < next + terms; row++)
        distinct &= rows->x[row] != rows->x[row - 1];
    return distinct;
}

size_t nf_widen(const nf_rows *rows, nf_support support, const double *at, size_t targets,
                double *bandwidths, bool *widened) {
    double reach = nf_practical_reach(support.kernel), least = 0, least_at = NAN;
    size_t terms = (size_t)support.degree + 1, wanted = terms + support.spare_rows;
    size_t next = 0, count = 0;
    for (size_t i = 0; i < targets; i++) {
        next = nf_next_row(rows, next, at[i]);
        if (at[i] != least_at &&
            !is_plainly_wide(rows, terms, wanted, next, reach * bandwidths[i])) {
            least = least_bandwidth(rows, terms, wanted, at[i], next) / reach;
            least_at = at[i];
        }
        bool raise = at[i] == least_at && least > bandwidths[i];
        if (raise)
            bandwidths[i] = least;
        if (widened)
            widened[i] = raise;
        count += raise;
    }
    return count;
}
