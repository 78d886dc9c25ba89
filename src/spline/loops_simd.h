/* Built for each instruction set (base/vector.h). */
#ifndef NF_SPLINE_LOOPS_SIMD_H
#define NF_SPLINE_LOOPS_SIMD_H

#include "base/vector.h"
#include "spline/loops.h"

/* The distances of point i from those from j on, and its offsets from them. */
NF_INLINE vec distances(const nf_spline_points *points, size_t i, size_t j, vec *offset) {
    vec squared = {0};
    NF_UNROLL
    for (int axis = 0; axis < NF_AXES; axis++) {
        offset[axis] =
            axis < points->axes ? points->z[axis][i] - vec_load(points->z[axis] + j) : (vec){0};
        squared += offset[axis] * offset[axis];
    }
    return vec_sqrt(squared);
}

static void covariances(const nf_spline_points *points, const double *s, nf_matrix matrix) {
    for (size_t i = 0; i < matrix.size; i++)
        for (size_t j = 0; j < matrix.size; j += NF_LANES) {
            vec offset[NF_AXES], r = distances(points, i, j, offset);
            vec_store(nf_matrix_row(matrix, i) + j, r * r * r * (s[i] * vec_load(s + j)));
        }
}

static void add_products(nf_matrix matrix, double factor, double *const *a, double *const *b,
                         int count) {
    for (size_t i = 0; i < matrix.size; i++) {
        double *row = nf_matrix_row(matrix, i);
        for (int k = 0; k < count; k++) {
            const double scale = factor * a[k][i], *from = b[k];
            for (size_t j = 0; j < matrix.size; j += NF_LANES)
                vec_store(row + j, vec_load(row + j) + scale * vec_load(from + j));
        }
    }
}

static void multiply(nf_matrix matrix, const double *column, double *product) {
    for (size_t i = 0; i < matrix.size; i++) {
        vec sum = {0};
        for (size_t j = 0; j < matrix.size; j += NF_LANES)
            sum += vec_load(nf_matrix_row(matrix, i) + j) * vec_load(column + j);
        product[i] = vec_sum(sum);
    }
}

/* The symmetric sweep (Goodnight 1979) on the lower triangle, which ends as minus the inverse. */
static void invert(nf_matrix matrix, double *scratch) {
    size_t size = matrix.size;
    for (size_t k = 0; k < size; k++) {
        double *own = nf_matrix_row(matrix, k), reciprocal = 1 / own[k];
        for (size_t i = 0; i < size; i++)
            scratch[i] = i < k ? own[i] : nf_matrix_row(matrix, i)[k];
        for (size_t i = 0; i < size; i++) {
            double *row = nf_matrix_row(matrix, i), share = scratch[i] * reciprocal;
            for (size_t j = 0; j <= i; j += NF_LANES)
                vec_store(row + j, vec_load(row + j) - share * vec_load(scratch + j));
            if (i > k)
                row[k] = share;
        }
        for (size_t j = 0; j < k; j++)
            own[j] = scratch[j] * reciprocal;
        own[k] = -reciprocal;
    }
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++)
            nf_matrix_row(matrix, j)[i] = nf_matrix_row(matrix, i)[j] *= -1;
}

static void differentiate(const nf_spline_points *points, size_t i, const double *alpha,
                          const double *s, const double *p, nf_spline_sums *sums) {
    vec slope[NF_AXES] = {0}, change[NF_AXES] = {0}, trace[NF_AXES] = {0};
    for (size_t j = 0; j < points->count; j += NF_LANES) {
        vec offset[NF_AXES], r = distances(points, i, j, offset);
        vec by_alpha = r * vec_load(alpha + j), by_p = r * vec_load(s + j) * vec_load(p + j);
        NF_UNROLL
        for (int axis = 0; axis < NF_AXES; axis++) {
            slope[axis] += by_alpha * offset[axis];
            change[axis] += by_alpha * (offset[axis] * offset[axis]);
            trace[axis] += by_p * (offset[axis] * offset[axis]);
        }
    }
    NF_UNROLL
    for (int axis = 0; axis < NF_AXES; axis++) {
        sums->slope[axis] = 3 * vec_sum(slope[axis]);
        sums->change[axis] = 1.5 * vec_sum(change[axis]);
        sums->trace[axis] = 1.5 * vec_sum(trace[axis]);
    }
}

static double quadratic_form(const nf_spline_points *points, const double *weights) {
    vec sum = {0};
    for (size_t j = 0; j < points->count; j += NF_LANES) {
        vec within = {0}, after = {0};
        for (size_t i = j; i < points->count; i++) {
            vec offset[NF_AXES], r = distances(points, i, j, offset);
            if (i < j + NF_LANES)
                within += r * r * r * weights[i];
            else
                after += r * r * r * weights[i];
        }
        sum += (within + 2 * after) * vec_load(weights + j);
    }
    return vec_sum(sum);
}

const nf_spline_loops NF_PER_SET(nf_spline_loops) = {covariances, add_products,  multiply,
                                                     invert,      differentiate, quadratic_form};

#endif
