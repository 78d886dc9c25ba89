#include "theory/conditional.h"

#include <math.h>

#include "smooth/table.h"

/* σ² of each row, in the sample's order. */
static nf_code row_variances(nf_run *run, nf_list sigma, const nf_sample *sample,
                             const double **variances) {
    if (sigma.count > 1 && sigma.count != sample->input_rows)
        return nf_fail(run, NF_BAD_OPTION, "sigma has %zu values, and needs 1 or one per row (%zu)",
                       sigma.count, sample->input_rows);
    double *squares;
    NF_NEW(run, squares, sample->rows.n);
    for (size_t i = 0; i < sample->rows.n; i++) {
        double value =
            sigma.count ? sigma.values[sigma.count > 1 ? nf_sample_source(sample, i) : 0] : 1;
        squares[i] = value * value;
        if (!(value >= 0 && isfinite(squares[i])))
            return nf_fail(run, NF_BAD_OPTION, "sigma must be finite and not negative, not %g",
                           value);
    }
    *variances = squares;
    return NF_OK;
}

static nf_code add_errors(nf_run *run, const nf_local_job *job, const nf_targets *targets,
                          nf_list truth, nf_result *result) {
    nf_local_fits fits = {.slot = targets->slot, .stride = targets->listed};
    nf_table *table;
    double *x, *bias = NULL, *mse = NULL;
    NF_TRY(nf_add_table(run, result, "error", targets->listed, &table));
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    NF_TRY(nf_add_blank_reals(run, result, table, "expected", 1, &fits.estimate));
    NF_TRY(nf_add_blank_reals(run, result, table, "variance", 1, &fits.variance[0]));
    if (truth.count) {
        NF_TRY(nf_add_reals(run, result, table, "bias", 1, &bias));
        NF_TRY(nf_add_reals(run, result, table, "mse", 1, &mse));
    }
    NF_TRY(nf_add_blank_reals(run, result, table, "sum_of_squares", 1, &fits.variance[1]));
    NF_TRY(nf_add_blank_reals(run, result, table, "bandwidth", 1, &fits.bandwidth));
    NF_TRY(nf_add_integers(run, result, table, "count", 1, &fits.count));
    NF_TRY(nf_add_status(run, result, table, 1, &fits.status));
    for (size_t i = 0; i < table->rows; i++) {
        x[i] = targets->given[i];
        fits.count[i] = 0;
        fits.status[i] = NF_EMPTY;
    }
    NF_TRY(nf_local_fit(run, job, &fits));
    for (size_t i = 0; bias && i < table->rows; i++) {
        bias[i] = fits.estimate[i] - truth.values[i];
        mse[i] = bias[i] * bias[i] + fits.variance[0][i];
    }
    return nf_add_flag_summary(run, result, fits.status, table->rows);
}

nf_code nf_add_conditional_error(nf_run *run, const nf_data *data, const nf_options *options,
                                 nf_result *result) {
    nf_sample sample;
    nf_targets targets;
    NF_TRY(nf_sample_prepare(run, data, &sample));
    nf_local_job job = {.rows = sample.rows, .degree = options->degree, .deriv = options->deriv};
    size_t n = sample.rows.n;
    NF_TRY(nf_targets_prepare(run, data, options, &sample, job.rows.x[0], job.rows.x[n - 1],
                              &targets));
    if (options->truth.count && options->truth.count != targets.listed)
        return nf_fail(run, NF_BAD_OPTION, "truth has %zu values, and needs one per target (%zu)",
                       options->truth.count, targets.listed);
    job.at = targets.at;
    job.targets = targets.count;
    NF_TRY(nf_given_window(run, options, n, &targets, &job.window));
    NF_TRY(row_variances(run, options->sigma, &sample, &job.row_variance[0]));
    NF_TRY(nf_add_fit_facts(run, result, options, data->rows, n, options->degree));
    return add_errors(run, &job, &targets, options->truth, result);
}
