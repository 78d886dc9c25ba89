/* A fit around a circle is an ordinary fit to the rows and their copies a turn away. No window
 * reaches past half a turn, so none holds a row twice. */
#include "api/period.h"

#include <string.h>

#include "api/fit.h"
#include "base/frame.h"
#include "base/scan.h"
#include "base/sort.h"
#include "kernel/kernel.h"
#include "select/piecewise.h"
#include "smooth/circle.h"
#include "smooth/table.h"
#include "smoother/profile.h"

/* A selected window and the errors are studied along the line, and differ a little from one turn to
 * the next. So this share of a turn is fitted twice, and the one fit fades into the other. */
static const double OVERLAP = 0.25;

/* Targets that show how wide a selected window is, whatever others are asked for. */
enum { PROBES = 16 };

typedef struct turn {
    nf_circle circle;
    nf_data data; /* with phases for x */
    size_t kept;
    nf_list given; /* targets, as the user has them */
    nf_unrolled rows, targets;
    nf_result *selection, *fit; /* on the heap, or NULL */
} turn;

/* The Gaussian has no edge, but a row's two copies then share under 2% of the variance. */
static double widest_bandwidth(const nf_options *options) {
    return options->period / (options->kernel == NF_GAUSSIAN ? 4 : 2);
}

static double greatest_bandwidth(const nf_options *options) {
    nf_list each = options->bandwidths;
    return each.count ? nf_scan_block(each.values, each.count).greatest : options->bandwidth;
}

/* A formula's global polynomial cannot follow two turns, and a span is a share of one. */
static bool selects_on_one_turn(const nf_options *options) {
    return options->span_selector != NF_UNSET || options->bandwidth_selector == NF_ROT ||
           options->bandwidth_selector == NF_PLUGIN;
}

static nf_code select_on_one_turn(nf_run *run, turn *whole, nf_options *options) {
    nf_options asked = nf_default_options();
    asked.bandwidth_selector = options->bandwidth_selector;
    asked.span_selector = options->span_selector;
    asked.kernel = options->kernel, asked.degree = options->degree, asked.deriv = options->deriv;
    asked.robust = options->robust, asked.family = options->family;
    asked.quantile = options->quantile;
    asked.threads = run->threads, asked.instructions = (int)run->instructions;
    nf_data data = whole->data;
    data.cluster = data.time = NULL;
    NF_TRY(nf_bandwidth(&data, &asked, &whole->selection, &run->error));
    double value = nf_number(whole->selection, "value");
    if (options->span_selector != NF_UNSET)
        options->span = value;
    else
        options->bandwidth = fmin(value, widest_bandwidth(options));
    options->degree = (int)nf_number(whole->selection, "degree");
    options->bandwidth_selector = options->span_selector = NF_UNSET;
    return NF_OK;
}

static nf_code find_curvature_on_one_turn(nf_run *run, const turn *whole, double *curvature) {
    const nf_block *mark = nf_mark(run);
    nf_sample sample;
    NF_TRY(nf_sample_prepare(run, &whole->data, &sample));
    NF_TRY(nf_piecewise_curvature(run, &sample.rows, curvature));
    nf_release(run, mark);
    return NF_OK;
}

static nf_code unroll_targets(nf_run *run, turn *whole, bool probed) {
    size_t count = whole->given.count + (probed ? PROBES : 0);
    double *phases, period = whole->circle.period;
    NF_NEW(run, phases, count);
    for (size_t i = 0; i < whole->given.count; i++)
        phases[i] = nf_phase_of(&whole->circle, whole->given.values[i]);
    for (size_t i = whole->given.count; i < count; i++)
        phases[i] = period * (double)(i - whole->given.count) / PROBES;
    return nf_unroll(run, (nf_list){phases, count}, period, 0, (1 + OVERLAP) * period,
                     &whole->targets);
}

/* The given window, as it is on the line. */
static nf_code lay_window(nf_run *run, const turn *whole, nf_options *options) {
    nf_window_rule window;
    nf_list each = options->bandwidths;
    if (each.count > 1 && each.count == whole->given.count) {
        double *bandwidths;
        NF_NEW(run, bandwidths, whole->targets.count);
        options->bandwidths = (nf_list){bandwidths, whole->targets.count};
        return nf_gather(run, each.values, whole->targets.source, whole->targets.count, bandwidths);
    }
    NF_TRY(nf_given_window(run, options, whole->kept, &(nf_targets){.listed = whole->given.count},
                           &window));
    if (window.neighbors)
        options->neighbors = (int)window.neighbors, options->span = NAN;
    return NF_OK;
}

