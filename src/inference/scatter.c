#include "inference/scatter.h"

#include "bandwidth/ladder.h"
#include "base/distributions.h"
#include "base/sort.h"

#include <math.h>

/* The logarithm of a bin's mean |error| is close to normal, with a variance that does not depend on
 * the scale. So it can be smoothed like any curve, and a quiet stretch counts as much as a loud
 * one. */
enum { LEAST_BIN_ROWS = 4 };
static const double COUNT_BINS = 100;
static const double WIDTH_BINS = 10 * M_PI;
/* Bins with no error at all are put at this share of the median bin, or of the mean one. */
static const double LEAST_SCALE = 1e-6;
/* Stands for 0 when no bin has an error: below the rounding of any y, which it can still divide. */
static const double NO_SCALE = 1e-150;
/* The variance of |Z| over its squared mean, π/2 - 1: the least that is assumed. */
static const double NORMAL_DISPERSION = 0.57;
/* A normal quantile q must grow by (q² + 1)/2 times the variance of the log scale, which is 2.5 at
 * q = 2. The residuals' own quantiles supply part of that. */
static const double UNCERTAINTY_PRICE = 1.75;

typedef struct bins {
    size_t count;
    double *x, *rows, *size; /* x from the median, in ranges; size is the mean |error| */
    double dispersion;
} bins;

static size_t bin_end(const nf_rows *errors, size_t begin) {
    const double *x = errors->x;
    size_t n = errors->n, end = NF_MIN(n, begin + LEAST_BIN_ROWS);
    double width = (x[n - 1] - x[0]) / WIDTH_BINS, most = (double)n / COUNT_BINS;
    while (end < n &&
           (x[end] == x[end - 1] || ((double)(end - begin) < most && x[end] - x[begin] < width)))
        end++;
    return n - end < LEAST_BIN_ROWS ? n : end;
}

static nf_code fill_bins(nf_run *run, const nf_rows *errors, double range, bins *all) {
    size_t most = (size_t)(COUNT_BINS + WIDTH_BINS) + 2;
    *all = (bins){0};
    NF_NEW(run, all->x, most);
    NF_NEW(run, all->rows, most);
    NF_NEW(run, all->size, most);
    for (size_t begin = 0, end; begin < errors->n; begin = end) {
        end = bin_end(errors, begin);
        double rows = (double)(end - begin), sum_x = 0, sum = 0, squares = 0;
        for (size_t i = begin; i < end; i++) {
            sum_x += errors->x[i] - errors->x[errors->n / 2];
            sum += fabs(errors->y[i]);
            squares += errors->y[i] * errors->y[i];
        }
        all->x[all->count] = sum_x / rows / range;
        all->rows[all->count] = rows;
        all->size[all->count++] = sum / rows;
        if (sum > 0 && rows > 1)
            all->dispersion += (rows * squares / (sum * sum) - 1) * rows / (rows - 1) * rows;
    }
    all->dispersion = fmax(NORMAL_DISPERSION, all->dispersion / (double)errors->n);
    return NF_OK;
}

/* Takes the bins' arrays over. */
static nf_code log_mesh(nf_run *run, const bins *all, size_t rows, nf_mesh *mesh) {
    double *variance;
    NF_NEW(run, variance, all->count);
    double mean = 0;
    for (size_t bin = 0; bin < all->count; bin++) {
        variance[bin] = all->size[bin];
        mean += all->size[bin] / (double)all->count;
    }
    double median = nf_median(variance, all->count);
    double least = fmax(NO_SCALE, LEAST_SCALE * (median > 0 ? median : mean));
    for (size_t bin = 0; bin < all->count; bin++) {
        variance[bin] = all->dispersion / all->rows[bin];
        all->size[bin] = log(fmax(least, all->size[bin])) + variance[bin] / 2;
        all->rows[bin] /= (double)rows;
    }
    *mesh = (nf_mesh){
        .nodes = {.n = all->count, .x = all->x, .w = all->rows, .y = all->size, .responses = 1},
        .variance = variance,
        .own_variance = variance};
    return NF_OK;
}

static nf_code smooth_mesh(nf_run *run, const nf_mesh *mesh, double *level, double *variance) {
    if (mesh->nodes.n == 1) {
        *level = *mesh->nodes.y;
        *variance = *mesh->variance;
        return NF_OK;
    }
    nf_pilot pilot;
    NF_TRY(nf_pilot_select(run, mesh, 1, &pilot));
    pilot.bandwidth = pilot.cautious; /* a biased scale costs more coverage than a noisy one */
    return nf_pilot_fit(run, mesh, &pilot, 0,
                        &(nf_local_fits){.estimate = level, .variance = {variance}});
}

nf_code nf_scatter_scale(nf_run *run, const nf_rows *errors, nf_profile *scale,
                         nf_profile *raised) {
    double range = errors->x[errors->n - 1] - errors->x[0], *level, *variance;
    bins all;
    nf_mesh mesh;
    NF_TRY(fill_bins(run, errors, range > 0 ? range : 1, &all));
    NF_TRY(log_mesh(run, &all, errors->n, &mesh));
    NF_NEW(run, level, all.count);
    NF_NEW(run, variance, all.count);
    NF_TRY(smooth_mesh(run, &mesh, level, variance));
    for (size_t bin = 0; bin < all.count; bin++) {
        level[bin] = exp(level[bin]);
        variance[bin] = level[bin] * (1 + UNCERTAINTY_PRICE * variance[bin]);
        all.x[bin] *= range;
    }
    *scale = (nf_profile){all.count, errors->x[errors->n / 2], all.x, level};
    *raised = (nf_profile){all.count, errors->x[errors->n / 2], all.x, variance};
    return NF_OK;
}

/* A new value falls below the k-th least with probability k / (count + 1). */
static double order_statistic(double *values, size_t count, double place) {
    size_t rank = (size_t)place;
    double above = nf_select(values, count, NF_MIN(count - 1, rank + 1));
    double below = nf_select(values, NF_MIN(count, rank + 1), rank);
    return below + (place - (double)rank) * (above - below);
}

void nf_scatter_quantiles(double *values, size_t count, double level, double *down, double *up) {
    double n = (double)count, tail = (1 - level) / 2, place = tail * (n + 1) - 1;
    /* With too few values to reach the tail, a t distribution says how much farther it lies. */
    double reach = 0;
    if (place < 0) {
        for (size_t i = 0; i < count; i++)
            reach = hypot(reach, values[i]);
        reach = -reach / sqrt(n) * nf_t_quantile(tail, fmax(1, n - 1));
        place = 0;
    }
    *down = fmax(reach, -order_statistic(values, count, place));
    *up = fmax(reach, order_statistic(values, count, n - 1 - place));
}
