#include "api/uncertainty.h"

#include <math.h>

#include "errors/distinct.h"
#include "infer/covariance.h"
#include "infer/finish.h"

/* Auto's window and the model's variance need nothing but the model's nodes. */
static bool needs_residuals(const nf_options *options, const nf_choice *choice) {
    bool by_model = options->variance == NF_UNSET ? options->bias != NF_BIAS_IGNORED
                                                  : options->variance >= NF_HAC;
    return choice->cluster || (options->extras & NF_RESIDUALS) ||
           (choice->tau == 0 && !(nf_is_automatic(choice) && by_model));
}

static bool needs_rows(const nf_options *options, const nf_choice *choice) {
    return needs_residuals(options, choice) || !nf_is_automatic(choice) || choice->periods.count ||
           options->bias > NF_BIAS_AUTO || options->extras || options->correlations ||
           (options->intervals & NF_PREDICTION);
}

static nf_code study_rows(nf_run *run, const nf_options *options, const nf_choice *choice,
                          nf_errors *errors) {
    errors->working.rows = choice->observed.rows;
    if (errors->model->mesh.count)
        NF_TRY(nf_working_rows(run, &choice->observed, errors->model, &errors->working));
    if (!needs_residuals(options, choice))
        return NF_OK;
    const nf_smoother *smoother = &choice->selection.smoother;
    const nf_rows *rows = &errors->working.rows;
    nf_window_rule window;
    NF_TRY(nf_smoother_window(run, rows, smoother, rows->x, rows->n, &window, NULL));
    return nf_residuals_of(run, rows, &window, smoother->degree, &errors->residuals);
}

/* For the curve as a wide window smooths it, a cycle that it averages out is part of the errors. */
static nf_code model_for_window(nf_run *run, const nf_choice *choice, double bandwidth,
                                nf_roughness *model) {
    static const double NODES_PER_BANDWIDTH = 8;
    const nf_rows *rows = &choice->rows;
    *model = choice->model;
    if (!(model->mesh.cycle.period > 0 && bandwidth > model->mesh.cycle.period))
        return NF_OK;
    double nodes = NODES_PER_BANDWIDTH * (rows->x[rows->n - 1] - rows->x[0]) / bandwidth;
    nf_roughness_request request = {.order = 2,
                                    .correlated = NF_ALWAYS_CORRELATED,
                                    .nodes = (size_t)fmax(nodes, (double)nf_serial_nodes(0))};
    return nf_fit_roughness(run, &choice->observed, &request, model);
}

/* If the fit passes through every row, or nearly, nothing but a family shows the noise. */
static bool shows_noise(const nf_errors *errors, const nf_local_job *job) {
    const nf_roughness *model = errors->model;
    double n = model->mesh.rows;
    if (job->deriv >= model->order)
        return false;
    return model->residual_df == INFINITY || (n > job->deriv + 3 && model->residual_df > 0 &&
                                              nf_has_residual(errors->residuals.trace / n));
}

static double variance_of_new_row(const nf_observations *observed) {
    double weight = 0;
    for (size_t i = 0; observed->variance && i < observed->rows.n; i++)
        weight += 1 / observed->variance[i];
    return observed->variance ? (double)observed->rows.n / weight : 1;
}

nf_code nf_study_errors(nf_run *run, const nf_options *options, const nf_choice *choice,
                        nf_uncertainty *found, nf_curve_summary *about) {
    const nf_smoother *smoother = &choice->selection.smoother;
    nf_errors *errors = &found->errors;
    *found = (nf_uncertainty){.model = choice->model, .errors.model = &found->model};
    double middle = choice->rows.x[choice->rows.n / 2], bandwidth = 0;
    if (!nf_is_automatic(choice) && nf_is_uncertain(options))
        NF_TRY(nf_smoother_bandwidths(run, &choice->rows, smoother, &middle, 1, &bandwidth));
    if (options->bias == NF_BIAS_CORRECTED || options->bias == NF_BIAS_IGNORED)
        NF_TRY(model_for_window(run, choice, bandwidth, &found->model));
    else if (options->bias <= NF_BIAS_AUTO && bandwidth > 0)
        about->excess_width =
            bandwidth / nf_typical_window(&choice->rows, &choice->automatic.smoother);
    if (needs_rows(options, choice))
        NF_TRY(study_rows(run, options, choice, errors));
    if (nf_is_automatic(choice))
        about->effective_df = choice->automatic.effective_df;
    nf_summarise_noise(&choice->observed, &found->model, &errors->residuals, about);
    if (!nf_is_uncertain(options))
        return NF_OK;

    nf_correlation correlation = found->model.assumed;
    if (choice->cluster)
        NF_TRY(nf_relate_by_cluster(run, choice->cluster, errors));
    if (choice->periods.count)
        NF_TRY(nf_relate_by_time(run, &choice->periods, errors, &correlation));
    nf_summarise_correlation(&correlation, about);
    found->job = (nf_interval_job){
        .smoother = nf_is_automatic(choice) ? &choice->automatic.smoother : smoother,
        .automatic = &choice->automatic,
        .errors = errors,
        .bias = options->bias == NF_UNSET ? NF_BIAS_AUTO : (nf_bias)options->bias,
        .variance = choice->request.correlated == NF_ALWAYS_CORRELATED || choice->periods.count
                        ? NF_HAC
                        : options->variance,
        .shortest = choice->selection.shortest,
        .linear = options->family == NF_NORMAL && choice->tau == 0 && !options->robust,
        .observed = choice->rows.y,
        .row_variance =
            options->intervals & NF_PREDICTION ? variance_of_new_row(&choice->observed) : 1};
    about->has_variance = true;
    about->dependence = found->model.correlation.dependence;
    about->variance = nf_variance_of_se(&found->job);
    return NF_OK;
}

nf_code nf_add_uncertainty(nf_run *run, const nf_uncertainty *found, const nf_chosen_job *chosen,
                           double level, const nf_fit_columns *columns) {
    nf_interval_job job = found->job;
    job.fit = chosen->job, job.targets = &chosen->bridges.fitted, job.level = level;
    if (shows_noise(&found->errors, &chosen->job))
        return nf_add_intervals(run, &job, columns);
    nf_leave_unknown(job.targets, columns);
    return NF_OK;
}

nf_code nf_add_correlations(nf_run *run, const nf_uncertainty *found, const nf_chosen_job *chosen,
                            const nf_targets *targets, double *correlations) {
    nf_interval_job job = found->job;
    job.fit = chosen->job;
    if (!shows_noise(&found->errors, &chosen->job))
        return NF_OK;
    return nf_correlate_curve(run, &job, &chosen->bridges, targets,
                              (nf_matrix){correlations, targets->listed, targets->listed});
}