static nf_code fit_line(nf_run *run, turn *whole, nf_options options) {
    double period = options.period;
    double reach =
        fmax(period / 2, NF_KERNEL_SHAPES[options.kernel].reach * greatest_bandwidth(&options));
    nf_data data = whole->data;
    NF_TRY(nf_unroll(run, (nf_list){data.x, data.rows}, period, -reach,
                     (1 + OVERLAP) * period + reach, &whole->rows));
    NF_TRY(nf_take_rows(run, &data, whole->rows.source, whole->rows.count));
    data.x = whole->rows.x;
    if (nf_window_is_given(&options))
        NF_TRY(lay_window(run, whole, &options));
    options.period = NAN, options.at_data = NF_UNSET;
    options.at = (nf_list){whole->targets.x, whole->targets.count};
    nf_result_free(whole->fit);
    whole->fit = NULL;
    NF_TRY(nf_result_new(run, NULL, &whole->fit));
    nf_code code = nf_fit_any(run, &data, &options, whole->fit);
    if (code != NF_OK && run->error.row)
        nf_blame_row(&run->error, whole->rows.source[run->error.row - 1]);
    return code;
}

static double mean_at_probes(const turn *whole) {
    const nf_column *bandwidth = nf_find_column(whole->fit->tables, "bandwidth");
    const double *values = (double *)bandwidth->values + whole->given.count;
    double sum = 0;
    for (size_t part = 0; part < bandwidth->width; part++)
        for (size_t i = 0; i < PROBES; i++)
            sum += values[part * whole->targets.count + i];
    return sum / (double)(PROBES * bandwidth->width);
}

static void join_column(const nf_column *from, const nf_unrolled *line, double period, size_t rows,
                        const nf_column *to) {
    for (size_t part = 0; part < from->width; part++) {
        const double *reals = (double *)from->values + part * line->count;
        const int32_t *whole = (int32_t *)from->values + part * line->count;
        for (size_t i = 0, place = part * rows; i < rows; i++, place++) {
            double along = line->x[i] / (OVERLAP * period);
            size_t next = along < 1 ? line->next[i] : i;
            double share = nf_ease(fmin(along, 1), 0, 0);
            if (from->type == NF_REAL)
                ((double *)to->values)[place] = reals[next] + share * (reals[i] - reals[next]);
            else
                ((int32_t *)to->values)[place] = whole[share < 0.5 ? next : i];
        }
    }
}

static nf_code join_tables(nf_run *run, const turn *whole, nf_result *result) {
    const nf_result *fit = whole->fit;
    for (const nf_table *from = fit->tables; from < fit->tables + fit->table_count; from++) {
        const nf_unrolled *line = from == fit->tables ? &whole->targets : &whole->rows;
        size_t rows = from == fit->tables ? whole->given.count : whole->data.rows;
        nf_table *to;
        NF_TRY(nf_add_table(run, result, from->name, rows, &to));
        for (size_t i = 0; i < from->column_count; i++) {
            const nf_column *column = &from->columns[i];
            NF_TRY(nf_add_column(run, result, to, column->name, column->type, column->width));
            join_column(column, line, whole->circle.period, rows, &to->columns[i]);
        }
    }
    memcpy(nf_column_values(result->tables, "x"), whole->given.values,
           whole->given.count * sizeof(double));
    return NF_OK;
}

/* Counts of targets are left out, since the line has others. */
static nf_code copy_summary(nf_run *run, const nf_result *from, nf_result *result) {
    for (size_t i = 0; i < from->fact_count; i++)
        NF_TRY(nf_copy_fact(run, result, &from->facts[i]));
    for (size_t i = 0; i < from->notice_count; i++)
        NF_TRY(nf_add_notice(run, result, from->notice_codes[i], "%s", from->notices[i]));
    nf_drop_notices(result, NF_NOTICE_NO_INTERVAL);
    nf_drop_notices(result, NF_NOTICE_CYCLE);
    return NF_OK;
}

