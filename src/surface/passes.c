#include "surface/passes.h"

#include "base/sort.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { NOISE_PROBES = 128 };

/* Of the lower quartile of |residual|: a tenth of the standard deviation of normal noise. Most
 * errors are far below a tolerance, and they add to the noise in squares. */
static const double SHARE_OF_QUARTILE = 0.3;
/* Of a typical estimate: no patch could pass a tolerance that is lost in rounding. */
static const double PATCH_ROUNDING = 1e-12;

nf_code nf_spaced_rows(nf_run *run, const nf_kd_tree *rows, size_t most,
                       nf_surface_targets *targets) {
    size_t count = NF_MIN(most, rows->n);
    *targets = (nf_surface_targets){0};
    NF_TRY(nf_kd_allocate(run, rows->axes, count, &targets->tree));
    for (size_t i = 0; i < count; i++)
        targets->tree.source[i] = (uint32_t)((2 * i + 1) * rows->n / (2 * count));
    for (int axis = 0; axis < rows->axes; axis++)
        NF_TRY(nf_gather(run, rows->x[axis], targets->tree.source, count, targets->tree.x[axis]));
    return NF_OK;
}

static nf_surface_job value_job(const nf_surface_job *job, double tolerance) {
    nf_surface_job values = *job;
    values.deriv = 0;
    values.tolerance = tolerance;
    return values;
}

nf_code nf_residual_tolerance(nf_run *run, const nf_surface_job *job, double nanoseconds,
                              double *tolerance) {
    double each = 0;
    *tolerance = 0;
    NF_TRY(nf_surface_cost(run, job, &each));
    if (each * (double)job->rows.tree.n < nanoseconds)
        return NF_OK;
    nf_block *mark = nf_mark(run);
    nf_surface_targets probes;
    double misfit[NOISE_PROBES];
    nf_surface_fits fits = {.field[NF_ESTIMATE] = misfit};
    nf_surface_job exact = value_job(job, 0);
    NF_TRY(nf_spaced_rows(run, &job->rows.tree, NOISE_PROBES, &probes));
    NF_TRY(nf_surface_fit(run, &exact, &probes, &fits));
    size_t zeros = 0, count = probes.tree.n;
    double sizes[NOISE_PROBES];
    for (size_t i = 0; i < count; i++) {
        sizes[i] = fmax(0, fabs(misfit[i]));
        misfit[i] = fmax(0, fabs(misfit[i] - job->rows.y[probes.tree.source[i]]));
        zeros += misfit[i] == 0; /* from a flat part, which any tolerance serves */
    }
    *tolerance = fmax(DBL_MIN, PATCH_ROUNDING * nf_median(sizes, count));
    if (zeros < count)
        *tolerance = fmax(*tolerance, SHARE_OF_QUARTILE *
                                          nf_select(misfit, count, zeros + (count - zeros) / 4));
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_fit_rows(nf_run *run, const nf_surface_job *job, double tolerance,
                    nf_surface_fits *fits) {
    nf_surface_job values = value_job(job, tolerance);
    nf_surface_targets rows = {.tree = job->rows.tree};
    if (!fits->field[NF_ESTIMATE])
        NF_TRY(nf_want_fields(run, fits, NF_ESTIMATE, 1, rows.tree.n));
    return nf_surface_fit(run, &values, &rows, fits);
}

nf_code nf_weigh_cloud(nf_run *run, const nf_robustness *robustness, nf_cloud *rows) {
    if (!robustness)
        return NF_OK;
    double *w;
    NF_TRY(nf_padded_column(run, rows->tree.n, &w));
    for (size_t i = 0; i < rows->tree.n; i++)
        w[i] = (rows->prior ? rows->prior[i] : 1) *
               nf_bisquare(robustness->residuals[i], robustness->scale);
    rows->w = w;
    rows->misfit = robustness->residuals;
    return NF_OK;
}

static nf_code surface_residuals(nf_run *run, const void *of_job, const nf_robustness *last,
                                 double *residuals) {
    nf_block *mark = nf_mark(run);
    nf_surface_job job = *(const nf_surface_job *)of_job;
    nf_surface_fits fits = {0};
    NF_TRY(nf_weigh_cloud(run, last, &job.rows));
    NF_TRY(nf_fit_rows(run, &job, job.tolerance, &fits));
    for (size_t i = 0; i < job.rows.tree.n; i++)
        residuals[i] = job.rows.y[i] - fits.field[NF_ESTIMATE][i];
    nf_release(run, mark);
    return NF_OK;
}

static nf_code average_in_balls(nf_run *run, const void *of_job, size_t neighbors, double *values) {
    const nf_surface_job *fitted = of_job;
    size_t n = fitted->rows.tree.n;
    double *given;
    NF_TRY(nf_padded_column(run, n, &given));
    memcpy(given, values, n * sizeof *given);
    nf_surface_job job = {.rows = {.tree = fitted->rows.tree, .y = given},
                          .window = {.kernel = NF_UNIFORM, .neighbors = neighbors, .stretch = 1}};
    memcpy(job.window.unit, fitted->window.unit, sizeof job.window.unit);
    return nf_fit_rows(run, &job, 0, &(nf_surface_fits){.field[NF_ESTIMATE] = values});
}

nf_row_smoother nf_surface_at_rows(const nf_surface_job *job) {
    return (nf_row_smoother){job->rows.tree.n, job->rows.y, job, surface_residuals,
                             average_in_balls};
}

nf_code nf_robust_surface(nf_run *run, nf_surface_job *job, int passes, double tolerance) {
    if (passes == 0)
        return NF_OK;
    nf_surface_job values = value_job(job, tolerance);
    nf_robustness robustness;
    NF_TRY(nf_bisquare_passes(run, nf_surface_at_rows(&values), passes, 0, &robustness));
    return nf_weigh_cloud(run, &robustness, &job->rows);
}

nf_code nf_reject_outliers(nf_run *run, nf_surface_job *job, int passes) {
    nf_cloud *rows = &job->rows;
    if (passes == 0)
        return NF_OK;
    NF_TRY(nf_robust_surface(run, job, passes, 0));
    double *w;
    NF_TRY(nf_padded_column(run, rows->tree.n, &w));
    for (size_t i = 0; i < rows->tree.n; i++)
        w[i] = rows->w[i] == 0 ? 0 : rows->prior ? rows->prior[i] : 1;
    rows->w = w;
    return NF_OK;
}
