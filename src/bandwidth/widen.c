#include "bandwidth/widen.h"

#include "base/sort.h"

#include <math.h>

/* A window holds degree + 1 distinct x, and this many rows more than that. */
enum { SPARE_ROWS = 2 };

/* Each margin gives the farthest row that is needed some weight. The first is slight, since heavily
 * tied rows may be best left to speak for their own x. */
static const double DISTINCT_MARGIN = 1.001;
static const double ROW_MARGIN = 1.2;
/* At the middle of a gap, a window reaches this share of the gap into the rows on each side. */
static const double GAP_MARGIN = 0.2;
/* The Gaussian's weight falls as low at this many bandwidths as the others' near their edge. */
static const double GAUSSIAN_REACH = 2.5;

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

/* The least bandwidth, and the distance to the last of the distinct x that it is to hold. */
typedef struct support {
    double bandwidth, distinct;
} support;

/* Walks outward from the target, which lies just before row `next`. */
static support least_support(const nf_rows *rows, size_t terms, size_t wanted, double target,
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
    return (support){spare + NF_MAX(DISTINCT_MARGIN * for_distinct, ROW_MARGIN * for_rows),
                     for_distinct};
}

/* How far the rows extend from the nearer edge of the gap before row `next`, within half its
 * length.
 */
static double depth_behind(const nf_rows *rows, size_t next, bool on_left) {
    const double *x = rows->x;
    double half = (x[next] - x[next - 1]) / 2;
    if (on_left)
        return x[next - 1] - x[nf_count_below(x, next - 1, x[next - 1] - half)];
    return x[next + nf_count_below(x + next + 1, rows->n - next - 1, x[next] + half)] - x[next];
}

/* In a gap that is longer than the bandwidth, the window grows to touch the far side before the fit
 * has extrapolated far. Rows there have great leverage, so it then takes them in very slowly: the
 * curve bends into a bridge where it would otherwise jump. */
static double bridging_bandwidth(const nf_rows *rows, double target, size_t next, support least,
                                 double bandwidth) {
    bandwidth = NF_MAX(bandwidth, least.bandwidth);
    if (next == 0 || next == rows->n)
        return bandwidth;
    double left = target - rows->x[next - 1], right = rows->x[next] - target;
    double gap = left + right, nearest = NF_MIN(left, right);
    if (gap <= bandwidth || nearest == 0)
        return bandwidth;
    double depth = fmax(depth_behind(rows, next, left < right), least.distinct - nearest);
    double contact = fmin((gap - bandwidth) / 3, fmin(depth, bandwidth) / 4);
    if (nearest < contact)
        return bandwidth + (gap - contact - bandwidth) * (nearest / contact);
    double progress = (nearest - contact) / (gap / 2 - contact);
    return fmax(bandwidth, gap - nearest + GAP_MARGIN * gap * progress * progress);
}

/* True for most targets, at the cost of a few comparisons that predict well. */
static bool is_plainly_wide(const nf_rows *rows, size_t terms, size_t next, double reach) {
    size_t last = next + terms + SPARE_ROWS - 1;
    if (next == 0 || last >= rows->n ||
        (1 + ROW_MARGIN) * (rows->x[last] - rows->x[next - 1]) > reach)
        return false;
    bool distinct = true;
    for (size_t row = next + 1; row < next + terms; row++)
        distinct &= rows->x[row] != rows->x[row - 1];
    return distinct;
}

void nf_widen_pooled(const nf_rows *points, int degree, double *bandwidths) {
    /* At degree 0, any window that stops short of the next point is the same. */
    size_t terms = (size_t)NF_MAX(degree, 1) + 1;
    for (size_t i = 0; i < points->n; i++)
        bandwidths[i] =
            fmax(bandwidths[i], least_support(points, terms, 1, points->x[i], i).bandwidth);
}

size_t nf_widen(const nf_rows *rows, nf_kernel kernel, int degree, const double *at, size_t targets,
                double *bandwidths, bool *widened) {
    /* Beyond this many rows a target, searching is quicker than stepping. */
    enum { SPARSE_TARGETS = 32 };
    bool search = targets < rows->n / SPARSE_TARGETS;
    double reach = kernel == NF_GAUSSIAN ? GAUSSIAN_REACH : 1, least = 0, least_at = NAN;
    size_t terms = (size_t)degree + 1, next = 0, count = 0;
    for (size_t i = 0; i < targets; i++) {
        if (search)
            next = nf_count_below(rows->x, rows->n, at[i]);
        while (next < rows->n && rows->x[next] < at[i])
            next++;
        if (at[i] != least_at && !is_plainly_wide(rows, terms, next, reach * bandwidths[i])) {
            support needed = least_support(rows, terms, terms + SPARE_ROWS, at[i], next);
            double wide = bridging_bandwidth(rows, at[i], next, needed, reach * bandwidths[i]);
            least = wide > reach * bandwidths[i] ? wide / reach : 0;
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
