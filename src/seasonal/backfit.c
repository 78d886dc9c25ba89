#include "seasonal/backfit.h"

#include <math.h>
#include <string.h>

#include "base/sort.h"
#include "smooth/robust.h"

enum { MOST_SWEEPS = 40 };

/* The stiff trend is a local cubic that reaches so many periods each way. What a line missed of a
 * bending trend would pass for a season. */
enum { STIFF_DEGREE = 3, STIFF_PERIODS = 2 };

/* Sweeps end when the sum of squares falls by less than a row's share of it, or than this share. */
static const double SETTLED = 1e-4;

typedef struct state {
    const nf_backfit_job *job;
    const uint32_t *order; /* of the seasons, shortest first */
    double *residuals, *trend, *adjusted, *w;
} state;

/* The stiff trend comes first, so that this is also the job of nf_curve_at_rows. */
typedef struct backfitter {
    nf_local_job stiff;
    const state *now;
} backfitter;

static double longest_period(const state *now) {
    return now->job->seasons[now->order[now->job->count - 1]].period;
}

static void restore_trend(const state *now) {
    for (size_t i = 0; i < now->job->rows.n; i++)
        now->adjusted[i] = now->residuals[i] + now->trend[i];
}

static void remove_trend(const state *now) {
    for (size_t i = 0; i < now->job->rows.n; i++)
        now->residuals[i] = now->adjusted[i] - now->trend[i];
}

static const double *weights_of(const state *now, const nf_robustness *robustness) {
    const nf_rows *rows = &now->job->rows;
    for (size_t i = 0; robustness && i < rows->n; i++)
        now->w[i] =
            (rows->w ? rows->w[i] : 1) * nf_bisquare(robustness->residuals[i], robustness->scale);
    return robustness ? now->w : rows->w;
}

/* Without a `stiff` job, the trend stays as it is. */
static nf_code settle(nf_run *run, const state *now, const nf_local_job *stiff,
                      const nf_robustness *robustness, bool may_drift) {
    const nf_backfit_job *job = now->job;
    const double *w = weights_of(now, robustness);
    double before = INFINITY, least_fall = fmax(SETTLED, 1 / (double)job->rows.n);
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        if (stiff) {
            restore_trend(now);
            NF_TRY(nf_robust_fit(run, stiff, robustness, &(nf_local_fits){.estimate = now->trend}));
            remove_trend(now);
        }
        for (size_t k = 0; k < job->count; k++)
            NF_TRY(
                nf_season_update(run, &job->seasons[now->order[k]], w, may_drift, now->residuals));
        double squares = 0;
        for (size_t i = 0; i < job->rows.n; i++)
            squares += (w ? w[i] : 1) * now->residuals[i] * now->residuals[i];
        if (squares >= (1 - least_fall) * before)
            break;
        before = squares;
        NF_TRY(nf_report(run, (double)sweep / MOST_SWEEPS));
    }
    return NF_OK;
}

static nf_code copy_residuals(const state *now, double *residuals) {
    return memcpy(residuals, now->residuals, now->job->rows.n * sizeof *residuals), NF_OK;
}

/* The seasons are first held fixed. Else a short one's drift would take up a longer one, and any
 * one's would bend toward outliers. */
static nf_code pass_with_stiff_trend(nf_run *run, const void *of_fitter, const nf_robustness *last,
                                     double *residuals) {
    const backfitter *fitter = of_fitter;
    NF_TRY(settle(run, fitter->now, &fitter->stiff, last, last != NULL));
    return copy_residuals(fitter->now, residuals);
}

static nf_code pass_with_own_trend(nf_run *run, const void *of_fitter, const nf_robustness *last,
                                   double *residuals) {
    (void)last;
    const backfitter *fitter = of_fitter;
    const state *now = fitter->now;
    restore_trend(now);
    NF_TRY(now->job->fit_trend(run, &fitter->stiff.rows, now->job->robust, longest_period(now),
                               now->trend));
    remove_trend(now);
    return copy_residuals(now, residuals);
}

static nf_code begin_seasons(nf_run *run, const nf_backfit_job *job, const uint32_t **shortest) {
    double *periods;
    uint32_t *order;
    NF_NEW(run, periods, 2 * job->count);
    NF_NEW(run, order, job->count);
    for (size_t k = 0; k < job->count; k++)
        periods[k] = job->seasons[k].period;
    NF_TRY(nf_sort(run, periods, job->count, periods + job->count, order));
    for (size_t k = 0; k < job->count; k++) {
        NF_TRY(nf_season_begin(run, &job->rows, &job->seasons[order[k]]));
        for (size_t shorter = 0; shorter < k; shorter++)
            nf_season_yield(&job->seasons[order[k]], &job->seasons[order[shorter]]);
    }
    *shortest = order;
    return NF_OK;
}

/* A trend that is free to choose its window would follow the seasons. So they are found beside a
 * stiff one, and then refitted beside the free one. */
nf_code nf_backfit(nf_run *run, const nf_backfit_job *job, double *kept_weight) {
    size_t n = job->rows.n;
    state now = {.job = job};
    NF_TRY(begin_seasons(run, job, &now.order));
    NF_NEW(run, now.residuals, n);
    NF_NEW(run, now.trend, n);
    NF_NEW(run, now.adjusted, n);
    NF_NEW(run, now.w, job->robust ? n : 0);
    for (size_t i = 0; i < n; i++)
        now.residuals[i] = job->rows.y[i], now.trend[i] = 0;
    backfitter fitter = {{.rows = {n, job->rows.x, job->rows.w, now.adjusted, .responses = 1},
                          .window = {NF_TRICUBE, .bandwidth = STIFF_PERIODS * longest_period(&now)},
                          .degree = STIFF_DEGREE,
                          .at = job->rows.x,
                          .targets = n},
                         &now};
    nf_row_smoother rows = nf_curve_at_rows(&fitter.stiff);
    nf_robustness found, *robustness = job->robust ? &found : NULL;
    run->stage = "decomposing";
    rows.y = job->rows.y, rows.residuals = pass_with_stiff_trend;
    NF_TRY(nf_bisquare_passes(run, rows, NF_MAX(job->robust, 1), 0, &found));
    NF_TRY(settle(run, &now, &fitter.stiff, robustness, true));
    rows.residuals = pass_with_own_trend;
    NF_TRY(nf_bisquare_passes(run, rows, 1, 0, &found));
    for (size_t i = 0; robustness && i < n; i++)
        kept_weight[i] = nf_bisquare(found.residuals[i], found.scale);
    return settle(run, &now, NULL, robustness, true);
}
