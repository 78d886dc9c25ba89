#include "api/fit.h"
#include "smooth/table.h"

nf_code nf_fit_curve(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    if (!nf_window_is_given(options) || options->intervals || options->extras || options->robust ||
        options->degree == NF_DEGREE_AUTO)
        return nf_fail(run, NF_BAD_OPTION, "give a window and a degree, and intervals=none");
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
    nf_fit_columns columns;
    NF_TRY(nf_add_fit_table(run, result, options, &targets, 1, &columns));
    nf_local_fits fits = {.slot = targets.slot,
                          .estimate = columns.estimate,
                          .bandwidth = columns.bandwidth,
                          .count = columns.count,
                          .status = columns.status};
    NF_TRY(nf_local_fit(run, &job, &fits));
    NF_TRY(nf_add_fit_facts(run, result, options, data->rows, rows->n, options->degree));
    return nf_add_flag_summary(run, result, columns.status, targets.listed);
}
