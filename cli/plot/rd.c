/* The pictures of nf_rd: binned means with the two local fits, the manipulation test, and tables of
 * effects. */
#include <math.h>

#include "plot/groups.h"
#include "plot/layout.h"
#include "plot/trace.h"

enum { BAR_GREY = 0xa8a8a8, HISTOGRAM_GREY = 0xd4d4d4 };

/* Of a table: a value and its limits. */
typedef struct limited {
    const char *value, *lower, *upper;
} limited;

static const limited MEANS = {"y", "lower", "upper"}, ESTIMATES = {"estimate", "lower", "upper"};
static const limited TREATMENT = {"treatment", "treatment_lower", "treatment_upper"};

static const double *values_of(const nf_table *table, const char *name) {
    return column_part(table, name, 0);
}

/* What lengths along x are counted in, or NULL for numbers. */
static const char *time_unit(const plot_request *request) {
    double seconds = request->x[0].seconds_per_unit;
    return seconds == 0 ? NULL : seconds == 1 ? "second" : "day";
}

static const char *interval_name(figure *picture, const nf_result *result) {
    return figure_text(picture, "%.10g%% interval", 100 * nf_number(result, "level"));
}

static void add_cutoff(figure *picture, panel *frame, const nf_result *result) {
    panel_add(frame, (layer){MARK_RULE_X, 1, figure_number(picture, nf_number(result, "cutoff")),
                             .colour = INK, .dash = DASHED, .label = "cutoff"});
}

/* Each side has half of the table's rows. */
static void add_fits(figure *picture, panel *frame, const nf_result *result, const nf_table *curves,
                     limited names, const char *label) {
    const double *x = values_of(curves, "x"), *y = values_of(curves, names.value);
    const double *lower = values_of(curves, names.lower);
    const double *upper = values_of(curves, names.upper);
    colour ink = series_colour(0, 1);
    for (size_t count = curves->rows / 2, first = 0; first < curves->rows; first += count) {
        panel_add(frame, (layer){MARK_LINE, count, x + first, y + first, .colour = ink, .width = 2,
                                 .label = label});
        panel_add(frame,
                  (layer){MARK_RIBBON, count, x + first, lower + first, .y_end = upper + first,
                          .colour = ink, .opacity = 0.28, .label = interval_name(picture, result)});
    }
    add_cutoff(picture, frame, result);
}

static const char *describe(figure *picture, const plot_request *request, const nf_result *result,
                            bool first_stage) {
    const nf_table *stages = nf_find_table(result, "stages");
    const nf_table *table = nf_find_table(result, first_stage ? "stages" : "effect");
    double estimate = values_of(table, "estimate")[first_stage];
    double lower = values_of(table, "lower")[first_stage];
    double upper = values_of(table, "upper")[first_stage];
    const char *name = first_stage ? "first stage" : "effect";
    if (request->group_count > 1)
        return figure_text(picture, "%s %.3g (%.3g, %.3g)", name, estimate, lower, upper);
    const char *text = figure_text(picture, "%s %.4g, %s %.4g to %.4g", name, estimate,
                                   interval_name(picture, result), lower, upper);
    return stages && !first_stage ? figure_text(picture, "%s; reduced form %.4g", text,
                                                values_of(stages, "estimate")[0])
                                  : text;
}

static void add_means(figure *picture, panel *frame, const nf_table *bins, limited names,
                      size_t panels) {
    const int32_t *plotted = column_part(bins, "plotted", 0);
    size_t *rows = figure_keep(picture, g_new(size_t, bins->rows));
    trace path = {0, rows};
    for (size_t i = 0; i < bins->rows; i++)
        if (plotted[i])
            rows[path.count++] = i;
    const double *x = trace_values(picture, path, values_of(bins, "x"), 1);
    double crowd = (double)(path.count * MIN(panels, 3));
    panel_add(frame, (layer){MARK_BAR, path.count, x,
                             trace_values(picture, path, values_of(bins, names.lower), 1),
                             .y_end = trace_values(picture, path, values_of(bins, names.upper), 1),
                             .colour = BAR_GREY, .width = 0.7, .behind = true});
    panel_add(frame,
              (layer){MARK_DOT, path.count, x,
                      trace_values(picture, path, values_of(bins, names.value), 1), .colour = INK,
                      .opacity = 0.85, .width = CLAMP(32 / sqrt(crowd), 2, 4.5), .behind = true,
                      .label = "binned means"});
}

static panel *add_stage(figure *picture, const plot_request *request, const nf_result *result,
                        bool first_stage) {
    const nf_table *bins = nf_find_table(result, "bins"), *curves = nf_find_table(result, "curves");
    const char *treatment = request->treatment ? request->treatment : "treatment";
    panel *frame = figure_add_panel(picture, request->x[0],
                                    first_stage ? treatment : response_name(request, 0));
    picture->shares_ranges = request->group_count > 1;
    frame->title = describe(picture, request, result, first_stage);

    add_means(picture, frame, bins, first_stage ? TREATMENT : MEANS, request->group_count);
    add_fits(picture, frame, result, curves, first_stage ? TREATMENT : ESTIMATES,
             figure_text(picture, "local fits of degree %g", nf_number(result, "degree")));
    const double *x = values_of(curves, "x");
    panel_add(frame, (layer){MARK_STRETCH, 1, x, .x_end = x + curves->rows - 1,
                             .colour = series_colour(0, 1), .opacity = 0.08, .label = "bandwidth"});
    return frame;
}

