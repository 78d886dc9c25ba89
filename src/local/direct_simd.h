/* The sums of the direct fit, over the points of one window.
 *
 * The basis is Newton's, with each pivot at the point that weighs most so far.
 * That is Gaussian elimination with pivoting on the weighted Vandermonde matrix
 * (Peters and Wilkinson 1970): every basis value is a product of differences, so
 * it keeps its relative precision, and the normal equations are well conditioned
 * however clustered the rows or uneven the weights.
 *
 * The work columns hold K, then q[0] to q[degree], then ℓ / w. */
#include "base/vector.h"
#include "local/plan.h"

NF_INLINE double *kernel_column(const nf_points *points) {
    return points->work;
}

NF_INLINE double *basis_column(const nf_points *points, int term) {
    return points->work + (size_t)(term + 1) * points->capacity;
}

/* From the distance to the nearer edge, so that the smallest weights are right too. */
NF_INLINE vec kernel_at(const nf_window *window, nf_kernel_shape shape, double inverse, vec base,
                        vec offset) {
    if (window->kernel == NF_GAUSSIAN) {
        vec u = ((base - window->at) + offset) * inverse;
        return vec_exp(-0.5 * u * u);
    }
    vec d = inverse * vec_min(((base - window->left[0]) - window->left[1]) + offset,
                              ((window->right[0] - base) + window->right[1]) - offset);
    return vec_small_power(shape.inner == 1   ? d
                           : shape.inner == 2 ? d * (2 - d)
                                              : d * (3 + d * (d - 3)),
                           shape.outer);
}

static size_t heaviest_point(const nf_points *points, const double *q) {
    const double *kernel = kernel_column(points);
    vec best = vec_all(-1), best_index = {0}, index = vec_lanes();
    for (size_t i = 0; i < points->count; i += NF_LANES, index += NF_LANES) {
        vec value = vec_load(q + i);
        vec score = vec_load(points->mass + i) * vec_load(kernel + i) * value * value;
        best_index = vec_select(score > best, index, best_index);
        best = vec_max(score, best);
    }
    return (size_t)vec_least(vec_select(best == vec_greatest(best), best_index, index));
}

static void form_gram(const nf_plan *plan, nf_points *points, const nf_window *window,
                      nf_basis *basis) {
    pad_points(plan, points, NF_LANES);
    const nf_window local = *window;
    const nf_kernel_shape shape = NF_KERNEL_SHAPES[window->kernel];
    const double *base = points->base, *offset = points->offset, *weight = points->values;
    double inverse = 1 / window->scale, *kernel = kernel_column(points),
           *ones = basis_column(points, 0);
    size_t count = points->count;
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec_store(kernel + i,
                  kernel_at(&local, shape, inverse, vec_load(base + i), vec_load(offset + i)));
        vec_store(ones + i, vec_all(1));
    }
    for (int j = 0; j + 1 < basis->terms; j++) {
        const double *q = basis_column(points, j);
        double *next = basis_column(points, j + 1);
        size_t pivot = heaviest_point(points, q);
        double pivot_base = base[pivot], pivot_offset = offset[pivot];
        basis->from_pivot[j] = ((window->at - pivot_base) - pivot_offset) * inverse;
        for (size_t i = 0; i < count; i += NF_LANES) {
            vec difference =
                (vec_load(base + i) - pivot_base) + (vec_load(offset + i) - pivot_offset);
            vec_store(next + i, vec_load(q + i) * (difference * inverse));
        }
    }
    for (int j = 0; j < basis->terms; j++) {
        for (int k = 0; k <= j; k++) {
            const double *row = basis_column(points, j), *column = basis_column(points, k);
            vec sum = {0};
            for (size_t i = 0; i < count; i += NF_LANES)
                sum += vec_load(weight + i) * vec_load(kernel + i) *
                       (vec_load(row + i) * vec_load(column + i));
            basis->lower[j][k] = vec_sum(sum);
        }
    }
}

/* The total leverage that these stand-ins would have as real rows. It is how much
 * the fit magnifies a relative error in their weights. */
static double influence(const nf_points *points, const nf_basis *basis, size_t from, size_t count) {
    vec total = {0};
    for (size_t i = from; i < from + count; i += NF_LANES) {
        vec orthogonal[NF_MOST_TERMS], leverage = {0};
        for (int j = 0; j < basis->terms; j++) {
            vec value = vec_load(basis_column(points, j) + i);
            for (int k = 0; k < j; k++)
                value -= basis->lower[j][k] * orthogonal[k];
            orthogonal[j] = value;
            leverage += value * value * fabs(basis->inverse_diagonal[j]);
        }
        total +=
            leverage * vec_load(points->mass + i) * vec_abs(vec_load(kernel_column(points) + i));
    }
    return vec_sum(total);
}

NF_INLINE double sum_power(const double *unit_weights, const double *values, size_t count,
                           int power) {
    vec sum = {0};
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec weight = vec_load(unit_weights + i);
        if (power > 1)
            weight *= weight;
        if (power > 2)
            weight *= weight;
        sum += weight * vec_load(values + i);
    }
    return vec_sum(sum);
}

static void sum_weights(const nf_plan *plan, nf_points *points, int terms,
                        const double *coefficients, nf_direct_sums *sums) {
    size_t count = points->count;
    double *unit = nf_unit_weights(plan, points);
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec value = vec_all(coefficients[0]);
        for (int j = 1; j < terms; j++)
            value += coefficients[j] * vec_load(basis_column(points, j) + i);
        vec_store(unit + i, value * vec_load(kernel_column(points) + i));
    }
    for (size_t r = 0; r < plan->job.rows.responses; r++)
        sums->response[r] = sum_power(unit, channel_column(points, r + 1), count, 1);
    for (size_t v = 0; v < NF_MOST_VARIANCES; v++)
        if (plan->variance_channel[v])
            sums->variance[v] =
                sum_power(unit, channel_column(points, plan->variance_channel[v]), count, 2);
    sums->squares = sum_power(unit, channel_column(points, plan->square_channel), count, 2);
    if (plan->wants_fourth_power)
        sums->fourth_powers =
            sum_power(unit, channel_column(points, plan->fourth_channel), count, 4);
}
