/* A fit with one predictor: choose, estimate, then say how sure that is. */
#include "api/fit.h"
#include "api/shortest.h"
#include "api/uncertainty.h"
#include "base/memo.h"
#include "errors/distinct.h"
#include "infer/covariance.h"
#include "infer/finish.h"
#include "infer/worst_case.h"
#include "likelihood/likelihood.h"
#include "quantile/fit.h"
#include "select/grid.h"
#include "smooth/robust.h"

#include <math.h>
#include <string.h>

/* How the rows are fitted: by least squares unless one of these is set. */
typedef struct method {
    const nf_robustness *robustness;
    const nf_counts *counts;
    double tau;
} method;

/* All that is known of one response, or one quantile of it, before there are any targets. */
typedef struct curve {
    nf_choice choice;
    nf_local_job at_rows; /* has no window unless robust passes or residuals need it */
    nf_robustness robustness;
    method how;
    nf_uncertainty uncertainty;
    nf_bounds bounds;
    nf_curve_summary about;
} curve;

typedef struct study {
    nf_sample sample;
    const curve **curves; /* each NULL unless a fitted model keeps it */
} study;

typedef struct curves {
    const nf_data *data;
    const nf_options *options;
    size_t count; /* one for each response, or for each quantile of one */
    study *study;
    nf_targets targets;
    nf_fit_columns columns;
    double *max_bias;     /* NULL unless the intervals are bounded */
    nf_row_columns rows;  /* NULL unless asked for */
    double *correlations; /* the same */
    double *kept_weight;  /* NULL unless those rows had robust passes */
} curves;

static nf_code fit_by(nf_run *run, method how, const nf_local_job *job, const nf_local_fits *fits) {
    if (how.tau > 0)
        return nf_quantile_fit(run, job, how.tau, fits);
    if (how.counts)
        return nf_likelihood_fit(run, how.counts, job, fits);
    return how.robustness ? nf_robust_fit(run, job, how.robustness, fits)
                          : nf_local_fit(run, job, fits);
}

static nf_code estimate(nf_run *run, const nf_targets *targets, const nf_local_job *job, method how,
                        const bool *widened, const nf_fit_columns *columns) {
    nf_local_fits fits = {.slot = targets->slot,
                          .stride = targets->listed,
                          .estimate = columns->estimate,
                          .bandwidth = columns->bandwidth,
                          .count = columns->count,
                          .status = columns->status};
    run->stage = "fitting";
    NF_TRY(fit_by(run, how, job, &fits));
    for (size_t i = 0; widened && i < targets->count; i++)
        if (widened[i])
            columns->status[nf_target_slot(targets, i)] |= NF_WIDENED;
    return NF_OK;
}

static nf_code fill_row_table(nf_run *run, const curves *self, size_t response,
                              const nf_local_job *at_rows, method how) {
    const nf_rows *rows = &at_rows->rows;
    size_t start = response * self->data->rows;
    double *residual = self->rows.residual + start;
    nf_local_fits fits = {.slot = self->study->sample.source,
                          .estimate = self->rows.fitted + start,
                          .leverage = self->rows.leverage + start};
    NF_TRY(fit_by(run, how, at_rows, &fits));
    for (size_t i = 0; i < rows->n; i++) {
        size_t row = nf_sample_source(&self->study->sample, i);
        residual[row] = rows->y[i] - fits.estimate[row];
        fits.leverage[row] *= nf_weight_of(rows, i);
        if (how.robustness) {
            double kept = nf_bisquare(how.robustness->residuals[i], how.robustness->scale);
            fits.leverage[row] *= kept;
            self->kept_weight[start + row] = kept;
        }
    }
    return NF_OK;
}

/* Auto's curve is kept within them too. Another window's estimate is as the user defined it. */
static bool bounds_targets(const nf_options *options, const nf_choice *choice) {
    return !options->deriv &&
           (nf_is_automatic(choice) || (options->intervals && options->bias <= NF_BIAS_AUTO));
}