static panel *add_outcome(figure *picture, const plot_request *request, const plot_group *group) {
    return add_stage(picture, request, group->result, false);
}

static panel *add_first_stage(figure *picture, const plot_request *request,
                              const plot_group *group) {
    return add_stage(picture, request, group->result, true);
}

/* One ribbon, with a gap after each bar. */
static void add_histogram(figure *picture, panel *frame, const nf_table *bins) {
    static const double FILLED = 0.94;
    const double *middle = values_of(bins, "x"), *height = values_of(bins, "estimate");
    size_t count = 3 * bins->rows;
    double *x = figure_numbers(picture, count), *top = figure_numbers(picture, count);
    double *bottom = figure_numbers(picture, count), half = FILLED * (middle[1] - middle[0]) / 2;
    for (size_t i = 0; i < bins->rows; i++) {
        x[3 * i] = middle[i] - half, x[3 * i + 1] = middle[i] + half;
        top[3 * i] = top[3 * i + 1] = height[i];
        bottom[3 * i] = bottom[3 * i + 1] = 0;
    }
    panel_add(frame, (layer){MARK_RIBBON, count, x, bottom, .y_end = top, .colour = HISTOGRAM_GREY,
                             .label = "histogram"});
}

static panel *add_density(figure *picture, const plot_request *request, const plot_group *group) {
    const nf_result *result = group->result;
    const char *unit = time_unit(request);
    double p_value = nf_number(result, "density_p_value");
    panel *frame = figure_add_panel(
        picture, request->x[0], unit ? figure_text(picture, "density per %s", unit) : "density");
    frame->title = figure_text(picture, "manipulation test: %s",
                               isnan(p_value)   ? "too little data"
                               : p_value < 1e-4 ? "p < 0.0001"
                                                : figure_text(picture, "p = %.2g", p_value));
    add_histogram(picture, frame, nf_find_table(result, "density_bins"));
    add_fits(picture, frame, result, nf_find_table(result, "density_curves"), ESTIMATES,
             "fitted densities");
    return frame;
}

/* Against the table's first column. */
static panel *add_effects(figure *picture, const plot_request *request, const plot_group *group) {
    const nf_result *result = group->result;
    const nf_table *table = nf_find_table(result, request->table);
    const nf_column *varied = table->columns + (table->columns->role == NF_ROLE_GROUP);
    bool is_placebo = varied->unit == NF_UNIT_X;
    const char *unit = time_unit(request);
    const char *name = varied->unit != NF_UNIT_X_DISTANCE ? "multiple of the bandwidth"
                       : unit ? figure_text(picture, "radius left out (%ss)", unit)
                              : "radius left out";
    plot_axis across = is_placebo ? request->x[0] : (plot_axis){.name = name};
    panel *frame = figure_add_panel(picture, across, is_placebo ? "jump" : "effect");
    picture->shares_ranges = request->group_count > 1;
    const double *x = values_of(table, varied->name);
    colour ink = series_colour(0, 1);
    panel_add(frame, (layer){MARK_DOT, table->rows, x, values_of(table, "estimate"), .colour = ink,
                             .width = 5, .label = "estimate"});
    panel_add(frame, (layer){MARK_BAR, table->rows, x, values_of(table, "lower"),
                             .y_end = values_of(table, "upper"), .colour = ink, .width = 1.2,
                             .label = interval_name(picture, result)});
    panel_add(frame, (layer){MARK_RULE_Y, 1, .y = figure_number(picture, 0), .colour = GREY});
    if (is_placebo)
        add_cutoff(picture, frame, result);
    return frame;
}

static bool plot_both_stages(const plot_request *request, FILE *out, nf_error *error) {
    figure *picture = figure_new();
    picture->columns = 1, picture->stacked = true, picture->aspect = 0.42;
    add_outcome(picture, request, request->groups);
    add_first_stage(picture, request, request->groups);
    return figure_write(picture, request->format, out, error);
}

bool plot_rd(const plot_request *request, FILE *out, nf_error *error) {
    static const struct {
        const char *table;
        panel_maker *make;
    } PICTURES[] = {{"stages", add_first_stage},
                    {"density", add_density},
                    {"sensitivity", add_effects},
                    {"placebo", add_effects},
                    {"donut", add_effects}};
    const nf_result *result = request->groups->result;
    for (size_t i = 0; i < G_N_ELEMENTS(PICTURES); i++)
        if (g_strcmp0(request->table, PICTURES[i].table) == 0 &&
            nf_find_table(result, request->table))
            return plot_each_group(request, PICTURES[i].make, out, error);
    return nf_find_table(result, "stages") && !request->groups->name
               ? plot_both_stages(request, out, error)
               : plot_each_group(request, add_outcome, out, error);
}
