#include "surface/passes.h"

#include "base/sort.h"
#include "smooth/flat.h"
#include "smooth/robust.h"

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

void nf_round_residuals(double *residuals, size_t n, double scale, double cutoff) {
    for (size_t i = 0; cutoff > 0 && i < n; i++) {
        double size = fabs(residuals[i]);
        residuals[i] = size <= cutoff * scale        ? 0
                       : size > (1 - cutoff) * scale ? NF_MAX(size, scale)
                                                     : size;
    }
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

nf_code nf_robust_surface(nf_run *run, nf_surface_job *job, int passes, double tolerance) {
    if (passes == 0)
        return NF_OK;
    nf_cloud *rows = &job->rows;
    size_t n = rows->tree.n;
    double *w, *misfit;
    NF_TRY(nf_padded_column(run, n, &w));
    NF_NEW(run, misfit, n);
    nf_block *mark = nf_mark(run);
    nf_surface_fits fits = {0};
    for (int pass = 0; pass < passes; pass++) {
        NF_TRY(nf_fit_rows(run, job, tolerance, &fits));
        for (size_t i = 0; i < n; i++)
            misfit[i] = rows->y[i] - fits.field[NF_ESTIMATE][i];
        double scale = 0;
        NF_TRY(nf_pass_scale(run, (nf_neighborhood){n, rows->y, job, average_in_balls}, misfit,
                             &scale));
        nf_round_residuals(misfit, n, scale, job->robust_cutoff);
        for (size_t i = 0; i < n; i++)
            w[i] = (rows->prior ? rows->prior[i] : 1) * nf_bisquare(misfit[i], scale);
        rows->w = w;
        rows->misfit = misfit;
    }
    nf_release(run, mark);
    return NF_OK;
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
