#include "api/curve_summary.h"

#include <math.h>

#include "api/call.h"
#include "errors/distinct.h"
#include "smooth/targets.h"

/* From this many times auto's bandwidth on, intervals look out of keeping with the estimate. */
static const double PLAINLY_TOO_WIDE = 5;

static double mean_weight(const nf_rows *rows) {
    double sum = 0;
    for (size_t i = 0; rows->w && i < rows->n; i++)
        sum += rows->w[i];
    return rows->w ? sum / (double)rows->n : 1;
}

void nf_summarise_noise(const nf_observations *observed, const nf_roughness *model,
                        const nf_residuals *residuals, nf_curve_summary *about) {
    const nf_rows *rows = &observed->rows;
    double n = (double)rows->n, squares = 0;
    about->dispersion = model->dispersion;
    if (model->mesh.cycle.period > 0)
        about->cycle_turns = (rows->x[rows->n - 1] - rows->x[0]) / model->mesh.cycle.period;
    if (!residuals->residual) {
        about->residual_sd =
            model->y_unit * sqrt(model->dispersion / (observed->variance ? mean_weight(rows) : 1));
        return;
    }
    about->effective_df = residuals->trace;
    for (size_t i = 0; i < rows->n; i++)
        squares += nf_weight_of(rows, i) * residuals->residual[i] * residuals->residual[i];
    if (nf_has_residual(residuals->trace / n))
        about->residual_sd = sqrt(squares / mean_weight(rows) / (n - residuals->trace));
}

void nf_summarise_correlation(const nf_correlation *correlation, nf_curve_summary *about) {
    const double *shared = correlation->shared;
    double variance = correlation->own + shared[0];
    about->correlation =
        (correlation->dependence == NF_SERIAL ? shared[1] - shared[0] : shared[0]) / variance;
    about->inflation = (correlation->own + shared[NF_SCALES - 1]) / variance;
}

static const char *variance_name(const nf_curve_summary *about) {
    return about->clustered ? "cluster" : NF_VARIANCE_NAMES[about->variance];
}

nf_code nf_describe_relation(nf_run *run, nf_result *result, const nf_options *options,
                             const nf_curve_summary *about) {
    if (about->clustered || about->timed)
        return NF_OK;
    if (options->variance == NF_HAC)
        return about->dependence == NF_SERIAL
                   ? NF_OK
                   : nf_add_notice(run, result, NF_NOTICE_THIN_DATA,
                                   "there are too few distinct x to show serial correlation, so "
                                   "none is allowed for");
    bool automatic = about->selected && about->selection.method == NF_AUTO;
    if (about->dependence == NF_INDEPENDENT || (!automatic && !about->has_variance))
        return NF_OK;
    bool serial = about->dependence == NF_SERIAL;
    const char *finding =
        serial ? "the errors are serially correlated" : "rows with the same x share their errors";
    const char *between = serial ? "between neighbours" : "of the variance";
    if (about->has_variance && about->variance < NF_HAC)
        return nf_add_notice(run, result, NF_NOTICE_CORRELATED,
                             "%s (%.2f %s), so intervals by variance=%s are too narrow; use %s",
                             finding, about->correlation, between, variance_name(about),
                             serial ? "hac" : "model");
    return nf_add_notice(run, result, NF_NOTICE_CORRELATED, "%s (%.2f %s); the %s for that%s",
                         finding, about->correlation, between,
                         !about->has_variance ? "bandwidth allows"
                         : automatic          ? "bandwidth and the intervals allow"
                                              : "intervals allow",
                         about->selected && !automatic ? ", but only bandwidth=auto does" : "");
}

static nf_code describe_variance(nf_run *run, nf_result *result, const nf_curve_summary *about) {
    NF_TRY(nf_add_text(run, result, "variance", variance_name(about)));
    if (about->clustered || about->variance < NF_HAC)
        return NF_OK;
    if (about->dependence == NF_SHARED_BY_TIES && !about->timed)
        return nf_add_number(run, result, "tie_correlation", about->correlation);
    if (about->variance != NF_HAC && about->dependence != NF_SERIAL)
        return NF_OK;
    NF_TRY(nf_add_number(run, result, "serial_correlation", about->correlation));
    return nf_add_number(run, result, "variance_inflation", about->inflation);
}

/* Whoever picks the targets has seen the curve already. */
static bool is_default_fit(const nf_options *options, const nf_curve_summary *about) {
    return about->selected && about->selection.method == NF_AUTO && !about->selection.shortest &&
           !options->at.count && options->grid <= 0 && options->family == NF_NORMAL &&
           !options->quantile.count;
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
        NF_TRY(describe_variance(run, result, about));
    if (about->excess_width > PLAINLY_TOO_WIDE)
        NF_TRY(nf_add_notice(run, result, NF_NOTICE_OVERSMOOTHED,
                             "the window is %.0f times as wide as bandwidth=auto's, so it smooths "
                             "features away; the intervals are for the curve with them, unless "
                             "bias=ignored",
                             about->excess_width));
    if (about->cycle_turns > 0 && is_default_fit(options, about))
        NF_TRY(
            nf_add_notice(run, result, NF_NOTICE_CYCLE,
                          "the curve follows a cycle of about %.0f turns; decompose can separate "
                          "a cycle from the trend",
                          about->cycle_turns));
    return nf_describe_relation(run, result, options, about);
}

nf_code nf_warn_of_aliasing(nf_run *run, nf_result *result, const nf_options *options) {
    double grid = nf_number(result, "resolving_grid");
    if (isnan(grid))
        return NF_OK;
    if (options->at.count || options->at_data > 0 || options->grid > 0) {
        nf_drop_fact(result, "resolving_grid");
        return NF_OK;
    }
    return nf_add_notice(
        run, result, NF_NOTICE_COARSE_GRID,
        "the curve has detail that falls between the %d targets; give grid=%.0f or "
        "at=data to see it",
        NF_DEFAULT_GRID, grid);
}
