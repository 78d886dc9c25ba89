#include "response/quantile_pilot.h"

#include "base/random.h"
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
    nf_profile_at(&(nf_profile){.count = job.targets, .offset = job.at, .value = fits.estimate}, x,
                  count, curve);
    nf_release(run, mark);
    return NF_OK;
}

void nf_split_in_halves(size_t rows, bool *second) {
    nf_random random = {0};
    for (size_t i = 0; i < rows; i++)
        second[i] = i % 2 ? !second[i - 1] : nf_random_bits(&random) & 1;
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
