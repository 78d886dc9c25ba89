/* The routines of points.h for one instruction set. */
#include "base/vector.h"
#include "likelihood/points.h"

NF_INLINE vec kernel_at(const nf_link_points *points, size_t i) {
    return vec_load(points->working.work + i);
}

NF_INLINE vec basis_at(const nf_link_points *points, int term, size_t i) {
    return vec_load(points->working.work + (size_t)(term + 1) * points->working.capacity + i);
}

static void evaluate(nf_link_points *points, const nf_window *window, int terms,
                     const double *taylor) {
    const nf_points data = *points->data;
    size_t count = data.count;
    /* Weightless copies of the last point spare every loop its tail. */
    vec_store(data.base + count, vec_all(data.base[count - 1]));
    vec_store(data.offset + count, vec_all(data.offset[count - 1]));
    vec_store(data.mass + count, vec_all(0));
    vec_store(data.values + count, vec_all(0));
    vec_store(data.values + data.capacity + count, vec_all(0));
    double at = window->at, inverse = 1 / window->scale, *links = points->link;
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec u = ((vec_load(data.base + i) - at) + vec_load(data.offset + i)) * inverse;
        vec link = vec_all(taylor[terms - 1]);
        for (int j = terms - 2; j >= 0; j--)
            link = link * u + taylor[j];
        vec_store(links + i, link);
    }
}

/* A probability is taken from the nearer end of its range, where it keeps its precision. */
NF_INLINE vec score_at(const nf_link_points *points, size_t i, vec link, vec *variance, vec *skew) {
    const nf_points *data = points->data;
    vec total = vec_load(data->values + i), count = vec_load(data->values + data->capacity + i);
    if (points->family == NF_POISSON) {
        *variance = vec_exp(link);
        *skew = vec_all(1);
        return count - total * (*variance - points->prior);
    }
    double swell = 1 + 2 * points->prior;
    vec odds = vec_exp(-vec_abs(link)), likelier = 1 / (1 + odds), rarer = swell * odds * likelier;
    vec expected = total * (rarer - points->prior);
    *variance = rarer * likelier;
    *skew = vec_select(link > 0, 1 - 2 * likelier, 2 * likelier - 1);
    return vec_select(link > 0, (count - total) + expected, count - expected);
}

static void weigh(nf_link_points *shared) {
    const nf_points data = *shared->data;
    nf_link_points points = *shared;
    const nf_points *working = &points.working;
    for (size_t i = 0; i < data.count; i += NF_LANES) {
        vec variance, skew,
            score = score_at(&points, i, vec_load(points.link + i), &variance, &skew);
        vec_store(points.skew + i, skew);
        vec_store(points.variance + i, variance);
        vec_store(working->mass + i, variance * vec_load(data.mass + i));
        vec_store(working->values + i, variance * vec_load(data.values + i));
        vec_store(working->values + working->capacity + i, score);
    }
}

/* Quadrature nodes sum a function as well as a polynomial through their places follows it, which
 * its last two Chebyshev coefficients show. The variance is at least as rough as the mean. */
static nf_link_spread measure(const nf_link_points *points, const nf_tree *tree,
                              const nf_basis *basis, nf_piece piece) {
    size_t m = tree->quadrature_nodes, from = piece.point;
    const double *last = tree->from_moments + (m - 1) * m, *second_last = last - m;
    double error = 0;
    vec least = vec_load(points->link + from), greatest = least;
    for (size_t k = NF_LANES; k < m; k += NF_LANES) {
        least = vec_min(least, vec_load(points->link + from + k));
        greatest = vec_max(greatest, vec_load(points->link + from + k));
    }
    double unit = fabs(nf_inverse_norm(basis, 0)) * points->data->mass[from] * (double)m;
    for (int j = 0; j < basis->terms; j++) {
        vec odd = {0}, even = {0};
        for (size_t k = 0; k < m; k += NF_LANES) {
            vec value = kernel_at(points, from + k) * vec_load(points->variance + from + k) *
                        basis_at(points, j, from + k);
            odd += value * vec_load(last + k);
            even += value * vec_load(second_last + k);
        }
        error += (fabs(vec_sum(odd)) + fabs(vec_sum(even))) * unit *
                 sqrt(fabs(nf_inverse_norm(basis, j) / nf_inverse_norm(basis, 0)));
    }
    return (nf_link_spread){vec_least(least), vec_greatest(greatest), error};
}

static void project(const nf_link_points *points, const double *values, int terms, double *sums) {
    for (int j = 0; j < terms; j++) {
        vec sum = {0};
        for (size_t i = 0; i < points->working.count; i += NF_LANES)
            sum += kernel_at(points, i) * vec_load(values + i) * basis_at(points, j, i);
        sums[j] = vec_sum(sum);
    }
}

static double lay_step(nf_link_points *shared, int terms, const double *coefficients) {
    const nf_link_points points = *shared;
    vec greatest = {0};
    for (size_t i = 0; i < points.working.count; i += NF_LANES) {
        vec step = vec_all(coefficients[0]);
        for (int j = 1; j < terms; j++)
            step += coefficients[j] * basis_at(&points, j, i);
        vec_store(points.step + i, step);
        greatest = vec_max(greatest, vec_abs(step));
    }
    return vec_greatest(greatest);
}

static double slope_after(const nf_link_points *points, double share) {
    vec slope = {0};
    for (size_t i = 0; i < points->working.count; i += NF_LANES) {
        vec step = vec_load(points->step + i), variance, skew;
        slope += kernel_at(points, i) * step *
                 score_at(points, i, vec_load(points->link + i) + share * step, &variance, &skew);
    }
    return vec_sum(slope);
}

static void advance(nf_link_points *points, double share) {
    double *link = points->link;
    const double *step = points->step;
    for (size_t i = 0, count = points->working.count; i < count; i += NF_LANES)
        vec_store(link + i, vec_load(link + i) + share * vec_load(step + i));
}

static void bend(nf_link_points *shared) {
    const nf_link_points points = *shared;
    double *information = points.working.values, *score = information + points.working.capacity;
    for (size_t i = 0; i < points.working.count; i += NF_LANES) {
        vec step = vec_load(points.step + i);
        vec_store(score + i,
                  -0.5 * vec_load(information + i) * vec_load(points.skew + i) * step * step);
    }
}

const nf_link_routines NF_PER_SET(nf_link_routines) = {evaluate, weigh,       measure, project,
                                                       lay_step, slope_after, advance, bend};
