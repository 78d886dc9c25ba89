/* In the narrow window, a fit of one more degree has little bias left. Its t interval, stretched
 * to hold the estimate, is the confidence interval. */
#include "surface/intervals.h"

#include "base/distributions.h"
#include "base/sort.h"
#include "surface/passes.h"

#include <math.h>

enum {
    VARIANCE_ROWS = 60,     /* the fewest whose squared residuals give a local variance */
    CALIBRATION_ROWS = 8192 /* the most whose residuals give the noise's quantiles */
};

/* The noise of a new row lies between low × and high × its local standard deviation. */
typedef struct scatter {
    double low, high;
    double *variance; /* at each target */
} scatter;

/* Quantiles of each residual over the deviation that the other rows give at its place. */
static nf_code calibrate(nf_run *run, const nf_surface_noise *noise, const nf_surface_job *job,
                         double level, scatter *found) {
    nf_surface_targets rows;
    nf_surface_fits fits = {0};
    NF_TRY(nf_spaced_rows(run, &job->rows.tree, CALIBRATION_ROWS, &rows));
    NF_TRY(nf_want_fields(run, &fits, NF_LEVERAGE, 1, rows.tree.n));
    NF_TRY(nf_want_fields(run, &fits, NF_ESTIMATE, 1, rows.tree.n));
    NF_TRY(nf_surface_fit(run, job, &rows, &fits));
    double *scores = fits.field[NF_ESTIMATE];
    size_t count = 0;
    for (size_t i = 0; i < rows.tree.n; i++) {
        size_t row = rows.tree.source[i];
        double own = fits.field[NF_LEVERAGE][i] * (job->rows.w ? job->rows.w[row] : 1);
        double variance = (scores[i] - own * job->rows.y[row]) / (1 - own);
        if (variance > 0)
            scores[count++] = noise->residual[row] / sqrt(variance);
    }
    double tail = (1 - level) / 2, beyond = floor(tail * ((double)count + 1));
    if (beyond >= 1) {
        found->low = nf_select(scores, count, (size_t)beyond - 1);
        found->high = nf_select(scores, count, count - (size_t)beyond);
    } else { /* too few rows to show the tails */
        found->high = nf_t_quantile(1 - tail, fmax(1, fmin(noise->freedom, VARIANCE_ROWS / 2.0)));
        found->low = -found->high;
        for (size_t i = 0; i < count; i++)
            found->low = fmin(found->low, scores[i]), found->high = fmax(found->high, scores[i]);
    }
    return NF_OK;
}

static nf_code measure_scatter(nf_run *run, const nf_surface_noise *noise,
                               const nf_surface_targets *targets, double level, scatter *found) {
    nf_surface_job job = noise->job;
    size_t n = job.rows.tree.n;
    double *squares, *robustness = NULL;
    NF_TRY(nf_padded_column(run, n, &squares));
    if (job.rows.misfit)
        NF_TRY(nf_padded_column(run, n, &robustness));
    for (size_t i = 0; i < n; i++) {
        squares[i] = noise->residual[i] * noise->residual[i];
        if (robustness)
            robustness[i] = nf_robustness_of(&job.rows, i);
    }
    job.rows = (nf_cloud){.tree = job.rows.tree, .y = squares, .w = robustness};
    job.degree = 0, job.tolerance = 0;
    job.window.neighbors = NF_MAX(job.window.neighbors, NF_MIN(n, VARIANCE_ROWS));
    NF_TRY(calibrate(run, noise, &job, level, found));

    if (noise->job.tolerance > 0)
        NF_TRY(nf_residual_tolerance(run, &job, 0, &job.tolerance));
    nf_surface_fits fits = {0};
    NF_TRY(nf_want_fields(run, &fits, NF_ESTIMATE, 1, targets->tree.n));
    found->variance = fits.field[NF_ESTIMATE];
    return nf_surface_fit(run, &job, targets, &fits);
}

/* Unlike fmin and fmax, these keep a NaN. */
static double lesser(double a, double b) {
    return isnan(a) || a < b ? a : b;
}

static double greater(double a, double b) {
    return isnan(a) || a > b ? a : b;
}

typedef struct bounds_job {
    const nf_cloud_targets *targets;
    const nf_fit_columns *columns;
    nf_surface_fits corrected;
    scatter scatter;
    double freedom, probability;
} bounds_job;

static void bound_target(const bounds_job *job, size_t target, int component) {
    const nf_fit_columns *to = job->columns;
    size_t slot =
        (size_t)component * job->targets->listed + job->targets->complete.tree.source[target];
    double estimate = to->estimate[slot];
    double centre = isnan(estimate) ? NAN : job->corrected.field[NF_ESTIMATE + component][target];
    double se = isnan(estimate) ? NAN : sqrt(job->corrected.field[NF_VARIANCE + component][target]);
    if (to->corrected)
        to->corrected[slot] = centre, to->robust_se[slot] = se;
    if (!to->lower)
        return;
    double freedom = fmin(job->freedom, job->corrected.field[NF_FREEDOM + component][target]);
    double margin = se * nf_t_quantile(job->probability, fmax(1, freedom));
    to->lower[slot] = lesser(estimate, centre - margin);
    to->upper[slot] = greater(estimate, centre + margin);
    if (!to->pred_lower)
        return;
    /* The noise and the error of the fit are independent, so they add in squares. */
    double deviation = sqrt(fmax(0, job->scatter.variance[target]));
    to->pred_lower[slot] =
        lesser(to->lower[slot], centre - hypot(margin, job->scatter.low * deviation));
    to->pred_upper[slot] =
        greater(to->upper[slot], centre + hypot(margin, job->scatter.high * deviation));
}

nf_code nf_surface_intervals(nf_run *run, const nf_surface_noise *noise,
                             const nf_cloud_targets *targets, double level,
                             const nf_fit_columns *columns) {
    nf_surface_job corrected = noise->job;
    corrected.degree++;
    corrected.skips_terms = true;
    corrected.row_variance = noise->variance;
    const nf_surface_targets *complete = &targets->complete;
    int width = nf_surface_width(&corrected);
    bounds_job job = {targets, columns, .freedom = noise->freedom, .probability = (1 + level) / 2};
    NF_TRY(nf_want_fields(run, &job.corrected, NF_ESTIMATE, width, complete->tree.n));
    NF_TRY(nf_want_fields(run, &job.corrected, NF_VARIANCE, width, complete->tree.n));
    NF_TRY(nf_want_fields(run, &job.corrected, NF_FREEDOM, width, complete->tree.n));
    NF_TRY(nf_surface_fit(run, &corrected, complete, &job.corrected));
    if (columns->pred_lower)
        NF_TRY(measure_scatter(run, noise, complete, level, &job.scatter));
    for (int component = 0; component < width; component++)
        for (size_t target = 0; target < complete->tree.n; target++)
            bound_target(&job, target, component);
    return NF_OK;
}
