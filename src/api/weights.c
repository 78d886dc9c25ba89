#include "smooth/weights.h"

#include "api/call.h"
#include "smooth/table.h"

static nf_code weigh(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    NF_TRY(nf_refuse(run, data, options, "robust",
                     "for prediction weights: a robust fit is not linear in y"));
    NF_TRY(nf_settle_smoothing(run, data, options));
    if (data->predictors > 1 || data->responses > 1)
        return nf_fail(run, NF_BAD_DATA, "prediction weights take one predictor and one response");
    if (!nf_window_is_given(options) || options->degree == NF_DEGREE_AUTO)
        return nf_fail(run, NF_BAD_OPTION, "give a window and a degree");
    nf_sample sample;
    NF_TRY(nf_sample_prepare(run, data, &sample));
    const nf_rows *rows = &sample.rows;
    nf_targets targets;
    NF_TRY(nf_targets_prepare(run, data, options, &sample, rows->x[0], rows->x[rows->n - 1],
                              &targets));
    nf_local_job job = {.rows = *rows,
                        .degree = options->degree,
                        .deriv = options->deriv,
                        .at = targets.at,
                        .targets = targets.count};
    NF_TRY(nf_given_window(run, options, rows->n, &targets, &job.window));
    NF_TRY(nf_add_fit_facts(run, result, options, data->rows, rows->n, job.degree));
    return nf_add_weight_tables(run, result, data, &sample, &targets, &job, NULL);
}

nf_code nf_prediction_weights(const nf_data *data, const nf_options *options, nf_result **result,
                              nf_error *error) {
    return nf_call(NF_FOR_WEIGHTS, weigh, data, options, result, error);
}
