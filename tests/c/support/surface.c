#include "support/surface.h"
#include "support/sorting.h"

#include <float.h>
#include <stdlib.h>

enum { MOST_TERMS = 35 };

typedef long double real;

double true_surface(const double *x, size_t stride, size_t predictors) {
    double value = sin(3 * x[0]) * cos(2 * x[stride]);
    for (size_t axis = 2; axis < predictors; axis++)
        value += x[axis * stride] / (1 + x[axis * stride] * x[axis * stride]);
    return value;
}

static double random_coordinate(nf_random *random, layout kind, double shared) {
    switch (kind) {
    case BELL:
        return 0.4 * nf_random_normal(random);
    case SLANTED:
        return shared + 1e-3 * nf_random_normal(random);
    case CLUSTERED:
        return floor(3 * nf_random_uniform(random)) + 1e-3 * nf_random_normal(random);
    case LATTICE:
        return floor(8 * nf_random_uniform(random)) / 8;
    case HEAVY_TAILED:
        return tan(M_PI * (nf_random_uniform(random) - 0.5));
    default:
        return nf_random_uniform(random);
    }
}

surface random_surface(nf_random *random, size_t rows, size_t predictors, layout kind,
                       double noise) {
    double *x = calloc(rows * (predictors + 2), sizeof *x);
    double *y = x + rows * predictors, *w = y + rows;
    for (size_t i = 0; i < rows; i++) {
        double shared = nf_random_uniform(random);
        for (size_t axis = 0; axis < predictors; axis++)
            x[axis * rows + i] = random_coordinate(random, kind, shared);
        y[i] = true_surface(x + i, rows, predictors) + noise * nf_random_normal(random);
        w[i] = exp(nf_random_normal(random));
    }
    return (surface){{.rows = rows, .x = x, .y = y, .predictors = predictors}, x, y, w};
}

void free_surface(surface *made) {
    free(made->x);
}

static real trimmed_deviation(const double *x, size_t n, real *sorted) {
    for (size_t i = 0; i < n; i++)
        sorted[i] = x[i];
    sort_long_doubles(sorted, n);
    size_t cut = (size_t)ceil(0.1 * (double)n);
    real mean = 0, squares = 0;
    for (size_t i = cut; i < n - cut; i++)
        mean += (sorted[i] - sorted[cut]) / (real)(n - 2 * cut);
    for (size_t i = cut; i < n - cut; i++)
        squares += (sorted[i] - sorted[cut] - mean) * (sorted[i] - sorted[cut] - mean);
    return sqrtl(squares / (real)(n - 2 * cut - 1));
}

static real distance(const nf_data *data, size_t row, const double *at, size_t stride,
                     const real *unit, real *u) {
    real sum = 0;
    for (size_t axis = 0; axis < data->predictors; axis++) {
        u[axis] = ((real)data->x[axis * data->rows + row] - at[axis * stride]) / unit[axis];
        sum += u[axis] * u[axis];
    }
    return sqrtl(sum);
}

static void find_bandwidths(const nf_data *data, const nf_options *options, const double *at,
                            size_t stride, real *bandwidth, real *scratch) {
    for (size_t axis = 0; axis < data->predictors; axis++)
        bandwidth[axis] = options->bandwidths.count ? options->bandwidths.values[axis]
                          : options->scale == 0
                              ? 1
                              : trimmed_deviation(data->x + axis * data->rows, data->rows, scratch);
    if (options->bandwidths.count)
        return;
    real u[NF_MAX_PREDICTORS];
    for (size_t i = 0; i < data->rows; i++)
        scratch[i] = distance(data, i, at, stride, bandwidth, u);
    sort_long_doubles(scratch, data->rows);
    for (size_t axis = 0; axis < data->predictors; axis++)
        bandwidth[axis] *= scratch[options->neighbors - 1];
}

