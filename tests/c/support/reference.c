#include "support/reference.h"
#include "support/sorting.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef long double real;

enum { TERMS = NF_MAX_DEGREE + 1 };

typedef struct row {
    real x, y, v, u, weight, prediction_weight;
    real basis[TERMS];
} row;

static real kth_distance(const reference_problem *problem, double at) {
    real *distance = calloc(problem->n, sizeof *distance);
    for (size_t i = 0; i < problem->n; i++)
        distance[i] = fabsl((real)problem->x[i] - at);
    sort_long_doubles(distance, problem->n);
    real kth = distance[problem->neighbors - 1];
    free(distance);
    return kth;
}

/* Which rows are in is decided on distances rounded to doubles. */
static real kernel(nf_kernel kind, double x, double at, real h) {
    double rounded = fabs(x - at), edge = (double)h;
    if (kind == NF_UNIFORM)
        return rounded <=
               edge + fmin(4 * DBL_EPSILON * (fabs(at) + edge) + 1e-11 * edge, 1e-3 * edge);
    real distance = fabsl((real)x - at), u = distance / h, inside = (h - distance) / h;
    if (kind == NF_GAUSSIAN)
        return rounded < 9 * edge ? expl(-u * u / 2) : 0;
    if (rounded >= edge)
        return 0;
    if (kind == NF_TRIANGULAR)
        return inside;
    real base = inside * (kind == NF_TRICUBE ? 1 + u + u * u : 1 + u);
    return kind == NF_EPANECHNIKOV ? base : kind == NF_BIWEIGHT ? base * base : base * base * base;
}

static size_t weigh_rows(const reference_problem *problem, double at, real h, bool alike,
                         row *rows) {
    size_t count = 0;
    for (size_t i = 0; i < problem->n; i++) {
        double x = problem->x[i];
        real weight = alike ? fabs(x - at) == (double)h : kernel(problem->kernel, x, at, h);
        if (weight > 0)
            rows[count++] = (row){.x = x,
                                  .y = problem->y[i],
                                  .v = problem->v ? problem->v[i] : 1,
                                  .u = h > 0 ? ((real)x - at) / h : 0,
                                  .weight = weight * (problem->w ? problem->w[i] : 1)};
    }
    return count;
}

static int distinct_x(const row *rows, size_t count, real h, int enough) {
    int distinct = 0;
    for (real last = -INFINITY; distinct < enough; distinct++) {
        real next = INFINITY;
        for (size_t i = 0; i < count; i++)
            if (rows[i].x - last > 1e-7L * h && rows[i].x < next)
                next = rows[i].x;
        if (next == INFINITY)
            break;
        last = next;
    }
    return distinct;
}

static real inner_product(const row *rows, size_t count, int j, int k) {
    real sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += rows[i].weight * rows[i].basis[j] * rows[i].basis[k];
    return sum;
}

/* Orthonormal polynomials in u by Gram-Schmidt, repeated because weights differ by up
 * to 1e48. coefficients[j][k] multiplies u^k in polynomial j. */
static void orthonormalise(row *rows, size_t count, int terms, real coefficients[TERMS][TERMS]) {
    for (int j = 0; j < terms; j++) {
        for (size_t i = 0; i < count; i++)
            rows[i].basis[j] = j ? rows[i].u * rows[i].basis[j - 1] : 1;
        for (int k = 0; k < TERMS; k++)
            coefficients[j][k] = j && k ? coefficients[j - 1][k - 1] : j == k;
        for (int step = 0; step < 4 * j; step++) {
            real overlap = inner_product(rows, count, j, step % j);
            for (size_t i = 0; i < count; i++)
                rows[i].basis[j] -= overlap * rows[i].basis[step % j];
            for (int k = 0; k < TERMS; k++)
                coefficients[j][k] -= overlap * coefficients[step % j][k];
        }
        real norm = sqrtl(inner_product(rows, count, j, j));
        for (size_t i = 0; i < count; i++)
            rows[i].basis[j] /= norm;
        for (int k = 0; k < TERMS; k++)
            coefficients[j][k] /= norm;
    }
}

