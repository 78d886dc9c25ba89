#include "loess/model.h"

#include "base/result.h"
#include "surface/passes.h"

#include <float.h>
#include <math.h>

/* loess's own allowance for a count that falls just short of a whole number. */
static const double SPAN_ROUNDING = 1e-5;
/* loess rounds the robustness weights that are this near to either end of the scale. */
static const double ROBUST_CUTOFF = 0.001;
/* Fits that only feed the statistics are exact as long as they take no longer than this. */
static const double EXACT_NANOSECONDS = 2e9;

static bool is_line(const nf_loess_model *model) {
    return model->data->predictors == 1;
}

static unsigned bits_of(nf_list switches) {
    unsigned bits = 0;
    for (size_t i = 0; i < switches.count; i++)
        bits |= (unsigned)(switches.values[i] != 0) << i;
    return bits;
}

static void set_window(const nf_options *options, nf_loess_model *model) {
    nf_surface_job *job = &model->surface;
    bool wide = !isnan(options->wide_span);
    double count =
        wide ? (double)model->n : floor((double)model->n * options->span + SPAN_ROUNDING);
    job->window.kernel = NF_TRICUBE;
    job->window.neighbors = (size_t)fmax(1, count);
    job->window.stretch = wide ? sqrt(options->wide_span) : 1;
    job->window.parametric = bits_of(options->parametric);
    job->robust_cutoff = ROBUST_CUTOFF;
    job->degree = options->degree;
    job->dropped_squares = bits_of(options->drop_square);
    job->skips_terms = true; /* at a row, that is the fit of loess's pseudo-inverse */
}

/* For ascending targets. */
static nf_code line_job(nf_run *run, const nf_loess_model *model, const double *at, size_t targets,
                        nf_local_job *job) {
    const nf_ball_rule *window = &model->surface.window;
    const nf_rows *rows = &model->sample.rows;
    *job = (nf_local_job){.rows = *rows,
                          .window = {.kernel = NF_TRICUBE, .neighbors = window->neighbors},
                          .degree = model->surface.degree,
                          .at = at,
                          .targets = targets};
    double least = rows->x[0], greatest = rows->x[rows->n - 1], *bandwidths;
    if (window->stretch == 1 || least == greatest)
        return NF_OK;
    NF_NEW(run, bandwidths, targets);
    for (size_t i = 0; i < targets; i++)
        bandwidths[i] = window->stretch * NF_MAX(at[i] - least, greatest - at[i]);
    job->window = (nf_window_rule){.kernel = NF_TRICUBE, .bandwidths = bandwidths};
    return NF_OK;
}

static nf_code prepare_line(nf_run *run, const nf_options *options, nf_loess_model *model) {
    const nf_rows *rows = &model->sample.rows;
    NF_TRY(nf_sample_prepare(run, model->data, &model->sample));
    model->n = rows->n, model->source = model->sample.source, model->y = rows->y;
    set_window(options, model);
    for (int axis = 0; axis < NF_AXES; axis++)
        model->surface.window.unit[axis] = fmax(rows->x[rows->n - 1] - rows->x[0], DBL_MIN);
    if (!options->robust)
        return NF_OK;
    nf_local_job job;
    NF_TRY(line_job(run, model, rows->x, rows->n, &job));
    nf_robustness *last = &model->robustness;
    nf_local_fits fits = {.subtract_from = rows->y};
    NF_NEW(run, fits.estimate, rows->n);
    NF_TRY(nf_robust_passes(run, &job, 1, last));
    for (int pass = 1;; pass++) {
        nf_round_residuals(last->residuals, rows->n, last->scale, ROBUST_CUTOFF);
        if (pass == options->robust)
            return NF_OK;
        NF_TRY(nf_robust_fit(run, &job, last, &fits));
        double *spent = last->residuals;
        last->residuals = fits.estimate, fits.estimate = spent;
        NF_TRY(nf_set_robust_scale(run, rows, last));
    }
}

nf_code nf_loess_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                         nf_loess_model *model) {
    *model = (nf_loess_model){.data = data};
    if (is_line(model))
        return prepare_line(run, options, model);
    nf_surface_job *job = &model->surface;
    nf_kept kept;
    NF_TRY(nf_kept_rows(run, data, &kept.rows, &kept.n));
    NF_TRY(nf_cloud_units(run, data, kept, options->scale != 0, job->window.unit));
    NF_TRY(nf_cloud_prepare(run, data, kept, job->window.unit, &job->rows));
    model->n = kept.n, model->source = job->rows.tree.source, model->y = job->rows.y;
    set_window(options, model);
    return nf_robust_surface(run, job, options->robust, 0);
}

static nf_surface_job without_robustness(const nf_loess_model *model) {
    nf_surface_job job = model->surface;
    job.rows.w = job.rows.prior, job.rows.misfit = NULL;
    return job;
}

static nf_code fit_surface_rows(nf_run *run, const nf_surface_job *job, const nf_loess_rows *rows) {
    double tolerance = 0;
    nf_surface_fits fits = {.field = {[NF_ESTIMATE] = rows->fitted,
                                      [NF_LEVERAGE] = rows->leverage,
                                      [NF_SQUARES] = rows->squares}};
    NF_TRY(nf_residual_tolerance(run, job, EXACT_NANOSECONDS, &tolerance));
    return nf_fit_rows(run, job, tolerance, &fits);
}

