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

/* Runs a statement with TERMS as a constant, so that its loops unroll. */
/* clang-format off */
#define TERMS_CASE(count, statement) case count: { enum { TERMS = (count) }; statement; } break;
#define WITH_TERMS(count, statement)                                                               \
    switch (count) {                                                                               \
        TERMS_CASE(1, statement) TERMS_CASE(2, statement) TERMS_CASE(3, statement)                 \
        TERMS_CASE(4, statement) TERMS_CASE(5, statement) TERMS_CASE(6, statement)                 \
        TERMS_CASE(7, statement) TERMS_CASE(8, statement)                                          \
    }
/* clang-format on */

NF_INLINE double *kernel_column(const nf_points *points) {
    return points->work;
}

NF_INLINE double *basis_column(const nf_points *points, int term) {
    return points->work + (size_t)(term + 1) * points->capacity;
}

/* From the distance to the nearer edge, so that the smallest weights are right too. */
NF_INLINE vec kernel_at(const nf_window *window, nf_kernel_shape shape, double inverse, vec base,
                        vec offset) {
    if (shape.inner == 0) {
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

/* The running search for the point that weighs most. */
typedef struct heaviest {
    vec score, index;
} heaviest;

NF_INLINE void weigh_in(heaviest *best, vec score, size_t first) {
    best->index = vec_select(score > best->score, vec_all((double)(int64_t)first), best->index);
    best->score = vec_max(score, best->score);
}

NF_INLINE size_t heaviest_point(heaviest best) {
    ivec is_best = best.score == vec_greatest(best.score);
    return (size_t)(int64_t)vec_least(
        vec_select(is_best, best.index + vec_lanes(), vec_all(INFINITY)));
}

NF_INLINE size_t weigh_points_as(const nf_points *points, nf_window window, nf_kernel_shape shape) {
    const double *base = points->base, *offset = points->offset, *mass = points->mass;
    double inverse = 1 / window.scale, *kernel = kernel_column(points),
           *ones = basis_column(points, 0);
    heaviest best = {vec_all(-1), vec_all(0)};
    for (size_t i = 0, count = points->count; i < count; i += NF_LANES) {
        vec weight = kernel_at(&window, shape, inverse, vec_load(base + i), vec_load(offset + i));
        vec_store(kernel + i, weight);
        vec_store(ones + i, vec_all(1));
        weigh_in(&best, vec_load(mass + i) * weight, i);
    }
    return heaviest_point(best);
}

/* Fills in K and q[0], and returns the first pivot. */
static size_t weigh_points(const nf_points *points, const nf_window *window) {
    if (window->kernel == NF_TRICUBE)
        return weigh_points_as(points, *window, (nf_kernel_shape){.inner = 3, .outer = 3});
    if (window->kernel == NF_EPANECHNIKOV)
        return weigh_points_as(points, *window, (nf_kernel_shape){.inner = 2, .outer = 1});
    return weigh_points_as(points, *window, NF_KERNEL_SHAPES[window->kernel]);
}

/* Fills in q[term + 1], and returns the next pivot if there is to be one. */
NF_INLINE size_t extend_basis(const nf_points *points, int term, size_t pivot, double inverse,
                              bool more) {
    const double *base = points->base, *offset = points->offset, *mass = points->mass;
    const double *kernel = kernel_column(points), *q = basis_column(points, term);
    double pivot_base = base[pivot], pivot_offset = offset[pivot],
           *next = basis_column(points, term + 1);
    heaviest best = {vec_all(-1), vec_all(0)};
    for (size_t i = 0, count = points->count; i < count; i += NF_LANES) {
        vec difference = (vec_load(base + i) - pivot_base) + (vec_load(offset + i) - pivot_offset);
        vec value = vec_load(q + i) * (difference * inverse);
        vec_store(next + i, value);
        if (more)
            weigh_in(&best, vec_load(mass + i) * vec_load(kernel + i) * (value * value), i);
    }
    return more ? heaviest_point(best) : 0;
}

NF_INLINE void sum_gram(const nf_points *points, int terms, nf_basis *basis) {
    const double *weight = points->values, *kernel = kernel_column(points),
                 *q = basis_column(points, 0);
    size_t capacity = points->capacity;
    vec sums[NF_MOST_TERMS][NF_MOST_TERMS];
    NF_UNROLL
    for (int j = 0; j < terms; j++) {
        NF_UNROLL
        for (int k = 0; k <= j; k++)
            sums[j][k] = vec_all(0);
    }
    for (size_t i = 0, count = points->count; i < count; i += NF_LANES) {
        vec weighted = vec_load(weight + i) * vec_load(kernel + i);
        NF_UNROLL
        for (int j = 0; j < terms; j++) {
            vec row = j ? weighted * vec_load(q + (size_t)j * capacity + i) : weighted;
            sums[j][0] += row;
            NF_UNROLL
            for (int k = 1; k <= j; k++)
                sums[j][k] += row * vec_load(q + (size_t)k * capacity + i);
        }
    }
    NF_UNROLL
    for (int j = 0; j < terms; j++) {
        NF_UNROLL
        for (int k = 0; k <= j; k++)
            basis->gram[j][k] = vec_sum(sums[j][k]);
    }
}

static void form_gram(const nf_plan *plan, nf_points *points, const nf_window *window,
                      nf_basis *basis) {
    pad_points(plan, points, NF_LANES);
    double inverse = 1 / window->scale;
    size_t pivot = weigh_points(points, window);
    for (int j = 0; j + 1 < basis->terms; j++) {
        basis->from_pivot[j] =
            ((window->at - points->base[pivot]) - points->offset[pivot]) * inverse;
        pivot = j + 2 < basis->terms ? extend_basis(points, j, pivot, inverse, true)
                                     : extend_basis(points, j, pivot, inverse, false);
    }
    WITH_TERMS(basis->terms, sum_gram(points, TERMS, basis));
}

NF_INLINE double influence_as(const nf_points *points, const nf_basis *basis, int terms,
                              size_t from, size_t count) {
    vec total = {0};
    for (size_t i = from; i < from + count; i += NF_LANES) {
        vec orthogonal[NF_MOST_TERMS], leverage = {0};
        NF_UNROLL
        for (int j = 0; j < terms; j++) {
            vec value = j ? vec_load(basis_column(points, j) + i) : vec_all(1);
            NF_UNROLL
            for (int k = 0; k < j; k++)
                value -= basis->gram[j][k] * orthogonal[k];
            orthogonal[j] = value;
            leverage += value * value * fabs(nf_inverse_norm(basis, j));
        }
        total +=
            leverage * vec_load(points->mass + i) * vec_abs(vec_load(kernel_column(points) + i));
    }
    return vec_sum(total);
}

/* The total leverage that these quadrature nodes would have as real rows. It is how much
 * the fit magnifies a relative error in their weights. */
static double influence(const nf_points *points, const nf_basis *basis, size_t from, size_t count) {
    double total = 0;
    WITH_TERMS(basis->terms, total = influence_as(points, basis, TERMS, from, count));
    return total;
}

NF_INLINE double sum_power(const double *unit_weights, const double *values, size_t count,
                           int power) {
    vec sum = {0};
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec weight = vec_load(unit_weights + i);
        if (power > 1)
            weight *= weight;
        sum += weight * vec_load(values + i);
    }
    return vec_sum(sum);
}

/* Fills in ℓ / w, and takes Σ ℓ² and the first response on the way. */
NF_INLINE void form_weights(const nf_plan *plan, nf_points *points, int terms, const double *given,
                            nf_direct_sums *sums) {
    const double *q = basis_column(points, 0), *kernel = kernel_column(points);
    const double *squared = channel_column(points, plan->square_channel);
    const double *response = channel_column(points, plan->job.rows.responses > 0);
    double *unit = nf_unit_weights(plan, points), coefficients[NF_MOST_TERMS];
    memcpy(coefficients, given, (size_t)terms * sizeof *given);
    vec squares = {0}, estimate = {0};
    for (size_t i = 0, count = points->count, capacity = points->capacity; i < count;
         i += NF_LANES) {
        vec value = vec_all(coefficients[0]);
        NF_UNROLL
        for (int j = 1; j < terms; j++)
            value += coefficients[j] * vec_load(q + (size_t)j * capacity + i);
        value *= vec_load(kernel + i);
        vec_store(unit + i, value);
        squares += value * value * vec_load(squared + i);
        estimate += value * vec_load(response + i);
    }
    sums->squares = vec_sum(squares);
    sums->response[0] = vec_sum(estimate);
}

static void sum_weights(const nf_plan *plan, nf_points *points, int terms,
                        const double *coefficients, nf_direct_sums *sums) {
    WITH_TERMS(terms, form_weights(plan, points, TERMS, coefficients, sums));
    size_t count = points->count;
    const double *unit = nf_unit_weights(plan, points);
    for (size_t r = 1; r < plan->job.rows.responses; r++)
        sums->response[r] = sum_power(unit, channel_column(points, r + 1), count, 1);
    for (size_t v = 0; v < NF_MOST_VARIANCES; v++)
        if (plan->variance_channel[v])
            sums->variance[v] =
                sum_power(unit, channel_column(points, plan->variance_channel[v]), count, 2);
}
