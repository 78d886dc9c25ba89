/* In the narrow window, a fit of one more degree has little bias left. Its t interval, stretched
 * to hold the estimate, is the confidence interval. */
#include "surface/intervals.h"

#include "infer/limits.h"
#include "infer/scatter.h"
#include "surface/passes.h"

#include <math.h>

enum {
    VARIANCE_ROWS = 60,     /* the fewest whose squared residuals give a local variance */
    CALIBRATION_ROWS = 8192 /* the most whose residuals give the noise's quantiles */
};

/* The noise of a new row lies at most so many local standard deviations down and up. */
typedef struct scatter {
    double down, up;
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
    /* No scores are left if the fit is perfect, and then any quantile will do. */
    if (count)
        nf_scatter_quantiles(scores, count, level, &found->down, &found->up);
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

typedef struct bounds_job {
    const nf_cloud_targets *targets;
    const nf_fit_columns *columns;
    nf_surface_fits corrected; /* with t quantiles in place of the degrees of freedom */
    scatter scatter;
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
    double margin = se * job->corrected.field[NF_FREEDOM + component][target];
    nf_stretch(centre, margin, margin, estimate, estimate, &to->lower[slot], &to->upper[slot]);
    if (!to->pred_lower)
        return;
    /* The noise and the error of the fit are independent, so they add in squares. */
    double deviation = sqrt(fmax(0, job->scatter.variance[target]));
    nf_stretch(centre, hypot(margin, job->scatter.down * deviation),
               hypot(margin, job->scatter.up * deviation), to->lower[slot], to->upper[slot],
               &to->pred_lower[slot], &to->pred_upper[slot]);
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
    bounds_job job = {.targets = targets, .columns = columns};
    NF_TRY(nf_want_fields(run, &job.corrected, NF_ESTIMATE, width, complete->tree.n));
    NF_TRY(nf_want_fields(run, &job.corrected, NF_VARIANCE, width, complete->tree.n));
    NF_TRY(nf_want_fields(run, &job.corrected, NF_FREEDOM, width, complete->tree.n));
    NF_TRY(nf_surface_fit(run, &corrected, complete, &job.corrected));
    if (columns->pred_lower)
        NF_TRY(measure_scatter(run, noise, complete, level, &job.scatter));
    for (int component = 0; component < width; component++) {
        double *freedom = job.corrected.field[NF_FREEDOM + component];
        for (size_t target = 0; target < complete->tree.n; target++)
            freedom[target] = fmax(1, fmin(noise->freedom, freedom[target]));
        nf_t_multipliers((1 - level) / 2, freedom, complete->tree.n, freedom);
        for (size_t target = 0; target < complete->tree.n; target++)
            bound_target(&job, target, component);
    }
    return NF_OK;
}
