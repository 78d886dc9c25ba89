/* If a curve never falls, neither do its means under successive runs of hats, however it bends or
 * jumps. So neighbouring runs of several lengths are compared, and the worst fall is judged as if
 * the curve were flat. */
#include "shape/tests.h"

#include "base/distributions.h"
#include "linalg/products.h"

/* The shortest run has at least this share of the knots. */
enum { FINEST = 16 };

typedef struct comparisons {
    nf_matrix each;  /* a row of weights on the heights for each, with a variance of 1 */
    nf_matrix image; /* those times the covariance */
    double *z;       /* each one's rise, as a normal deviate */
} comparisons;

/* The mean under `length` hats from `middle` on, less that under those before it. */
static void compare(const nf_partial *model, const nf_hat_covariance *covariance, size_t middle,
                    size_t length, comparisons *self) {
    size_t knots = model->hats.knots;
    nf_matrix gram = model->regression.plain_gram;
    double *own = nf_matrix_row(self->each, self->each.size),
           *image = nf_matrix_row(self->image, self->each.size);
    double weight[2] = {0}, total = 0;
    size_t begin = middle - NF_MIN(middle, length), end = NF_MIN(knots, middle + length);
    for (size_t j = 0; j < knots; j++)
        for (size_t k = j - (j > 0); k < NF_MIN(knots, j + 2); k++) {
            total += nf_matrix_row(gram, j)[k];
            weight[j >= middle] += j >= begin && j < end ? nf_matrix_row(gram, j)[k] : 0;
        }
    memset(own, 0, knots * sizeof *own);
    for (size_t j = begin; j < end; j++)
        nf_add_multiple(own, j >= middle ? 1 / weight[1] : -1 / weight[0], nf_matrix_row(gram, j),
                        knots);
    for (size_t j = 0; j < knots; j++)
        image[j] = nf_dot(nf_matrix_row(covariance->other, j), own, knots);
    double se = sqrt(nf_dot(own, image, knots));
    if (!(se > 0))
        return;
    double t = nf_dot(own, model->coefficient, knots) / sqrt(nf_greater_variance(covariance, own));
    for (size_t j = 0; j < knots; j++)
        own[j] /= se, image[j] /= se;
    double rows = model->information * fmin(weight[0], weight[1]) / total;
    double tail = fmax(nf_t_tail(fabs(t), fmax(1, fmin(covariance->df, rows))), DBL_MIN);
    self->z[self->each.size++] = copysign(nf_normal_quantile(tail), t);
}

/* The angles between the comparisons along their shortest spanning tree, by Prim's method. */
static nf_code find_angles(nf_run *run, const comparisons *self, double **angle) {
    size_t count = self->each.size;
    bool *joined;
    NF_NEW(run, joined, count);
    NF_NEW(run, *angle, count);
    double *nearest = *angle; /* a correlation, until the end */
    for (size_t i = 0; i < count; i++)
        joined[i] = false, nearest[i] = -1;
    for (size_t next = 0; next < count;) {
        size_t last = next;
        joined[last] = true, next = count;
        for (size_t i = 0; i < count; i++) {
            if (joined[i])
                continue;
            nearest[i] =
                fmax(nearest[i], nf_dot(nf_matrix_row(self->each, i),
                                        nf_matrix_row(self->image, last), self->each.stride));
            next = next == count || nearest[i] > nearest[next] ? i : next;
        }
    }
    for (size_t i = 0; i < count; i++)
        nearest[i] = acos(fmin(1, nearest[i]));
    return NF_OK;
}

/* A bound on the chance that any of the deviates passes z (Hunter 1976; Efron 1997). */
static double tail_of_greatest(double z, const double *angle, size_t count) {
    double one = nf_normal_tail(z), tail = one;
    for (size_t i = 1; i < count; i++)
        tail += fmin(one, exp(-z * z / 2) * angle[i] / (2 * M_PI));
    return z > 0 ? fmin(1, tail) : 1;
}

nf_code nf_test_monotone(nf_run *run, const nf_partial *model, const nf_hat_covariance *covariance,
                         double *p_increasing, double *p_decreasing) {
    nf_block *mark = nf_mark(run);
    size_t knots = model->hats.knots, most = 4 * knots;
    comparisons self;
    NF_TRY(nf_new_matrix(run, most, knots, &self.each));
    NF_TRY(nf_new_matrix(run, most, knots, &self.image));
    NF_NEW(run, self.z, most);
    self.each.size = 0;
    for (size_t length = NF_MAX(1, knots / FINEST); length < knots; length *= 2)
        for (size_t step = NF_MAX(1, length / 2), middle = step; middle < knots; middle += step)
            compare(model, covariance, middle, length, &self);
    double *angle, fall = -INFINITY, rise = -INFINITY;
    NF_TRY(find_angles(run, &self, &angle));
    for (size_t i = 0; i < self.each.size; i++)
        fall = fmax(fall, -self.z[i]), rise = fmax(rise, self.z[i]);
    *p_increasing = self.each.size ? tail_of_greatest(fall, angle, self.each.size) : NAN;
    *p_decreasing = self.each.size ? tail_of_greatest(rise, angle, self.each.size) : NAN;
    nf_release(run, mark);
    return NF_OK;
}
