#include "api/trend.h"

#include "api/fit.h"
#include "base/scan.h"
#include "response/pseudo.h"
#include "seasonal/pool.h"
#include "smooth/sample.h"

/* In fewer rows the test for serial errors misses too many, so they are taken for granted. */
enum { FEWEST_TO_TEST = 400 };

/* A window under this share of the period follows events, not a trend. */
static const double NARROWEST = 0.25;

/* The means that hide such events are over this share of the period, or of the range of x. */
static const double OF_PERIOD = 0.125, OF_RANGE = 0.01;

static nf_code fit_anew(nf_run *run, nf_data data, nf_options options, nf_result **fit) {
    nf_result_free(*fit);
    *fit = NULL;
    NF_TRY(nf_result_new(run, NULL, fit));
    return nf_fit_any(run, &data, &options, *fit);
}

static nf_code fit_means(nf_run *run, const nf_data *adjusted, nf_options options, double period,
                         nf_result **fit) {
    nf_sample sample;
    NF_TRY(nf_sample_prepare_ordered(run, adjusted, &sample));
    nf_rows rows = sample.rows, means;
    if (options.robust) {
        double *values;
        NF_NEW(run, values, rows.n);
        NF_TRY(nf_pseudo_values(run, &rows, values));
        rows.y = values, options.robust = 0;
    }
    double width = fmin(OF_PERIOD * period, OF_RANGE * (rows.x[rows.n - 1] - rows.x[0]));
    NF_TRY(nf_pool_runs(run, &rows, width, &means));
    if (2 * means.n > rows.n + 2)
        return NF_OK;
    options.at_data = NF_UNSET, options.at = (nf_list){adjusted->x, adjusted->rows};
    NF_TRY(fit_anew(run, (nf_data){means.n, means.x, means.y, 1, 1, .weights = means.w}, options,
                    fit));
    nf_drop_fact(*fit, "residual_sd");
    nf_drop_fact(*fit, "serial_correlation");
    return NF_OK;
}

nf_code nf_fit_trend(nf_run *run, const nf_data *adjusted, const nf_options *options, double period,
                     nf_result **fit) {
    nf_block *mark = nf_mark(run);
    nf_options own = *options;
    const uint32_t *kept;
    size_t rows = 0;
    *fit = NULL;
    NF_TRY(nf_kept_rows(run, adjusted, &kept, &rows));
    own.at_data = 1, own.variance = rows < FEWEST_TO_TEST ? NF_HAC : NF_UNSET;
    NF_TRY(fit_anew(run, *adjusted, own, fit));
    nf_scan bandwidths = nf_scan_block(nf_reals(*fit, "bandwidth"), adjusted->rows);
    if (isnan(own.bandwidth) && bandwidths.least < NARROWEST * period)
        NF_TRY(fit_means(run, adjusted, own, period, fit));
    nf_release(run, mark);
    return NF_OK;
}
