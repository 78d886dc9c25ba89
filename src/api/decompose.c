/* Fits the seasons, and leaves the trend and its slope to nf_fit. */
#include <math.h>
#include <string.h>

#include "api/period.h"
#include "api/trend.h"
#include "api/units.h"
#include "base/scan.h"
#include "seasonal/backfit.h"
#include "seasonal/period.h"
#include "smooth/bisquare.h"
#include "smooth/table.h"

/* Two cycles, as nearly as the dates of months or years show them. */
static const double FEWEST_CYCLES = 1.95, FEWEST_STEPS = 1.95;

/* With fewer, the trend is unsure by about as much again as its intervals allow. */
static const double CYCLES_TO_TRUST = 2.9;

/* Columns of the table "rows"; those not asked for are NULL. */
typedef struct curve_columns {
    double *estimate, *lower, *upper;
} curve_columns;

typedef struct parts {
    curve_columns trend, slope;
    double *seasonal, *remainder, *weight, *bandwidth;
    int32_t *status;
} parts;

static nf_code add_parts(nf_run *run, const nf_data *data, const nf_options *options,
                         size_t seasons, nf_result *result, parts *to) {
    double *x = NULL, *y = NULL;
    *to = (parts){0};
    const struct {
        const char *name;
        double **values;
        size_t width;
    } columns[] = {{"x", &x, 1},
                   {"y", &y, 1},
                   {"trend", &to->trend.estimate, 1},
                   {"trend_lower", &to->trend.lower, options->intervals != 0},
                   {"trend_upper", &to->trend.upper, options->intervals != 0},
                   {"seasonal", &to->seasonal, seasons},
                   {"remainder", &to->remainder, 1},
                   {"slope", &to->slope.estimate, 1},
                   {"slope_lower", &to->slope.lower, options->intervals != 0},
                   {"slope_upper", &to->slope.upper, options->intervals != 0},
                   {"weight", &to->weight, options->robust > 0},
                   {"bandwidth", &to->bandwidth, 1}};
    nf_table *table;
    NF_TRY(nf_add_table(run, result, "rows", data->rows, &table));
    for (size_t i = 0; i < NF_COUNT(columns); i++)
        if (columns[i].width)
            NF_TRY(nf_add_blank_reals(run, result, table, columns[i].name, columns[i].width,
                                      columns[i].values));
    /* A simulation's slope has no unit, so the vocabulary gives it none. */
    table->columns[nf_find_column(table, "slope") - table->columns].unit = NF_UNIT_SLOPE;
    memcpy(nf_column_values(table, "x"), data->x, data->rows * sizeof *x);
    memcpy(nf_column_values(table, "y"), data->y, data->rows * sizeof *y);
    return nf_add_status(run, result, table, 1, &to->status);
}

static void copy_column(const nf_result *fit, const char *name, void *to) {
    const nf_column *column = nf_find_column(fit->tables, name);
    if (to)
        memcpy(to, column->values, fit->tables->rows * nf_type_size(column->type));
}

/* Serial errors are the rule in a series, so they are a fact here and not a notice. */
static nf_code describe_trend(nf_run *run, const nf_result *fit, nf_result *result) {
    static const char *const FACTS[] = {"flagged", "degree",      "kernel",
                                        "level",   "residual_sd", "serial_correlation"};
    for (size_t i = 0; i < NF_COUNT(FACTS); i++)
        if (nf_find_fact(fit, FACTS[i]))
            NF_TRY(nf_copy_fact(run, result, nf_find_fact(fit, FACTS[i])));
    for (size_t i = 0; i < fit->notice_count; i++) {
        nf_notice_code code = fit->notice_codes[i];
        if (code != NF_NOTICE_CORRELATED)
            NF_TRY(nf_add_notice(run, result, code, "in the trend, %s",
                                 code == NF_NOTICE_CYCLE ? "a cycle is left: give its period too"
                                                         : fit->notices[i]));
    }
    return NF_OK;
}

/* Fits at every row, and describes that fit in the result if there is one. */
static nf_code fit_curve(nf_run *run, nf_data data, nf_options options, double period,
                         curve_columns to, const parts *self, nf_result *result) {
    nf_result *fit;
    nf_code code = nf_fit_trend(run, &data, &options, period, &fit);
    if (code == NF_OK) {
        copy_column(fit, "estimate", to.estimate);
        copy_column(fit, "lower", to.lower);
        copy_column(fit, "upper", to.upper);
    }
    if (code == NF_OK && result) {
        copy_column(fit, "bandwidth", self->bandwidth);
        copy_column(fit, "status", self->status);
        code = describe_trend(run, fit, result);
    }
    nf_result_free(fit);
    return code;
}

