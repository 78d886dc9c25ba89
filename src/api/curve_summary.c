#include "api/curve_summary.h"

#include <math.h>

#include "api/call.h"
#include "variance/model.h"
#include "variance/sites.h"

/* From this many times auto's bandwidth on, intervals look out of keeping with the estimate. */
static const double PLAINLY_TOO_WIDE = 12;

void nf_summarise_residuals(const nf_rows *rows, const nf_residuals *residuals,
                            nf_curve_summary *about) {
    about->effective_df = residuals->trace;
    if (rows->model) {
        about->dispersion = nf_dispersion(rows, residuals);
        return;
    }
    double squares = 0, weight = 0, n = (double)rows->n;
    for (size_t i = 0; i < rows->n; i++) {
        squares += nf_weight_of(rows, i) * residuals->residual[i] * residuals->residual[i];
        weight += nf_weight_of(rows, i);
    }
    if (nf_has_residual(residuals->trace / n))
        about->residual_sd = sqrt(squares / weight * n / (n - residuals->trace));
}

static const char *variance_name(const nf_curve_summary *about) {
    if (about->clustered)
        return "cluster";
    return about->variance == NF_MODEL ? "model" : NF_VARIANCE_NAMES[about->variance];
}

static nf_code describe_correlation(nf_run *run, nf_result *result, const nf_options *options,
                                    const nf_curve_summary *about) {
    bool hac = about->has_variance && !about->clustered && about->variance == NF_HAC;
    if (hac) {
        NF_TRY(nf_add_number(run, result, "serial_correlation", about->serial.correlation));
        NF_TRY(nf_add_number(run, result, "variance_inflation", about->serial.inflation));
    }
    if (!about->correlated || options->variance == NF_HAC)
        return NF_OK;
    bool automatic = about->selected && about->selection.method == NF_AUTO;
    if (!about->has_variance)
        return nf_add_notice(run, result,
                             "the errors are correlated along x; the bandwidth allows for that");
    if (!hac)
        return nf_add_notice(run, result,
                             "the errors are correlated along x, so intervals by variance=%s are "
                             "too narrow; use hac",
                             variance_name(about));
    return nf_add_notice(run, result,
                         "the errors are serially correlated (%.2f between neighbours); the "
                         "%sintervals allow for that%s",
                         about->serial.correlation, automatic ? "bandwidth and the " : "",
                         about->selected && !automatic ? ", but only bandwidth=auto does" : "");
}

nf_code nf_describe_curve(nf_run *run, nf_result *result, const nf_options *options,
                          const nf_curve_summary *about) {
    if (about->selected)
        NF_TRY(nf_describe_selection(run, result, &about->selection, NULL));
    if (!isnan(about->effective_df) && !options->quantile.count) {
        NF_TRY(nf_add_number(run, result, "effective_df", about->effective_df));
        NF_TRY(options->family == NF_NORMAL
                   ? nf_add_number(run, result, "residual_sd", about->residual_sd)
                   : nf_add_number(run, result, "dispersion", about->dispersion));
    }
    if (about->has_variance)
        NF_TRY(nf_add_text(run, result, "variance", variance_name(about)));
    if (about->excess_width > PLAINLY_TOO_WIDE)
        NF_TRY(nf_add_notice(run, result,
                             "the window is %.0f times as wide as bandwidth=auto's, so it smooths "
                             "features away; the intervals are for the curve with them",
                             about->excess_width));
    return describe_correlation(run, result, options, about);
}