static real kernel(int name, real u) {
    const real on_the_edge = 1e-15L;
    if (name == NF_GAUSSIAN)
        return u < 9 ? expl(-u * u / 2) : 0;
    if (name == NF_UNIFORM || u > 1 - on_the_edge)
        return name == NF_UNIFORM && u <= 1 + on_the_edge;
    real square = 1 - u * u, cube = 1 - u * u * u;
    const real values[] = {square, square * square, square * square * square, 1 - u,
                           cube * cube * cube};
    return values[name];
}

static size_t list_monomials(const real *u, size_t axes, int degree, real *terms) {
    size_t count = 0;
    terms[count++] = 1;
    for (size_t a = 0; degree > 0 && a < axes; a++) {
        terms[1 + a] = u[a];
        count++;
    }
    for (size_t a = 0; degree > 1 && a < axes; a++) {
        for (size_t b = a; b < axes; b++) {
            terms[count++] = u[a] * u[b];
            for (size_t c = b; degree > 2 && c < axes; c++)
                terms[count++] = u[a] * u[b] * u[c];
        }
    }
    return count;
}

/* Gram-Schmidt, twice over, on rows of √w × monomials. The rows past n start as the identity and
 * are only carried along, so they end as the inverse of the triangular factor. */
static void orthonormalise(real (*design)[MOST_TERMS], size_t n, size_t terms) {
    for (size_t j = 0; j < terms; j++) {
        design[n + j][j] = 1;
        for (size_t step = 0; step < 2 * j; step++) {
            real overlap = 0;
            for (size_t i = 0; i < n; i++)
                overlap += design[i][j] * design[i][step % j];
            for (size_t i = 0; i < n + terms; i++)
                design[i][j] -= overlap * design[i][step % j];
        }
        real squares = 0;
        for (size_t i = 0; i < n; i++)
            squares += design[i][j] * design[i][j];
        for (size_t i = 0; i < n + terms; i++)
            design[i][j] /= sqrtl(squares);
    }
}

plain_fit fit_plainly(const nf_data *data, const nf_options *options, const double *robustness,
                      const double *at, size_t stride) {
    real *root = calloc(2 * data->rows, sizeof *root), *y = root + data->rows;
    real(*design)[MOST_TERMS] = calloc(data->rows + MOST_TERMS, sizeof *design);
    real bandwidth[NF_MAX_PREDICTORS], low = INFINITY, high = -INFINITY;
    find_bandwidths(data, options, at, stride, bandwidth, root);
    size_t n = 0, terms = 0;
    for (size_t i = 0; i < data->rows; i++) {
        real u[NF_MAX_PREDICTORS];
        real weight = kernel(options->kernel, distance(data, i, at, stride, bandwidth, u)) *
                      (data->weights ? data->weights[i] : 1) * (robustness ? robustness[i] : 1);
        if (weight == 0)
            continue;
        terms = list_monomials(u, data->predictors, options->degree, design[n]);
        root[n] = sqrtl(weight), y[n] = data->y[i];
        low = fminl(low, y[n]), high = fmaxl(high, y[n]);
        for (size_t j = 0; j < terms; j++)
            design[n][j] *= root[n];
        n++;
    }
    orthonormalise(design, n, terms);

    plain_fit fit = {.count = (int)n};
    for (size_t axis = 0; axis < data->predictors; axis++) {
        real sum = options->deriv ? 0 : low, mass = 0;
        for (size_t i = 0; i < n; i++) {
            real weight = 0;
            for (size_t j = 0; j < terms; j++)
                weight += root[i] * design[i][j] * design[n + (options->deriv ? 1 + axis : 0)][j];
            weight /= options->deriv ? bandwidth[axis] : 1;
            sum += weight * (y[i] - low), mass += fabsl(weight);
            fit.squares += axis == 0 ? (double)(weight * weight) : 0;
        }
        fit.estimate[axis] = (double)sum;
        fit.allowed[axis] =
            (double)(mass * (1e-9 * (high - low) + 4 * DBL_EPSILON * fmaxl(high, -low)));
        fit.bandwidth[axis] = (double)bandwidth[axis];
    }
    free(root), free(design);
    return fit;
}