static nf_options options_of_trend(int robust) {
    nf_options options = nf_default_options();
    options.robust = robust, options.intervals = NF_NO_INTERVALS;
    return options;
}

static nf_code fit_free_trend(nf_run *run, const nf_rows *rows, int robust, double period,
                              double *trend) {
    nf_data data = {rows->n, rows->x, rows->y, 1, 1, .weights = rows->w};
    return fit_curve(run, data, options_of_trend(robust), period,
                     (curve_columns){.estimate = trend}, NULL, NULL);
}

static nf_code fit_trend_and_slope(nf_run *run, const nf_data *adjusted, const nf_options *given,
                                   const parts *to, nf_result *result) {
    const nf_table *seasons = nf_find_table(result, "seasons");
    double period = nf_scan_block(nf_column_values(seasons, "period"), seasons->rows).greatest;
    nf_options options = options_of_trend(given->robust);
    options.bandwidth = given->bandwidth, options.intervals = given->intervals;
    options.level = given->level, options.bias = given->bias;
    NF_TRY(fit_curve(run, *adjusted, options, period, to->trend, to, result));
    options.deriv = 1;
    return fit_curve(run, *adjusted, options, period, to->slope, NULL, NULL);
}

static double cycles_in(const nf_rows *rows, const nf_season *season) {
    return (rows->x[rows->n - 1] - rows->x[0] + season->step) / season->period;
}

static nf_code check_period(nf_run *run, const nf_rows *rows, const nf_season *season) {
    double cycles = cycles_in(rows, season);
    if (cycles < FEWEST_CYCLES)
        return nf_fail(run, NF_BAD_DATA,
                       "the rows span %.2g of a period's cycles, and it takes 2 to tell a season "
                       "from the trend",
                       cycles);
    if (season->period < FEWEST_STEPS * season->step)
        return nf_fail(run, NF_BAD_DATA,
                       "a period is %.2g steps between rows, and must be at least 2: it is in the "
                       "units of x",
                       season->period / season->step);
    return NF_OK;
}

static nf_code plan_seasons(nf_run *run, const nf_options *options, nf_backfit_job *job) {
    nf_list periods = options->periods, bandwidths = options->seasonal_bandwidth;
    double step = 0, found = 0;
    NF_TRY(nf_close_step(run, &job->rows, &step));
    if (!periods.count) {
        NF_TRY(nf_find_period(run, &job->rows, step, &found));
        if (found == 0)
            return nf_fail(run, NF_BAD_DATA, "no cycle stands out plainly, so give period");
        periods = (nf_list){&found, 1};
    }
    job->count = periods.count;
    NF_NEW(run, job->seasons, job->count);
    for (size_t k = 0; k < job->count; k++) {
        double bandwidth = options->fixed_seasons > 0 ? INFINITY : NAN;
        if (bandwidths.count)
            bandwidth = bandwidths.values[k % bandwidths.count];
        job->seasons[k] = (nf_season){periods.values[k], step, .bandwidth = bandwidth};
        NF_TRY(check_period(run, &job->rows, &job->seasons[k]));
        if (bandwidth < FEWEST_CYCLES * periods.values[k])
            return nf_fail_as(
                run, NF_BAD_OPTION, NF_CAUSE_VALUE,
                "seasonal_bandwidth is %.2g periods, and must be at least 2: it is in "
                "the units of x",
                bandwidth / periods.values[k]);
    }
    return NF_OK;
}

static nf_code describe_seasons(nf_run *run, const nf_backfit_job *job, nf_result *result) {
    nf_table *table;
    double *period, *bandwidth;
    int32_t *harmonics;
    NF_TRY(nf_add_table(run, result, "seasons", job->count, &table));
    NF_TRY(nf_add_reals(run, result, table, "period", 1, &period));
    NF_TRY(nf_add_integers(run, result, table, "harmonics", 1, &harmonics));
    NF_TRY(nf_add_blank_reals(run, result, table, "seasonal_bandwidth", 1, &bandwidth));
    for (size_t k = 0; k < job->count; k++) {
        const nf_season *season = &job->seasons[k];
        period[k] = season->period, harmonics[k] = 0;
        for (size_t i = 0; i < season->count; i++) {
            double own = season->harmonics[i].bandwidth * season->block_length;
            harmonics[k] += own > 0;
            if (own > 0 && isfinite(own))
                bandwidth[k] = fmin(bandwidth[k], own);
        }
    }
    return job->count == 1 ? nf_add_number(run, result, "period", period[0]) : NF_OK;
}

