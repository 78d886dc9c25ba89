/* nf_fit with two to four predictors. */
#include "api/surface.h"

#include "api/fit.h"
#include "base/memo.h"
#include "infer/finish.h"
#include "select/select.h"
#include "surface/covariance.h"
#include "surface/distant.h"
#include "surface/intervals.h"
#include "surface/table.h"

static nf_code add_choice(nf_run *run, const nf_surface_study *study, const nf_options *options,
                          nf_result *result) {
    static const char *const METHODS[] = {"auto", "rot", "plugin", "cv", "gcv", "aicc"};
    static const char *const BANDWIDTHS[] = {"bandwidth_1", "bandwidth_2", "bandwidth_3",
                                             "bandwidth_4"};
    const nf_surface_choice *choice = &study->choice;
    NF_TRY(nf_add_text(run, result, "method", METHODS[nf_selector_of(options)]));
    if (!isnan(choice->span))
        NF_TRY(nf_add_number(run, result, "span", choice->span));
    for (int axis = 0; isnan(choice->span) && axis < study->job.rows.tree.axes; axis++)
        NF_TRY(nf_add_number(run, result, BANDWIDTHS[axis], choice->window.unit[axis]));
    return nf_add_number(run, result, "at_bound", choice->at_bound);
}

static nf_code add_grid(nf_run *run, const nf_cloud_targets *targets, nf_result *result) {
    static const char *const GRIDS[] = {"grid_1", "grid_2", "grid_3", "grid_4"};
    int axes = targets->complete.tree.axes;
    bool equal = true;
    for (int axis = 0; axis < axes; axis++)
        equal &= targets->steps[axis] == targets->steps[0];
    for (int axis = 0; targets->steps[0] && axis < (equal ? 1 : axes); axis++)
        NF_TRY(
            nf_add_number(run, result, equal ? "grid" : GRIDS[axis], (double)targets->steps[axis]));
    return NF_OK;
}

static nf_code add_facts(nf_run *run, const nf_surface_study *study, const nf_options *options,
                         const nf_cloud_targets *targets, nf_result *result) {
    const nf_kd_tree *rows = &study->job.rows.tree;
    const nf_surface_errors *errors = &study->errors;
    NF_TRY(nf_add_fit_facts(run, result, options, study->input_rows, rows->n, study->job.degree));
    NF_TRY(nf_add_number(run, result, "predictors", rows->axes));
    NF_TRY(add_grid(run, targets, result));
    if (options->intervals) {
        NF_TRY(nf_add_number(run, result, "level", options->level));
        NF_TRY(nf_add_text(run, result, "bias", NF_BIAS_NAMES[errors->bias]));
    }
    if (nf_is_uncertain(options))
        NF_TRY(nf_add_text(run, result, "variance",
                           errors->clusters.error ? "cluster" : NF_VARIANCE_NAMES[errors->kind]));
    if (!isnan(study->dispersion))
        NF_TRY(nf_add_number(run, result, "dispersion", study->dispersion));
    return nf_window_is_given(options) ? NF_OK : add_choice(run, study, options, result);
}

static nf_code describe_interpolation(nf_run *run, double tolerance, const nf_surface_fits *fits,
                                      nf_result *result) {
    NF_TRY(nf_add_number(run, result, "tolerance", tolerance));
    NF_TRY(nf_add_number(run, result, "interpolated", (double)fits->interpolated));
    NF_TRY(nf_add_number(run, result, "checked", (double)fits->checked));
    return nf_add_number(run, result, "interpolation_error", fits->worst_error);
}

/* Before the intervals, which are then centred on what is kept. */
static void keep_plausible(const nf_surface_study *study, const nf_kd_tree *targets, double *fits,
                           double *column) {
    nf_bounds plausible = study->errors.automatic.plausible;
    for (size_t i = 0; i < targets->n; i++)
        if (nf_is_in_box(targets, i, &study->job.rows.tree.root->box))
            column[targets->source[i]] = fits[i] =
                nf_clamp(fits[i], plausible.least, plausible.greatest);
}

