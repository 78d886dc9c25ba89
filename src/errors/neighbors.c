#include "errors/neighbors.h"

#include "base/run.h"

#include <math.h>

enum { NEIGHBORS = 3 };

/* Gaps that differ by less than this share, √ε, are equal, so that the units of x do not matter. */
static const double SAME_DISTANCE = 0x1p-26;

/* Grows the rows [*begin, *end) by the nearest tied rows on either side of `center`. */
static void take_nearest(const double *x, size_t n, double center, size_t *begin, size_t *end) {
    double left = *begin > 0 ? center - x[*begin - 1] : INFINITY;
    double right = *end < n ? x[*end] - center : INFINITY;
    double reach = NF_MIN(left, right) * (1 + SAME_DISTANCE);
    *begin -= *begin > 0 && left <= reach;
    *end += *end < n && right <= reach;
    while (*begin > 0 && x[*begin - 1] == x[*begin])
        --*begin;
    while (*end < n && x[*end] == x[*end - 1])
        ++*end;
}

/* The usual case, without a branch that depends on the data: the first of the row and its three
 * neighbours. False if a tie, in x or in distance, may bring in more. */
static bool find_usual_neighbors(const double *x, size_t row, size_t *begin) {
    bool clear = true;
    *begin = row - NEIGHBORS;
    for (size_t k = 0; k < NEIGHBORS; k++) {
        double left = x[row] - x[row - NEIGHBORS + k], right = x[row + 1 + k] - x[row];
        clear &= fabs(left - right) > 2 * SAME_DISTANCE * right;
        *begin += left > right;
    }
    return clear & (x[*begin - 1] != x[*begin]) &
           (x[*begin + NEIGHBORS] != x[*begin + NEIGHBORS + 1]);
}

void nf_neighbor_residuals(const double *x, const double *y, size_t n, double *residual) {
    static const double USUAL_SCALE = 1.1547005383792515; /* √(4/3) */
    size_t wanted = NF_MIN(NEIGHBORS + 1, n);
    for (size_t first = 0, last = 0; first < n; first = last) {
        while (last < n && x[last] == x[first])
            last++;
        size_t begin;
        if (last == first + 1 && first > NEIGHBORS && last + NEIGHBORS < n &&
            find_usual_neighbors(x, first, &begin)) {
            const double *near = y + begin, own = y[first];
            residual[first] =
                -USUAL_SCALE / 4 *
                ((near[0] - own) + (near[1] - own) + (near[2] - own) + (near[3] - own));
            continue;
        }
        begin = first;
        size_t end = last;
        while (end - begin < wanted)
            take_nearest(x, n, x[first], &begin, &end);
        /* The same as the formula, with the row itself left in the mean. */
        double count = (double)(end - begin), offset = 0;
        for (size_t row = begin; row < end; row++)
            offset += y[row] - y[first];
        double scale = end - begin == NEIGHBORS + 1 ? USUAL_SCALE : sqrt(count / (count - 1));
        for (size_t row = first; row < last; row++)
            residual[row] = scale * (y[row] - y[first] - offset / count);
    }
}
