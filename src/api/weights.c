#include "smoother/weights.h"

#include "api/choice.h"
#include "api/units.h"
#include "smooth/table.h"

static nf_code add_weights(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    nf_sample sample;
    NF_TRY(nf_sample_to_choose_from(run, data, options, &sample));
    const nf_rows *rows = &sample.rows;
    nf_targets targets;
    NF_TRY(nf_targets_prepare(run, data, options, &sample, rows->x[0], rows->x[rows->n - 1],
                              &targets));
    nf_choice choice;
    nf_chosen_job chosen;
    NF_TRY(nf_choose(run, data, options, &sample, 0, &targets, &choice));
    NF_TRY(nf_lay_out_job(run, &choice, options, &targets, &chosen));
    NF_TRY(nf_add_fit_facts(run, result, options, data->rows, rows->n, chosen.job.degree));
    if (choice.selected)
        NF_TRY(nf_describe_selection(run, result, &choice.selection, NULL));
    return nf_add_weight_tables(run, result, data, &sample, &targets, &chosen.bridges, &chosen.job,
                                chosen.widened);
}

static nf_code weigh(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    options->intervals = NF_NO_INTERVALS;
    NF_TRY(nf_settle_smoothing(run, data, options));
    return nf_in_moderate_units(run, data, options, result, add_weights, NF_UNITS_OF_Y);
}

nf_code nf_prediction_weights(const nf_data *data, const nf_options *options, nf_result **result,
                              nf_error *error) {
    return nf_call(NF_FOR_WEIGHTS, weigh, data, options, result, error);
}
