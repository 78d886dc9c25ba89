/* loess's operations in the terms of the engine for curves and of that for surfaces. */
#include "loess/model.h"
#include "smooth/robust.h"
#include "smooth/targets.h"
#include "surface/passes.h"

#include <float.h>
#include <math.h>

/* Fits that only feed the statistics are exact as long as they take no longer than this. */
static const double EXACT_NANOSECONDS = 2e9;

static nf_code keep_curve_rows(nf_run *run, const nf_options *options, nf_loess_model *model) {
    (void)options;
    const nf_rows *rows = &model->sample.rows;
    NF_TRY(nf_sample_prepare(run, model->data, &model->sample));
    model->n = rows->n, model->source = model->sample.source;
    model->y = rows->y, model->w = rows->w;
    for (int axis = 0; axis < NF_AXES; axis++)
        model->surface.window.unit[axis] = fmax(rows->x[rows->n - 1] - rows->x[0], DBL_MIN);
    return NF_OK;
}

static nf_code curve_job(nf_run *run, const nf_loess_model *model, const nf_loess_targets *targets,
                         nf_local_job *job) {
    const nf_ball_rule *window = &model->surface.window;
    const nf_rows *rows = &model->sample.rows;
    *job = (nf_local_job){.rows = *rows,
                          .window = {.kernel = NF_TRICUBE, .neighbors = window->neighbors},
                          .degree = model->surface.degree,
                          .at = targets ? targets->at : rows->x,
                          .targets = targets ? targets->complete : rows->n};
    double least = rows->x[0], greatest = rows->x[rows->n - 1], *bandwidths;
    if (window->stretch == 1 || least == greatest)
        return NF_OK;
    NF_NEW(run, bandwidths, job->targets);
    for (size_t i = 0; i < job->targets; i++)
        bandwidths[i] = window->stretch * NF_MAX(job->at[i] - least, greatest - job->at[i]);
    job->window = (nf_window_rule){.kernel = NF_TRICUBE, .bandwidths = bandwidths};
    return NF_OK;
}

static nf_code curve_at_rows(nf_run *run, const nf_loess_model *model, nf_row_smoother *smoother) {
    nf_local_job *job;
    NF_NEW(run, job, 1);
    NF_TRY(curve_job(run, model, NULL, job));
    *smoother = nf_curve_at_rows(job);
    return NF_OK;
}

static nf_code find_curve_targets(nf_run *run, const nf_loess_model *model,
                                  const nf_options *options, nf_loess_targets *targets) {
    const double *x = model->sample.rows.x;
    nf_targets found;
    NF_TRY(nf_targets_prepare(run, model->data, options, &model->sample, x[0], x[model->n - 1],
                              &found));
    *targets = (nf_loess_targets){found.listed, found.count, found.slot, .at = found.at};
    return NF_OK;
}

static nf_code fit_curve(nf_run *run, const nf_loess_model *model, const nf_loess_fit *fit) {
    nf_local_job job;
    NF_TRY(curve_job(run, model, fit->targets, &job));
    job.rows.y = fit->y, job.row_variance[0] = fit->row_variance;
    nf_local_fits fits = {.slot = fit->targets ? fit->targets->slot : NULL,
                          .estimate = fit->estimate,
                          .leverage = fit->leverage,
                          .variance = {fit->variance}};
    return nf_robust_fit(run, &job, fit->robustness, &fits);
}

static nf_code keep_surface_rows(nf_run *run, const nf_options *options, nf_loess_model *model) {
    nf_surface_job *job = &model->surface;
    nf_kept kept;
    NF_TRY(nf_kept_rows(run, model->data, &kept.rows, &kept.n));
    NF_TRY(nf_cloud_units(run, model->data, kept, options->scale != 0, job->window.unit));
    NF_TRY(nf_cloud_prepare(run, model->data, kept, job->window.unit, &job->rows));
    model->n = kept.n, model->source = job->rows.tree.source;
    model->y = job->rows.y, model->w = job->rows.prior;
    return NF_OK;
}

static nf_code surface_at_rows(nf_run *run, const nf_loess_model *model,
                               nf_row_smoother *smoother) {
    (void)run;
    *smoother = nf_surface_at_rows(&model->surface);
    return NF_OK;
}

static nf_code find_surface_targets(nf_run *run, const nf_loess_model *model,
                                    const nf_options *options, nf_loess_targets *targets) {
    const nf_surface_job *job = &model->surface;
    nf_cloud_targets found;
    NF_TRY(
        nf_cloud_targets_prepare(run, model->data, options, &job->rows, job->window.unit, &found));
    *targets = (nf_loess_targets){found.listed, found.complete.tree.n, found.complete.tree.source,
                                  .points = found.complete};
    return NF_OK;
}

static nf_code fit_surface(nf_run *run, const nf_loess_model *model, const nf_loess_fit *fit) {
    nf_surface_job job = model->surface;
    job.rows.y = fit->y, job.row_variance = fit->row_variance;
    NF_TRY(nf_weigh_cloud(run, fit->robustness, &job.rows));
    nf_surface_fits columns = {
        .field = {[NF_ESTIMATE] = fit->estimate, [NF_LEVERAGE] = fit->leverage}};
    const nf_loess_targets *targets = fit->targets;
    columns.field[targets ? NF_VARIANCE : NF_SQUARES] = fit->variance;
    if (!targets) {
        NF_TRY(nf_residual_tolerance(run, &job, EXACT_NANOSECONDS, &job.tolerance));
        return nf_fit_rows(run, &job, job.tolerance, &columns);
    }
    nf_surface_fits fits = {0};
    for (int field = 0; field < NF_FIELDS; field++)
        if (columns.field[field])
            NF_TRY(nf_want_fields(run, &fits, field, 1, targets->complete));
    NF_TRY(nf_surface_fit(run, &job, &targets->points, &fits));
    for (int field = 0; field < NF_FIELDS; field++)
        for (size_t i = 0; columns.field[field] && i < targets->complete; i++)
            columns.field[field][targets->slot[i]] = fits.field[field][i];
    return NF_OK;
}

const nf_loess_engine NF_LOESS_CURVE = {keep_curve_rows, curve_at_rows, find_curve_targets,
                                        fit_curve};
const nf_loess_engine NF_LOESS_SURFACE = {keep_surface_rows, surface_at_rows, find_surface_targets,
                                          fit_surface};
