#include "inference/quantile_pilot.h"

#include "base/random.h"
#include "base/sort.h"
#include "quantile/fit.h"

#include <math.h>

/* Joining so many knots a bandwidth by lines adds under a tenth to a pilot's bias. The number is
 * irrational so that evenly spaced rows do not fall on the threshold. */
static const double KNOTS_PER_BANDWIDTH = 1.3 * M_PI;

/* Chooses rows that lie a fraction of their windows apart, from the first to the last. */
static nf_code place_knots(nf_run *run, const nf_rows *rows, const nf_smoother *smoother,
                           nf_local_job *job) {
    const double *x = rows->x;
    double *knots;
    NF_NEW(run, knots, rows->n);
    /* The knots take the place of bandwidths that have been read. */
    const double *bandwidths = knots;
    if (!smoother->neighbors)
        NF_TRY(nf_smoother_bandwidths(run, rows, smoother, x, rows->n, knots));
    size_t count = 1, last = 0;
    size_t rows_apart = (size_t)((double)smoother->neighbors / 2 / KNOTS_PER_BANDWIDTH);
    knots[0] = x[0];
    for (size_t i = 1; i < rows->n; i++) {
        bool due =
            i + 1 == rows->n ||
            (smoother->neighbors ? i - last >= rows_apart
                                 : (x[i + 1] - x[last]) * KNOTS_PER_BANDWIDTH > bandwidths[i]);
        if (due && x[i] > x[last])
            knots[count++] = x[last = i];
    }
    job->at = knots;
    job->targets = count;
    return nf_smoother_window(run, rows, smoother, knots, count, &job->window, NULL);
}

nf_code nf_quantile_pilot(nf_run *run, const nf_rows *rows, const nf_smoother *smoother, double tau,
                          const double *x, size_t count, double *curve) {
    const nf_block *mark = nf_mark(run);
    nf_local_job job = {.rows = *rows, .degree = smoother->degree};
    nf_local_fits fits = {0};
    NF_TRY(place_knots(run, rows, smoother, &job));
    NF_NEW(run, fits.estimate, job.targets);
    NF_TRY(nf_quantile_fit(run, &job, tau, &fits));
    nf_profile_at(&(nf_profile){job.targets, 0, job.at, fits.estimate}, x, count, curve);
    nf_release(run, mark);
    return NF_OK;
}

/* Sorts `order` by the key, keeping the order of equal keys. */
static nf_code sort_again(nf_run *run, const double *key, size_t n, uint32_t *order) {
    const nf_block *mark = nf_mark(run);
    double *keys, *sorted;
    uint32_t *moved;
    NF_NEW(run, keys, n);
    NF_NEW(run, sorted, n);
    NF_NEW(run, moved, n);
    NF_TRY(nf_gather(run, key, order, n, keys));
    NF_TRY(nf_sort(run, keys, n, sorted, moved));
    for (size_t i = 0; i < n; i++)
        moved[i] = order[moved[i]];
    for (size_t i = 0; i < n; i++)
        order[i] = moved[i];
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_split_in_halves(nf_run *run, const nf_rows *rows, bool *second) {
    const nf_block *mark = nf_mark(run);
    uint32_t *order;
    bool tied = false;
    NF_NEW(run, order, rows->n);
    for (uint32_t i = 0; i < rows->n; i++) {
        order[i] = i;
        tied |= i > 0 && rows->x[i] == rows->x[i - 1];
    }
    const double *keys[] = {rows->w, rows->y, rows->x};
    for (size_t k = 0; tied && k < NF_COUNT(keys); k++)
        if (keys[k])
            NF_TRY(sort_again(run, keys[k], rows->n, order));
    /* At random, or one half would get the lesser y of every tied pair. */
    nf_random random = {0};
    for (size_t i = 0; i < rows->n; i++)
        second[order[i]] = i % 2 ? !second[order[i - 1]] : nf_random_bits(&random) & 1;
    nf_release(run, mark);
    return NF_OK;
}

static nf_code take_half(nf_run *run, const nf_rows *rows, const bool *second, bool which,
                         nf_rows *half) {
    size_t room = rows->n / 2 + 2, count = 0;
    double *x, *y, *w = NULL;
    NF_NEW(run, x, room);
    NF_NEW(run, y, room);
    if (rows->w)
        NF_NEW(run, w, room);
    for (size_t i = 0; i < rows->n; i++) {
        x[count] = rows->x[i];
        y[count] = rows->y[i];
        if (w)
            w[count] = rows->w[i];
        count += second[i] == which;
    }
    *half = (nf_rows){.n = count, .x = x, .w = w, .y = y, .responses = 1};
    return NF_OK;
}

nf_code nf_quantile_cross_fit(nf_run *run, const nf_rows *rows, const bool *second,
                              const nf_smoother *smoother, double tau, double *curve) {
    const nf_block *mark = nf_mark(run);
    double *curves[2] = {curve};
    NF_NEW(run, curves[1], rows->n);
    for (int which = 0; which < 2; which++) {
        nf_rows half;
        NF_TRY(take_half(run, rows, second, which, &half));
        nf_smoother own = *smoother;
        own.neighbors = NF_MIN(own.neighbors, half.n);
        NF_TRY(nf_quantile_pilot(run, &half, &own, tau, rows->x, rows->n, curves[which]));
    }
    for (size_t i = 0; i < rows->n; i++)
        curve[i] = curves[!second[i]][i];
    nf_release(run, mark);
    return NF_OK;
}