static nf_code describe_selection(nf_run *run, const nf_result *selection, nf_result *result) {
    static const char *const FACTS[] = {"method", "at_bound"};
    for (size_t i = 0; i < NF_COUNT(FACTS); i++)
        if (nf_find_fact(selection, FACTS[i]))
            NF_TRY(nf_copy_fact(run, result, nf_find_fact(selection, FACTS[i])));
    return NF_OK;
}

static nf_code describe(nf_run *run, const turn *whole, const nf_options *options,
                        nf_result *result) {
    NF_TRY(copy_summary(run, whole->fit, result));
    if (whole->selection)
        NF_TRY(describe_selection(run, whole->selection, result));
    double df = nf_number(result, "effective_df") * (double)whole->kept / nf_number(result, "rows");
    if (!isnan(df))
        NF_TRY(nf_add_number(run, result, "effective_df", df));
    if (!isnan(options->span)) {
        nf_drop_fact(result, "neighbors");
        NF_TRY(nf_add_number(run, result, "span", options->span));
    }
    NF_TRY(nf_add_row_facts(run, result, whole->data.rows, whole->kept));
    NF_TRY(nf_add_number(run, result, "period", options->period));
    const nf_column *status = nf_find_column(result->tables, "status");
    return nf_add_flag_summary(run, result, status->values, whole->given.count * status->width);
}

static nf_code fit_turn(nf_run *run, turn *whole, nf_options *options, nf_result *result) {
    NF_TRY(nf_cut_circle(run, &whole->data, options->period, &whole->circle, &whole->kept));
    if (options->bias == NF_BIAS_BOUNDED && isnan(options->curvature))
        NF_TRY(find_curvature_on_one_turn(run, whole, &options->curvature));
    if (selects_on_one_turn(options))
        NF_TRY(select_on_one_turn(run, whole, options));
    bool selected = !nf_window_is_given(options);
    NF_TRY(unroll_targets(run, whole, selected));
    NF_TRY(fit_line(run, whole, *options));
    if (selected && mean_at_probes(whole) > widest_bandwidth(options)) {
        options->bandwidth = widest_bandwidth(options), options->bandwidth_selector = NF_UNSET;
        options->degree = (int)fmax(nf_number(whole->fit, "degree"), options->degree);
        whole->selection = whole->fit, whole->fit = NULL;
        NF_TRY(fit_line(run, whole, *options));
    }
    NF_TRY(join_tables(run, whole, result));
    return describe(run, whole, options, result);
}

static nf_code fit_response(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    turn whole = {.data = *data,
                  .given = options->at_data > 0 ? (nf_list){data->x, data->rows} : options->at};
    nf_options own = *options;
    nf_code code = fit_turn(run, &whole, &own, result);
    nf_result_free(whole.selection);
    nf_result_free(whole.fit);
    return code;
}

/* One turn from the least x. */
static nf_code lay_grid(nf_run *run, const nf_data *data, nf_options *options) {
    size_t steps = options->grid > 0 ? (size_t)options->grid : NF_DEFAULT_GRID;
    double *grid, least = INFINITY;
    NF_NEW(run, grid, steps);
    for (size_t i = 0; i < data->rows; i++)
        if (isfinite(data->x[i]))
            least = NF_MIN(least, data->x[i]);
    nf_fill_grid(least, least + options->period, steps, grid);
    options->at = (nf_list){grid, steps}, options->grid = NF_UNSET;
    return NF_OK;
}

nf_code nf_fit_periodic(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    if (greatest_bandwidth(options) > widest_bandwidth(options))
        return nf_fail_as(run, NF_BAD_OPTION, NF_CAUSE_VALUE,
                          "bandwidth can be at most %s of the period",
                          options->kernel == NF_GAUSSIAN ? "a quarter" : "half");
    if (!options->at.count && options->at_data <= 0)
        NF_TRY(lay_grid(run, data, options));
    /* A model keeps nothing of a line whose rows are copies. */
    nf_memo *memo = run->memo;
    bool learning = run->learning;
    run->memo = NULL, run->learning = false;
    nf_code code = data->responses > 1
                       ? nf_fit_responses(run, data, options, result, fit_response, false)
                       : fit_response(run, data, options, result);
    run->memo = memo, run->learning = learning;
    return code;
}
