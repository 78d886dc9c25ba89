/* The bias, spread and coverage of nf_simulate, in a row of panels for each target. */
#include <math.h>

#include "plot/layout.h"
#include "plot/trace.h"

enum { MOST_TARGETS = 8 };

/* A figure this small, for a mean of order 1, is rounding, and has no place on a log scale. */
static const double ROUNDING = 1e-12;

typedef struct quantity {
    const char *name, *error, *population, *asymptotic, *y_name;
    bool by_rows; /* against n h, and not against h at the greatest n */
} quantity;

static const quantity QUANTITIES[] = {
    {"bias", "bias_error", "population_bias", "asymptotic_bias", "|bias|", false},
    {"spread", "spread_error", "population_spread", "asymptotic_spread", "spread", true},
    {"coverage", "coverage_error", NULL, NULL, "coverage", false},
};

/* A run of the table with one target, degree and sample size. */
typedef struct series {
    const nf_table *table;
    size_t begin, count;
    colour colour;
    double dot_width;
    const char *label;
} series;

static const double *series_column(const series *run, const char *name) {
    return (const double *)column_part(run->table, name, 0) + run->begin;
}

static double *magnitudes(figure *picture, const series *run, trace path, const char *name) {
    double *values = trace_values(picture, path, series_column(run, name), 1);
    for (size_t i = 0; i < path.count; i++)
        values[i] = fabs(values[i]) > ROUNDING ? fabs(values[i]) : NAN;
    return values;
}

static void add_series(figure *picture, panel *frame, const series *run, const quantity *shown,
                       double rows) {
    const double *bandwidth = series_column(run, "bandwidth");
    trace path = trace_curve(picture, run->count, bandwidth, bandwidth, NULL);
    const double *x = trace_values(picture, path, bandwidth, shown->by_rows ? rows : 1);
    const double *y = shown->population
                          ? magnitudes(picture, run, path, shown->name)
                          : trace_values(picture, path, series_column(run, shown->name), 1);
    double *lower = trace_values(picture, path, series_column(run, shown->error), 2);
    double *upper = figure_numbers(picture, path.count);
    for (size_t i = 0; i < path.count; i++) {
        upper[i] = y[i] + lower[i];
        lower[i] = fmax(y[i] - lower[i], 0);
    }
    layer item = {
        MARK_DOT,           path.count, x, y, .colour = run->colour, .width = run->dot_width,
        .label = run->label};
    panel_add(frame, item);
    panel_add(frame, (layer){MARK_BAR, path.count, x, lower, .y_end = upper, .colour = run->colour,
                             .reach = shown->population ? REACH_NONE : REACH_ALL,
                             .label = "±2 Monte Carlo errors", .neutral_key = true});
    if (!shown->population)
        return;
    item = (layer){MARK_LINE,
                   path.count,
                   x,
                   magnitudes(picture, run, path, shown->population),
                   .colour = run->colour,
                   .width = 1,
                   .label = "population",
                   .neutral_key = true};
    panel_add(frame, item);
    item.y = magnitudes(picture, run, path, shown->asymptotic);
    item.dash = DASHED;
    item.label = "asymptotic";
    panel_add(frame, item);
}

static void add_panel(figure *picture, const nf_result *result, size_t begin, size_t end,
                      const quantity *shown) {
    const nf_table *table = nf_find_table(result, "simulation");
    const int32_t *degree = column_part(table, "degree", 0), *rows = column_part(table, "rows", 0);
    int32_t most_rows = 0;
    for (size_t i = begin; i < end; i++)
        most_rows = MAX(most_rows, rows[i]);
    panel *frame = figure_add_panel(
        picture, (plot_axis){.name = shown->by_rows ? "rows × bandwidth" : "bandwidth"},
        shown->y_name);
    double at = nf_reals(result, "x")[begin];
    frame->title = shown->by_rows ? figure_text(picture, "x = %g", at)
                                  : figure_text(picture, "x = %g, %d rows", at, most_rows);
    frame->x.logarithmic = true;
    frame->y.logarithmic = shown->population != NULL;
    for (series run = {.table = table, .begin = begin}; run.begin < end; run.begin += run.count) {
        size_t first = run.begin;
        run.count = 1;
        while (first + run.count < end && degree[first + run.count] == degree[first] &&
               rows[first + run.count] == rows[first])
            run.count++;
        /* Degrees 1 and 0 take the first two colours, as in the kernel's plot. */
        run.colour = series_colour((size_t)degree[first] ^ (degree[first] < 2), PALETTE_SIZE);
        /* An even degree often coincides with the next, and must show behind it. */
        run.dot_width = degree[first] % 2 ? 3.4 : 5.4;
        run.label = figure_text(picture, "degree %d", degree[first]);
        if (shown->by_rows || rows[first] == most_rows)
            add_series(picture, frame, &run, shown, rows[first]);
    }
    if (!shown->population) {
        double level = nf_number(result, "level");
        frame->y.include = (span){level - 0.1, 1};
        panel_add(frame,
                  (layer){MARK_RULE_Y, 1, .y = figure_number(picture, level), .colour = GREY});
    }
}

bool plot_simulation(const plot_request *request, FILE *out, nf_error *error) {
    const nf_result *result = request->groups->result;
    size_t rows = nf_find_table(result, "simulation")->rows, block = 1;
    const double *at = nf_reals(result, "x");
    while (block < rows && at[block] == at[0])
        block++;
    if (rows / block > MOST_TARGETS)
        return plot_fail(error, "a simulation's plot can show at most 8 targets");
    figure *picture = figure_new();
    picture->columns = nf_reals(result, "coverage") ? 3 : 2;
    for (size_t begin = 0; begin < rows; begin += block)
        for (size_t column = 0; column < picture->columns; column++)
            add_panel(picture, result, begin, begin + block, &QUANTITIES[column]);
    return figure_write(picture, request->format, out, error);
}