static void keep_within_bounds(const curves *self, size_t response, const curve *fitted,
                               const nf_fit_columns *columns) {
    const nf_choice *choice = &fitted->choice;
    nf_bounds bounds = fitted->bounds;
    bool automatic = nf_is_automatic(choice);
    if (!isfinite(bounds.least) && !isfinite(bounds.greatest))
        return;
    if (bounds_targets(self->options, choice))
        nf_keep_within(bounds, &choice->rows, &self->targets, automatic, columns);
    for (size_t i = 0; automatic && self->rows.fitted && i < choice->rows.n; i++) {
        size_t row = response * self->data->rows + nf_sample_source(&self->study->sample, i);
        self->rows.fitted[row] = nf_clamp(self->rows.fitted[row], bounds.least, bounds.greatest);
        self->rows.residual[row] = choice->rows.y[i] - self->rows.fitted[row];
    }
}

/* A window that spans a few of the default grid's steps smooths away what falls between them. */
static nf_code find_resolving_grid(nf_run *run, const nf_options *options, const nf_choice *choice,
                                   double *grid) {
    const nf_rows *rows = &choice->rows;
    if (!choice->model.mesh.count)
        return NF_OK;
    double bandwidth = 0;
    if (!nf_is_automatic(choice))
        NF_TRY(nf_smoother_bandwidths(run, rows, &choice->selection.smoother, &rows->x[rows->n / 2],
                                      1, &bandwidth));
    if (bandwidth > 2 * (rows->x[rows->n - 1] - rows->x[0]) / NF_DEFAULT_GRID)
        return NF_OK;
    nf_profile fitted;
    NF_TRY(nf_fitted_curve(run, &choice->model, options->deriv, &fitted));
    *grid = NF_DEFAULT_GRID;
    return nf_resolving_grid(run, &fitted, grid);
}

static nf_code summarise_choice(nf_run *run, const nf_options *options, const nf_choice *choice,
                                nf_curve_summary *about) {
    *about = (nf_curve_summary){choice->selected,
                                choice->selection,
                                choice->model.correlation.dependence,
                                .clustered = choice->cluster != NULL,
                                .timed = choice->periods.count > 0,
                                .effective_df = NAN,
                                .residual_sd = NAN,
                                .curvature = choice->curvature};
    if (nf_is_automatic(choice))
        nf_summarise_correlation(&choice->model.assumed, about);
    return find_resolving_grid(run, options, choice, &about->resolving_grid);
}

static nf_code study_curve(nf_run *run, const curves *self, size_t response, curve *found) {
    const nf_options *options = self->options;
    nf_choice *choice = &found->choice;
    NF_TRY(nf_choose(run, self->data, options, &self->study->sample, response, &self->targets,
                     choice));
    if (choice->selection.shortest)
        NF_TRY(nf_choose_shortest(run, options, choice));
    NF_TRY(summarise_choice(run, options, choice, &found->about));
    const nf_rows *rows = &choice->rows;
    const nf_smoother *smoother = &choice->selection.smoother;
    found->at_rows = (nf_local_job){
        .rows = *rows, .degree = smoother->degree, .at = rows->x, .targets = rows->n};
    if (self->rows.fitted || options->robust)
        NF_TRY(nf_smoother_window(run, rows, smoother, rows->x, rows->n, &found->at_rows.window,
                                  NULL));
    if (options->robust)
        NF_TRY(nf_robust_passes(run, &found->at_rows, options->robust, &found->robustness));
    found->how = (method){options->robust ? &found->robustness : NULL,
                          options->family == NF_NORMAL ? NULL : &choice->counts, choice->tau};
    if (options->intervals || options->extras)
        NF_TRY(nf_study_errors(run, options, choice, &found->uncertainty, &found->about));
    found->bounds = (nf_bounds){-INFINITY, INFINITY};
    if (options->family == NF_NORMAL && (bounds_targets(options, choice) || self->rows.fitted))
        NF_TRY(nf_find_bounds(run, rows, &found->bounds));
    return NF_OK;
}