/* The first diagonal entry of the inverse Hilbert matrix over entry `deriv`, in the
 * kernel's own width. */
static real instability_scale(nf_kernel kind, int terms, int deriv) {
    static const real VARIANCES[] = {1.0L / 5,    1.0L / 7, 1.0L / 9, 1.0L / 6,
                                     35.0L / 243, 1.0L / 3, 1};
    real entry = tgammal(terms + deriv + 1) / tgammal(terms - deriv) / powl(tgammal(deriv + 1), 2);
    return terms * terms * (2 * deriv + 1) / (entry * entry) * powl(3 * VARIANCES[kind], deriv);
}

static void summarise(const row *rows, size_t count, int deriv, real h, reference_fit *fit) {
    real sum = 0, size = 0, variance = 0, squares = 0, greatest_v = 0, least = INFINITY,
         greatest = -INFINITY;
    real unit = deriv ? tgammal(deriv + 1) / powl(h, deriv) : 1;
    for (size_t i = 0; i < count; i++) {
        real weight = rows[i].prediction_weight * unit;
        sum += weight * (rows[i].y - rows[0].y);
        size += fabsl(weight);
        variance += weight * weight * rows[i].v;
        squares += weight * weight;
        greatest_v = fmaxl(greatest_v, rows[i].v);
        least = fminl(least, rows[i].y);
        greatest = fmaxl(greatest, rows[i].y);
    }
    fit->estimate = (double)(deriv ? sum : rows[0].y + sum);
    fit->variance = (double)variance;
    fit->variance_promise = (double)(1e-8L * variance + 1e-13L * greatest_v * squares);
    fit->promise =
        (double)(size * (1e-9L * (greatest - least) + 4 * DBL_EPSILON * fmaxl(-least, greatest)));
}

static void fit_rows(const reference_problem *problem, row *rows, size_t count, real h,
                     reference_fit *fit) {
    real coefficients[TERMS][TERMS];
    int terms = distinct_x(rows, count, h, problem->degree + 1);
    orthonormalise(rows, count, terms, coefficients);
    for (; terms > problem->deriv; terms--) {
        real instability = 0;
        for (size_t i = 0; i < count; i++) {
            real weight = 0;
            for (int j = 0; j < terms; j++)
                weight += rows[i].weight * rows[i].basis[j] * coefficients[j][problem->deriv];
            rows[i].prediction_weight = weight;
            instability += weight * weight;
        }
        instability *= instability_scale(problem->kernel, terms, problem->deriv);
        if (instability <= 1e8 || fit->status == NF_EXTRAPOLATED) {
            fit->status |= instability > 10 ? NF_UNSTABLE : 0;
            summarise(rows, count, problem->deriv, h, fit);
            break;
        }
    }
    fit->status |= terms <= problem->degree ? NF_REDUCED : 0;
}

reference_fit fit_by_definition(const reference_problem *problem, double at, double bandwidth) {
    real h = problem->neighbors ? kth_distance(problem, at) : bandwidth;
    row *rows = malloc(problem->n * sizeof *rows);
    bool any_below = false, any_above = false, any_nearer = false;
    for (size_t i = 0; i < problem->n; i++) {
        any_nearer |= fabs(problem->x[i] - at) < (double)h;
        any_below |= problem->x[i] <= at;
        any_above |= problem->x[i] >= at;
    }
    bool alike = problem->neighbors && !any_nearer && problem->kernel != NF_UNIFORM;
    size_t count = weigh_rows(problem, at, h, alike, rows);
    reference_fit fit = {.estimate = NAN,
                         .variance = NAN,
                         .bandwidth = (double)h,
                         .count = (int32_t)count,
                         .status = any_below && any_above ? 0 : NF_EXTRAPOLATED};
    if (count)
        fit_rows(problem, rows, count, h, &fit);
    else
        fit.status |= NF_EMPTY;
    free(rows);
    return fit;
}
