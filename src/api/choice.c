#include "api/choice.h"

#include "api/units.h"
#include "response/pseudo.h"
#include "response/quantile.h"
#include "select/piecewise.h"

/* A window that a criterion or a formula selects holds this many rows more than it needs. */
enum { SPARE_ROWS = 2 };

/* Only unequal weights and variances are studied in blocks, which may split ties. */
nf_code nf_sample_to_choose_from(nf_run *run, const nf_data *data, const nf_options *options,
                                 nf_sample *sample) {
    bool in_blocks = data->weights || options->family != NF_NORMAL || options->quantile.count;
    return in_blocks && nf_studies_rows(options) ? nf_sample_prepare_ordered(run, data, sample)
                                                 : nf_sample_prepare(run, data, sample);
}

static nf_code observe(nf_run *run, const nf_options *options, nf_choice *choice) {
    nf_rows rows = choice->rows;
    if (options->robust) {
        double *values;
        NF_NEW(run, values, rows.n);
        NF_TRY(nf_pseudo_values(run, &rows, values));
        rows.y = values;
    }
    NF_TRY(
        nf_check_size(run, "x", (double[]){rows.x[0], rows.x[rows.n - 1]}, 2, NF_LARGEST_TO_SUM));
    NF_TRY(nf_check_size(run, "y", rows.y, rows.n, NF_LARGEST_TO_SQUARE));
    if (choice->tau > 0)
        return nf_observe_quantile(run, &rows, choice->tau, &choice->observed);
    return options->family == NF_NORMAL
               ? nf_observe_means(run, &rows, &choice->observed)
               : nf_observe_counts(run, &choice->counts, &choice->observed);
}

/* A time that follows x says only that the errors are serial along x. */
static nf_code read_labels(nf_run *run, const nf_data *data, const nf_options *options,
                           const nf_sample *sample, nf_choice *choice) {
    const double *time;
    NF_TRY(nf_sample_column(run, sample, data->cluster, &choice->cluster));
    NF_TRY(nf_sample_column(run, sample, data->time, &time));
    nf_correlation_prior correlated = time || choice->cluster       ? NF_CORRELATED_IF_LIKELIER
                                      : options->variance == NF_HAC ? NF_ALWAYS_CORRELATED
                                                                    : NF_CORRELATED_IF_EVIDENT;
    if (time)
        NF_TRY(nf_groups_find(run, time, sample->rows.n, &choice->periods));
    if (choice->periods.count > 1 && nf_groups_follow_x(&choice->periods, sample->rows.n))
        correlated = NF_ALWAYS_CORRELATED, choice->periods.count = 0;
    choice->request =
        (nf_roughness_request){.order = NF_MAX(options->deriv + 1, 2), .correlated = correlated};
    return NF_OK;
}

static nf_code select_automatic(nf_run *run, const nf_options *options, nf_choice *choice) {
    bool own = nf_is_automatic(choice);
    nf_degrees degrees = {NF_MIN(options->deriv + 1, NF_MAX_DEGREE),
                          NF_MIN(options->deriv + 2, NF_MAX_DEGREE)};
    if (own && options->degree != NF_DEGREE_AUTO)
        degrees = (nf_degrees){options->degree, options->degree};
    NF_TRY(nf_select_auto_window(run, &choice->model,
                                 own ? (nf_kernel)options->kernel : NF_AUTO_KERNEL, degrees,
                                 options->deriv, &choice->automatic));
    if (own) {
        choice->selection.smoother = choice->automatic.smoother;
        choice->selection.value = nf_typical_window(&choice->rows, &choice->selection.smoother);
    }
    return NF_OK;
}

/* By a criterion or a formula, for a family on its working rows. */
static nf_code select_otherwise(nf_run *run, const nf_options *options, nf_choice *choice) {
    nf_working working = {.rows = choice->observed.rows};
    if (options->family != NF_NORMAL)
        NF_TRY(nf_working_rows(run, &choice->observed, &choice->model, &working));
    if (!choice->selected)
        return nf_select_degree(run, &working.rows, options->deriv, &choice->selection.smoother);
    int degree = nf_degrees_to_try(options->degree, options->deriv).lowest;
    size_t spare_rows = SPARE_ROWS + (choice->tau > 0 ? nf_spare_rows_for(choice->tau, degree) : 0);
    return nf_select_constant(run, &working.rows, options, spare_rows, &choice->selection);
}