/* Within the rows' range of each predictor. Auto's surface is kept within them too; another
 * window's estimate is as the user defined it. */
static void keep_within_bounds(const nf_surface_study *study, const nf_kd_tree *targets,
                               const nf_fit_columns *columns) {
    const nf_box *box = &study->job.rows.tree.root->box;
    nf_fit_columns kept = study->errors.bias == NF_BIAS_AUTO
                              ? *columns
                              : (nf_fit_columns){.estimate = columns->estimate};
    for (size_t i = 0; i < targets->n; i++)
        if (nf_is_in_box(targets, i, box))
            nf_keep_target_within(study->bounds, targets->source[i], study->errors.is_automatic,
                                  &kept);
}

/* To the table "rows", which is the last: the share of its weight that each row kept. */
static nf_code add_kept_weights(nf_run *run, const nf_cloud *rows, nf_result *result) {
    double *kept;
    NF_TRY(nf_add_blank_reals(run, result, &result->tables[result->table_count - 1], "weight", 1,
                              &kept));
    for (size_t i = 0; i < rows->tree.n; i++)
        kept[rows->tree.source[i]] = rows->w[i] / (rows->prior ? rows->prior[i] : 1);
    return NF_OK;
}

nf_code nf_evaluate_surface(nf_run *run, const nf_surface_study *study, const nf_data *data,
                            const nf_options *options, nf_result *result) {
    const nf_surface_errors *errors = &study->errors;
    bool uncertain = nf_is_uncertain(options), at_once = uncertain && errors->is_linear;
    nf_surface_job job = at_once ? nf_working_job(&study->job, errors) : study->job;
    nf_cloud_targets targets;
    nf_fit_columns columns;
    nf_surface_fits fits = {0};
    run->stage = "fitting";
    NF_TRY(nf_cloud_targets_prepare(run, data, options, &job.rows, job.window.unit, &targets));
    NF_TRY(nf_add_surface_table(run, result, options, &targets, nf_surface_width(&job), &columns));
    if (options->extras & NF_RESIDUALS)
        NF_TRY(nf_add_surface_rows(
            run, result, &study->job, study->input_rows, study->row_tolerance,
            errors->is_automatic ? study->bounds : (nf_bounds){-INFINITY, INFINITY}));
    if (options->extras & NF_RESIDUALS && options->robust)
        NF_TRY(add_kept_weights(run, &study->job.rows, result));
    if (at_once)
        NF_TRY(nf_want_variances(run, &job, targets.complete.tree.n, &fits));
    NF_TRY(nf_fill_surface_table(run, &job, &targets, &columns, &fits));
    if (errors->is_automatic && !job.deriv)
        keep_plausible(study, &targets.complete.tree, fits.field[NF_ESTIMATE], columns.estimate);
    nf_flag_distant(&job.rows.tree, study->near, &targets, &columns);
    if (uncertain)
        NF_TRY(nf_surface_intervals(run, &job, errors, &targets, &fits, options->level, &columns));
    if (options->correlations && options->intervals)
        NF_TRY(nf_correlate_surface(run, &study->job, errors, &targets, result));
    if (!job.deriv && (isfinite(study->bounds.least) || isfinite(study->bounds.greatest)))
        keep_within_bounds(study, &targets.complete.tree, &columns);

    NF_TRY(add_facts(run, study, options, &targets, result));
    if (job.tolerance > 0)
        NF_TRY(describe_interpolation(run, job.tolerance, &fits, result));
    return nf_add_flag_summary(run, result, columns.status, targets.listed);
}

nf_code nf_fit_surface(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    nf_surface_study *study = nf_recall(run, NF_STAGE_STUDY);
    if (!study) {
        NF_NEW(run, study, 1);
        NF_TRY(nf_study_surface(run, data, options, study));
        nf_remember(run, NF_STAGE_STUDY, study);
    }
    return nf_evaluate_surface(run, study, data, options, result);
}