nf_code nf_loess_smooth(nf_run *run, const nf_loess_model *model, const double *y,
                        const nf_loess_rows *rows) {
    if (is_line(model)) {
        nf_local_job job;
        NF_TRY(line_job(run, model, model->sample.rows.x, model->n, &job));
        job.rows.y = y;
        nf_local_fits fits = {
            .estimate = rows->fitted, .leverage = rows->leverage, .variance = {rows->squares}};
        NF_TRY(nf_local_fit(run, &job, &fits));
    } else {
        nf_surface_job job = without_robustness(model);
        job.rows.y = y;
        NF_TRY(fit_surface_rows(run, &job, rows));
    }
    const double *w = is_line(model) ? model->sample.rows.w : model->surface.rows.prior;
    for (size_t i = 0; w && rows->leverage && i < model->n; i++)
        rows->leverage[i] *= w[i];
    return NF_OK;
}

nf_code nf_loess_robust_rows(nf_run *run, const nf_loess_model *model, double *fitted,
                             double *robustness) {
    const nf_robustness *last = &model->robustness;
    for (size_t i = 0; i < model->n; i++)
        robustness[i] = is_line(model) ? nf_bisquare(last->residuals[i], last->scale)
                                       : nf_robustness_of(&model->surface.rows, i);
    if (!is_line(model))
        return fit_surface_rows(run, &model->surface, &(nf_loess_rows){.fitted = fitted});
    nf_local_job job;
    NF_TRY(line_job(run, model, model->sample.rows.x, model->n, &job));
    return nf_robust_fit(run, &job, last, &(nf_local_fits){.estimate = fitted});
}

static nf_code inverse_weights(nf_run *run, const nf_loess_model *model, const double **inverse) {
    double *values = NULL;
    if (model->data->weights)
        NF_TRY(nf_padded_column(run, model->n, &values));
    for (size_t i = 0; values && i < model->n; i++)
        values[i] = 1 / nf_loess_weight(model, i);
    *inverse = values;
    return NF_OK;
}

static nf_code add_table(nf_run *run, const nf_options *options, size_t listed, size_t complete,
                         nf_result *result, nf_loess_curve *curve) {
    nf_table *table;
    *curve = (nf_loess_curve){.count = listed, .complete = complete};
    NF_TRY(nf_add_table(run, result, "fit", listed, &table));
    NF_TRY(nf_add_reals(run, result, table, "estimate", 1, &curve->estimate));
    if (options->intervals)
        NF_TRY(nf_add_reals(run, result, table, "se", 1, &curve->unit_variance));
    for (size_t column = 0; complete < listed && column < table->column_count; column++)
        nf_blank_column(table, &table->columns[column]);
    return NF_OK;
}

static nf_code predict_line(nf_run *run, const nf_loess_model *model, const nf_options *options,
                            nf_result *result, nf_loess_curve *curve) {
    const nf_rows *rows = &model->sample.rows;
    nf_targets targets;
    nf_local_job job;
    NF_TRY(nf_targets_prepare(run, model->data, options, &model->sample, rows->x[0],
                              rows->x[rows->n - 1], &targets));
    NF_TRY(add_table(run, options, targets.listed, targets.count, result, curve));
    NF_TRY(line_job(run, model, targets.at, targets.count, &job));
    nf_local_fits fits = {.slot = targets.slot, .estimate = curve->estimate};
    if (options->robust) {
        NF_TRY(nf_robust_fit(run, &job, &model->robustness, &fits));
        fits.estimate = NULL;
    }
    fits.variance[0] = curve->unit_variance;
    if (curve->unit_variance)
        NF_TRY(inverse_weights(run, model, &job.row_variance[0]));
    return fits.estimate || curve->unit_variance ? nf_local_fit(run, &job, &fits) : NF_OK;
}

static nf_code predict_surface(nf_run *run, const nf_loess_model *model, const nf_options *options,
                               nf_result *result, nf_loess_curve *curve) {
    nf_cloud_targets targets;
    nf_surface_job plain = without_robustness(model);
    NF_TRY(nf_cloud_targets_prepare(run, model->data, options, &plain.rows, plain.window.unit,
                                    &targets));
    const nf_kd_tree *points = &targets.complete.tree;
    NF_TRY(add_table(run, options, targets.listed, points->n, result, curve));
    nf_surface_fits fits = {0}, robust = {0};
    NF_TRY(nf_want_fields(run, options->robust ? &robust : &fits, NF_ESTIMATE, 1, points->n));
    if (curve->unit_variance) {
        NF_TRY(nf_want_fields(run, &fits, NF_VARIANCE, 1, points->n));
        NF_TRY(inverse_weights(run, model, &plain.row_variance));
    }
    if (options->robust)
        NF_TRY(nf_surface_fit(run, &model->surface, &targets.complete, &robust));
    if (!options->robust || curve->unit_variance)
        NF_TRY(nf_surface_fit(run, &plain, &targets.complete, &fits));
    for (size_t i = 0; i < points->n; i++) {
        curve->estimate[points->source[i]] =
            (options->robust ? &robust : &fits)->field[NF_ESTIMATE][i];
        if (curve->unit_variance)
            curve->unit_variance[points->source[i]] = fits.field[NF_VARIANCE][i];
    }
    return NF_OK;
}

nf_code nf_loess_predict(nf_run *run, const nf_loess_model *model, const nf_options *options,
                         nf_result *result, nf_loess_curve *curve) {
    return (is_line(model) ? predict_line : predict_surface)(run, model, options, result, curve);
}