/* Leaves y less the seasons in `remainder`. */
static nf_code fit_seasons(nf_run *run, const nf_data *data, const nf_options *options,
                           const parts *to, nf_result *result) {
    nf_block *mark = nf_mark(run);
    nf_sample sample;
    NF_TRY(nf_sample_prepare_ordered(run, data, &sample));
    nf_backfit_job job = {sample.rows, .robust = options->robust, .fit_trend = fit_free_trend};
    size_t n = job.rows.n;
    NF_TRY(nf_check_size(run, "x", job.rows.x, n, NF_LARGEST_TO_SQUARE));
    NF_TRY(nf_check_size(run, "y", job.rows.y, n, NF_LARGEST_TO_SQUARE));
    NF_TRY(plan_seasons(run, options, &job));
    double *weight;
    NF_NEW(run, weight, to->weight ? n : 0);
    NF_TRY(nf_backfit(run, &job, weight));
    for (size_t i = 0; to->weight && i < n; i++)
        to->weight[nf_sample_source(&sample, i)] = weight[i];
    memcpy(to->remainder, data->y, data->rows * sizeof *data->y);
    for (size_t k = 0; k < job.count; k++) {
        double *seasonal = to->seasonal + k * data->rows, level = 0;
        NF_TRY(nf_season_at(run, &job.seasons[k], data->x, data->rows, seasonal));
        NF_TRY(nf_season_level(run, &job.seasons[k], &job.rows, &level));
        for (size_t i = 0; i < data->rows; i++)
            to->remainder[i] -= seasonal[i] -= level;
    }
    NF_TRY(nf_add_row_facts(run, result, data->rows, n));
    NF_TRY(describe_seasons(run, &job, result));
    double cycles = INFINITY;
    for (size_t k = 0; k < job.count; k++)
        cycles = fmin(cycles, cycles_in(&job.rows, &job.seasons[k]));
    if (options->intervals && cycles < CYCLES_TO_TRUST)
        NF_TRY(nf_add_notice(run, result, NF_NOTICE_THIN_DATA,
                             "in %.1f cycles a season is hard to tell from a bend in the trend, so "
                             "the intervals may be too narrow",
                             cycles));
    nf_release(run, mark);
    return NF_OK;
}

static nf_code take_logs(nf_run *run, nf_data *data) {
    double *logs;
    NF_NEW(run, logs, data->rows);
    for (size_t i = 0; i < data->rows; i++) {
        if (data->y[i] <= 0)
            return nf_fail_row(run, i,
                               "y is %g in row %zu, and a multiplicative form needs it above 0",
                               data->y[i], i + 1);
        logs[i] = log(data->y[i]);
    }
    data->y = logs;
    return NF_OK;
}

static void undo_logs(double *values, size_t count) {
    for (size_t i = 0; values && i < count; i++)
        values[i] = exp(values[i]);
}

static nf_code settle(nf_run *run, const nf_data *data, nf_options *options) {
    nf_list_periods(options);
    size_t seasons = NF_MAX(options->periods.count, 1),
           bandwidths = options->seasonal_bandwidth.count;
    if (bandwidths > 1 && bandwidths != seasons)
        return nf_fail(run, NF_BAD_OPTION, "seasonal_bandwidth has %zu values for %zu periods",
                       bandwidths, seasons);
    for (size_t k = 0; k < options->periods.count; k++)
        for (size_t other = 0; other < k; other++)
            if (options->periods.values[k] == options->periods.values[other])
                return nf_fail(run, NF_BAD_OPTION, "period has the same value twice");
    NF_TRY(nf_settle_smoothing(run, data, options));
    if (!data->y)
        return nf_fail(run, NF_BAD_DATA, "y is missing");
    return nf_check_robust(run, data, options->robust);
}

static nf_code decompose(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    NF_TRY(settle(run, data, options));
    size_t rows = data->rows, seasons = NF_MAX(options->periods.count, 1);
    bool multiplicative = options->multiplicative > 0;
    parts to;
    NF_TRY(add_parts(run, data, options, seasons, result, &to));
    if (multiplicative)
        NF_TRY(take_logs(run, data));
    NF_TRY(fit_seasons(run, data, options, &to, result));
    data->y = to.remainder;
    NF_TRY(fit_trend_and_slope(run, data, options, &to, result));
    for (size_t i = 0; i < rows; i++)
        to.remainder[i] -= to.trend.estimate[i];
    if (multiplicative) {
        undo_logs(to.trend.estimate, rows);
        undo_logs(to.trend.lower, rows);
        undo_logs(to.trend.upper, rows);
        undo_logs(to.seasonal, rows * seasons);
        undo_logs(to.remainder, rows);
    }
    return nf_add_text(run, result, "form", multiplicative ? "multiplicative" : "additive");
}

nf_code nf_decompose(const nf_data *data, const nf_options *options, nf_result **result,
                     nf_error *error) {
    return nf_call(NF_FOR_DECOMPOSE, decompose, data, options, result, error);
}
