#include "api/choice.h"

#include "api/units.h"
#include "bandwidth/working.h"
#include "variance/pseudo.h"

static nf_code prepare_counts(nf_run *run, const nf_data *data, const nf_options *options,
                              const nf_sample *sample, bool selects, nf_choice *choice) {
    NF_TRY(nf_counts_prepare(run, data, (nf_family)options->family, sample, &choice->rows,
                             &choice->counts));
    choice->clean = choice->rows = choice->counts.rows;
    if (!selects && !options->intervals && !options->extras)
        return NF_OK;
    nf_request request = nf_request_of(options, choice->cluster);
    return nf_working_rows(run, &choice->counts, &request, &choice->clean);
}

/* Only unequal weights and a model's variances are studied in blocks, which may split ties. */
nf_code nf_sample_to_choose_from(nf_run *run, const nf_data *data, const nf_options *options,
                                 nf_sample *sample) {
    bool in_blocks = data->weights || options->family != NF_NORMAL || options->quantile.count;
    return in_blocks && nf_studies_rows(options) ? nf_sample_prepare_ordered(run, data, sample)
                                                 : nf_sample_prepare(run, data, sample);
}

nf_code nf_choose(nf_run *run, const nf_data *data, const nf_options *options,
                  const nf_sample *sample, size_t response, const nf_targets *targets,
                  nf_choice *choice) {
    if (data->cluster)
        NF_TRY(nf_refuse(run, data, options, "time variance", "with cluster"));
    if (options->variance != NF_UNSET && options->variance != NF_HAC)
        NF_TRY(nf_refuse(run, data, options, "time", "unless the variance is hac"));
    const nf_rows *rows = &choice->rows;
    *choice = (nf_choice){.rows = sample->rows, .selected = !nf_window_is_given(options)};
    bool selects = choice->selected || options->degree == NF_DEGREE_AUTO;
    if (options->quantile.count) {
        choice->tau = options->quantile.values[response];
        response = 0;
    }
    if (rows->responses) {
        choice->rows.y += response * rows->n;
        choice->rows.responses = 1;
    } else if (selects) {
        return nf_fail(run, NF_BAD_DATA, "y is needed to select a window or a degree");
    }
    choice->clean = *rows;
    if (options->robust && (selects || options->intervals || (options->extras & NF_CORRECTED))) {
        double *values;
        NF_NEW(run, values, rows->n);
        NF_TRY(nf_pseudo_values(run, rows, values));
        choice->clean.y = values;
    }
    if (rows->responses && nf_studies_rows(options)) {
        NF_TRY(nf_check_size(run, "x", (double[]){rows->x[0], rows->x[rows->n - 1]}, 2,
                             NF_LARGEST_TO_SUM));
        NF_TRY(nf_check_size(run, "y", choice->clean.y, rows->n, NF_LARGEST_TO_SQUARE));
    }
    NF_TRY(nf_sample_column(run, sample, data->cluster, &choice->cluster));
    NF_TRY(nf_sample_column(run, sample, data->time, &choice->time));
    if (choice->tau > 0)
        return nf_choose_for_quantile(run, options, targets, choice);
    if (options->family != NF_NORMAL)
        NF_TRY(prepare_counts(run, data, options, sample, selects, choice));
    return nf_choose_window(run, options, targets, choice);
}

nf_code nf_choose_window(nf_run *run, const nf_options *options, const nf_targets *targets,
                         nf_choice *choice) {
    if (choice->selected)
        return nf_select_window(run, &choice->clean, options, choice->cluster, &choice->selection);

    nf_smoother *smoother = &choice->selection.smoother;
    NF_TRY(nf_given_window(run, options, choice->rows.n, targets, &choice->given));
    NF_TRY(nf_smoother_given(run, &choice->given, options->degree, targets->at, targets->count,
                             smoother));
    if (options->degree == NF_DEGREE_AUTO)
        NF_TRY(nf_select_degree(run, &choice->clean, options->deriv, smoother));
    return NF_OK;
}

nf_code nf_chosen_job(nf_run *run, const nf_choice *choice, const nf_options *options,
                      const nf_targets *targets, nf_local_job *job, const bool **widened) {
    const nf_smoother *smoother = &choice->selection.smoother;
    *job = (nf_local_job){.rows = choice->rows,
                          .window = choice->given,
                          .degree = smoother->degree,
                          .deriv = options->deriv,
                          .at = targets->at,
                          .targets = targets->count};
    *widened = NULL;
    if (!choice->selected)
        return NF_OK;
    return nf_smoother_window(run, &choice->rows, smoother, job->at, job->targets, &job->window,
                              widened);
}
