#include "spline/detail.h"

#include <math.h>

enum { MOST_RUNS = 100, RUN_ROWS = 32 };

/* Normal deviates that noise seldom reaches: as a sum, and as the greatest of the cells'. */
static const double PLAIN_CORRELATION = 3, PLAIN_SURPRISE = 4.5;

/* Among rows begin to end - 1 of other clusters; `row` itself if there is none. */
static size_t nearest_row(const nf_spline *spline, const double per_unit[NF_AXES], size_t row,
                          size_t begin, size_t end) {
    const nf_kd_tree *rows = &spline->data->rows.tree;
    const nf_groups *clusters = spline->data->clusters;
    size_t nearest = row;
    double least = INFINITY;
    for (size_t other = begin; other < end; other++) {
        double squared = 0;
        for (int axis = 0; axis < rows->axes; axis++)
            squared += pow((rows->x[axis][other] - rows->x[axis][row]) * per_unit[axis], 2);
        if (squared < least && (clusters ? clusters->of[other] != clusters->of[row] : other != row))
            least = squared, nearest = other;
    }
    return nearest;
}

/* Neighbours' residuals agree where the fit misses detail. Runs of the tree hold neighbours. */
static bool neighbors_agree(const nf_spline *spline) {
    size_t n = spline->data->rows.tree.n, runs = NF_MIN(MOST_RUNS, (n + RUN_ROWS - 1) / RUN_ROWS);
    double per_unit[NF_AXES], sum = 0, squares = 0;
    nf_spline_shape(spline, per_unit);
    for (int axis = 0; axis < NF_AXES; axis++)
        per_unit[axis] = 1 / per_unit[axis];
    for (size_t k = 0; k < runs; k++) {
        size_t begin = k * n / runs, end = NF_MIN(begin + RUN_ROWS, (k + 1) * n / runs);
        for (size_t row = begin; row < end; row++) {
            size_t other = nearest_row(spline, per_unit, row, begin, end);
            double product =
                other == row ? 0
                             : nf_spline_residual(spline, row) * nf_spline_residual(spline, other);
            sum += product, squares += product * product;
        }
    }
    /* Most pairs are counted from both ends. */
    return sum > PLAIN_CORRELATION * sqrt(1.6 * squares);
}

bool nf_hides_detail(const nf_spline *spline) {
    for (size_t i = 0; i < spline->centres.n; i++)
        if (spline->cells[i].scatter_df > 0 &&
            spline->cells[i].surprise > PLAIN_SURPRISE * PLAIN_SURPRISE)
            return true;
    return neighbors_agree(spline);
}