static nf_code evaluate_curve(nf_run *run, const curves *self, size_t response,
                              const curve *found) {
    const nf_options *options = self->options;
    const nf_targets *targets = &self->targets;
    nf_chosen_job chosen;
    NF_TRY(nf_lay_out_job(run, &found->choice, options, targets, &chosen));
    if (self->rows.fitted)
        NF_TRY(fill_row_table(run, self, response, &found->at_rows, found->how));
    const nf_bridges *bridges = &chosen.bridges;
    nf_fit_columns columns = nf_fit_columns_of(self->columns, targets, response), fitted = columns;
    if (bridges->blends)
        NF_TRY(nf_fit_columns_like(run, columns, bridges->fitted.count, &fitted));
    NF_TRY(estimate(run, &bridges->fitted, &chosen.job, found->how, chosen.widened, &fitted));
    if (fitted.se)
        NF_TRY(nf_add_uncertainty(run, &found->uncertainty, &chosen, options->level, &fitted));
    if (self->correlations)
        NF_TRY(
            nf_add_correlations(run, &found->uncertainty, &chosen, targets,
                                self->correlations + response * targets->listed * targets->listed));
    if (self->max_bias)
        NF_TRY(nf_find_worst_biases(run, &chosen.job, fitted.bandwidth, bridges, targets,
                                    found->choice.curvature,
                                    self->max_bias + response * targets->listed));
    if (bridges->blends)
        nf_cross_bridges(bridges, targets, &fitted, &columns);
    if (bridges->blends && columns.lower && options->bias <= NF_BIAS_AUTO)
        NF_TRY(nf_swell_in_gaps(run, &found->choice.model, bridges, targets, options->deriv,
                                options->level, &columns));
    keep_within_bounds(self, response, found, &columns);
    return NF_OK;
}

static nf_code fit_response(nf_run *run, const curves *self, size_t response,
                            nf_curve_summary *about) {
    nf_block *mark = nf_mark(run);
    const curve *found = self->study->curves[response];
    if (!found) {
        curve *studied;
        NF_NEW(run, studied, 1);
        NF_TRY(study_curve(run, self, response, studied));
        found = studied;
    }
    if (run->learning && (self->count == 1 || self->data->rows >= NF_LEAST_ROWS_TO_KEEP)) {
        self->study->curves[response] = found;
        nf_remember(run, NF_STAGE_STUDY, self->study);
        mark = nf_mark(run);
    }
    NF_TRY(evaluate_curve(run, self, response, found));
    *about = found->about;
    if (!nf_is_uncertain(self->options)) /* though the model's own fit may have been */
        about->has_variance = false, about->excess_width = 0;
    nf_release(run, mark);
    return NF_OK;
}

/* With nothing but estimates to compute, the responses share the windows and the Gram matrices. */
static nf_code estimate_together(nf_run *run, const curves *self) {
    const nf_targets *targets = &self->targets;
    const nf_fit_columns *first = &self->columns;
    nf_local_job job = {.rows = self->study->sample.rows,
                        .degree = self->options->degree,
                        .deriv = self->options->deriv,
                        .at = targets->at,
                        .targets = targets->count};
    NF_TRY(nf_given_window(run, self->options, job.rows.n, targets, &job.window));
    NF_TRY(estimate(run, targets, &job, (method){0}, NULL, first));
    for (size_t response = 1; response < job.rows.responses; response++) {
        nf_fit_columns columns = nf_fit_columns_of(*first, targets, response);
        memcpy(columns.bandwidth, first->bandwidth, targets->listed * sizeof *first->bandwidth);
        memcpy(columns.count, first->count, targets->listed * sizeof *first->count);
        memcpy(columns.status, first->status, targets->listed * sizeof *first->status);
    }
    return NF_OK;
}

