#include "smoother/curvature.h"

#include <math.h>

#include "base/sort.h"
#include "linalg/orthogonal.h"
#include "linalg/products.h"

/* The mean size of a straight line that runs between these two values. */
static double mean_size(double from, double to) {
    if ((from < 0) == (to < 0))
        return fabs(from + to) / 2;
    double share = from / (from - to);
    return (share * fabs(from) + (1 - share) * fabs(to)) / 2;
}

/* By Taylor's theorem a side adds ∫ m″(s) G(s) ds to the bias, where G(s) is Σ ℓ |x - s| over the
 * rows beyond s. This is ∫ |G|, walking from the outermost row in to the target. */
static double side_bias(const double *x, const double *weights, size_t count, ptrdiff_t inward,
                        double target) {
    double slope = 0, height = 0, area = 0;
    for (ptrdiff_t i = 0; count-- > 0; i += inward) {
        double gap = fabs((count ? x[i + inward] : target) - x[i]), before = height;
        slope += weights[i];
        height += slope * gap;
        area += gap * mean_size(before, height);
    }
    return area;
}

double nf_worst_bias(const double *x, const double *weights, size_t count, double target) {
    size_t left = nf_count_below(x, count, target), right = count - left;
    return side_bias(x, weights, left, 1, target) +
           (right ? side_bias(x + count - 1, weights + count - 1, right, -1, target) : 0);
}

/* Of a quartic on [-1, 1]. */
static double greatest_second_derivative(const double *power) {
    double level = 2 * power[2], slope = 6 * power[3], bend = 12 * power[4];
    double at_ends = fabs(level + bend) + fabs(slope);
    if (fabs(slope) >= 2 * fabs(bend))
        return at_ends;
    return fmax(at_ends, fabs(level - slope * (slope / bend) / 4));
}

nf_code nf_fit_quartic(nf_run *run, const nf_rows *rows, nf_quartic *quartic) {
    size_t n = rows->n;
    double half = rows->x[n - 1] / 2 - rows->x[0] / 2, middle = rows->x[0] + half;
    int degree = nf_distinct_x(rows->x, n, half, NF_RULE_DEGREE + 1) - 1;
    *quartic = (nf_quartic){NAN, NAN};
    if (degree < 2)
        return NF_OK;
    const nf_block *mark = nf_mark(run);
    double *node, power[NF_RULE_DEGREE + 1] = {0};
    NF_NEW(run, node, (size_t)(degree + 4) * n);
    double *weight = node + n, *values = weight + n;
    for (size_t i = 0; i < n; i++) {
        node[i] = (rows->x[i] - middle) / half;
        weight[i] = rows->w ? rows->w[i] : 1;
        values[i] = rows->y[i] - rows->y[0];
    }
    nf_orthogonal basis;
    while (degree >= 2 && !nf_orthogonalize(node, weight, n, degree, values + n, &basis))
        degree--;
    if (degree >= 2) {
        nf_orthogonal_remove(&basis, values, power);
        *quartic = (nf_quartic){greatest_second_derivative(power) / half / half,
                                nf_sum_products(weight, values, values, n)};
    }
    nf_release(run, mark);
    return NF_OK;
}