/* A bound on the second derivative gives a degree above 1 nothing to gain. */
static nf_smoother shortest_smoother(const nf_options *options) {
    return (nf_smoother){.kernel = (nf_kernel)options->kernel,
                         .degree = options->degree == NF_DEGREE_AUTO ? 1 : options->degree,
                         .widen = true,
                         .spare_rows = SPARE_ROWS};
}

nf_code nf_choose(nf_run *run, const nf_data *data, const nf_options *options,
                  const nf_sample *sample, size_t response, const nf_targets *targets,
                  nf_choice *choice) {
    *choice = (nf_choice){.rows = sample->rows,
                          .curvature = options->curvature,
                          .selected = !nf_window_is_given(options),
                          .selection.method = nf_selector_of(options)};
    choice->selection.shortest = options->bias == NF_BIAS_BOUNDED && nf_is_automatic(choice);
    bool selects = choice->selected || options->degree == NF_DEGREE_AUTO;
    bool uncertain = targets && nf_is_uncertain(options);
    if (options->quantile.count)
        choice->tau = options->quantile.values[response], response = 0;
    if (choice->rows.responses) {
        choice->rows.y += response * choice->rows.n;
        choice->rows.responses = 1;
    } else if (selects) {
        return nf_fail(run, NF_BAD_DATA, "y is needed to select a window or a degree");
    }
    if (options->family != NF_NORMAL) {
        NF_TRY(nf_counts_prepare(run, data, (nf_family)options->family, sample, &choice->rows,
                                 &choice->counts));
        choice->rows = choice->counts.rows;
    }
    if (!choice->selected && targets) {
        nf_window_rule given;
        NF_TRY(nf_given_window(run, options, choice->rows.n, targets, &given));
        NF_TRY(nf_smoother_given(run, &given, options->degree, targets->at, targets->count,
                                 &choice->selection.smoother));
    }
    if (!choice->rows.responses || !nf_studies_rows(options))
        return NF_OK;
    NF_TRY(read_labels(run, data, options, sample, choice));
    NF_TRY(observe(run, options, choice));
    run->stage = "selecting the window";
    if (options->bias == NF_BIAS_BOUNDED && isnan(choice->curvature))
        NF_TRY(nf_piecewise_curvature(run, &choice->rows, &choice->curvature));
    if (uncertain || nf_is_automatic(choice) || choice->selection.shortest ||
        options->family != NF_NORMAL)
        NF_TRY(nf_fit_roughness(run, &choice->observed, &choice->request, &choice->model));
    if (choice->selection.shortest) {
        choice->selection.smoother = shortest_smoother(options);
        return NF_OK;
    }
    if (nf_is_automatic(choice) || (uncertain && options->bias <= NF_BIAS_AUTO))
        NF_TRY(select_automatic(run, options, choice));
    return selects && !nf_is_automatic(choice) ? select_otherwise(run, options, choice) : NF_OK;
}

nf_code nf_lay_out_job(nf_run *run, const nf_choice *choice, const nf_options *options,
                       const nf_targets *targets, nf_chosen_job *chosen) {
    const nf_smoother *smoother = &choice->selection.smoother;
    nf_profile guide;
    if (nf_is_automatic(choice))
        NF_TRY(nf_fitted_curve(run, &choice->model, options->deriv, &guide));
    NF_TRY(nf_find_bridges(run, &choice->rows, smoother, nf_is_automatic(choice) ? &guide : NULL,
                           targets, &chosen->bridges));
    nf_local_job *job = &chosen->job;
    *job = (nf_local_job){.rows = choice->rows,
                          .degree = smoother->degree,
                          .deriv = options->deriv,
                          .at = chosen->bridges.fitted.at,
                          .targets = chosen->bridges.fitted.count};
    chosen->widened = NULL;
    if (!choice->selected)
        return nf_given_window(run, options, choice->rows.n, targets, &job->window);
    return nf_smoother_window(run, &choice->rows, smoother, job->at, job->targets, &job->window,
                              &chosen->widened);
}