static nf_code fit_each_response(nf_run *run, nf_result *result, const curves *self) {
    size_t responses = self->count, correlated = 0;
    int degree = 0;
    double grid = 0;
    nf_curve_summary about = {0};
    for (size_t response = 0; response < responses; response++) {
        NF_TRY(fit_response(run, self, response, &about));
        correlated += about.dependence != NF_INDEPENDENT;
        grid = fmax(grid, about.resolving_grid);
        int own = about.selection.smoother.degree;
        degree = response == 0 || own == degree ? own : NF_DEGREE_AUTO;
    }
    NF_TRY(nf_add_fit_facts(run, result, self->options, self->data->rows,
                            self->study->sample.rows.n, degree));
    if (self->options->intervals) {
        NF_TRY(nf_add_number(run, result, "level", self->options->level));
        NF_TRY(nf_add_text(run, result, "bias",
                           NF_BIAS_NAMES[NF_MAX(self->options->bias, NF_BIAS_AUTO)]));
        if (self->max_bias && (responses == 1 || !isnan(self->options->curvature)))
            NF_TRY(nf_add_number(run, result, "curvature", about.curvature));
    }
    if (grid > NF_DEFAULT_GRID)
        NF_TRY(nf_add_number(run, result, "resolving_grid", grid));
    if (responses == 1)
        return nf_describe_curve(run, result, self->options, &about);
    if (correlated == 0)
        return NF_OK;
    return nf_add_notice(run, result, NF_NOTICE_CORRELATED,
                         "the errors of %zu of the %zu %s are correlated along x", correlated,
                         responses, self->options->quantile.count ? "quantiles" : "responses");
}

static nf_code sort_rows(nf_run *run, curves *self) {
    NF_NEW(run, self->study, 1);
    NF_NEW(run, self->study->curves, self->count);
    for (size_t i = 0; i < self->count; i++)
        self->study->curves[i] = NULL;
    NF_TRY(nf_sample_to_choose_from(run, self->data, self->options, &self->study->sample));
    nf_remember(run, NF_STAGE_STUDY, self->study);
    return NF_OK;
}

nf_code nf_fit_curve(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    curves self = {.data = data,
                   .options = options,
                   .count = NF_MAX(data->responses, options->quantile.count),
                   .study = nf_recall(run, NF_STAGE_STUDY)};
    if (!self.study)
        NF_TRY(sort_rows(run, &self));
    const nf_sample *sample = &self.study->sample;
    const nf_rows *rows = &sample->rows;
    NF_TRY(nf_targets_prepare(run, data, options, sample, rows->x[0], rows->x[rows->n - 1],
                              &self.targets));
    NF_TRY(nf_add_fit_table(run, result, options, &self.targets, self.count, &self.columns));
    if (options->intervals && options->bias == NF_BIAS_BOUNDED)
        NF_TRY(nf_add_blank_reals(run, result, result->tables, "max_bias", self.count,
                                  &self.max_bias));
    if (options->extras & NF_RESIDUALS)
        NF_TRY(nf_add_row_table(run, result, data->rows, data->responses, &self.rows));
    if (options->extras & NF_RESIDUALS && options->robust)
        NF_TRY(nf_add_blank_reals(run, result, &result->tables[result->table_count - 1], "weight",
                                  data->responses, &self.kept_weight));
    if (options->correlations && options->intervals)
        NF_TRY(nf_add_correlation_table(run, result, "correlation", self.targets.listed,
                                        self.targets.listed, self.count, &self.correlations));
    if (!nf_studies_rows(options) && !options->robust && options->family == NF_NORMAL &&
        !options->quantile.count) {
        NF_TRY(estimate_together(run, &self));
        NF_TRY(nf_add_fit_facts(run, result, options, data->rows, rows->n, options->degree));
    } else {
        NF_TRY(fit_each_response(run, result, &self));
    }
    return nf_add_flag_summary(run, result, self.columns.status, self.targets.listed * self.count);
}
