/* The data, the trend, each season and the remainder of nf_decompose, one above the other. */
#include "plot/layout.h"
#include "plot/trace.h"

enum { DATA, TREND, FIRST_SEASON };

static layer line_of(figure *picture, const nf_table *rows, const char *name, size_t part,
                     trace *path) {
    const double *x = column_part(rows, "x", 0), *y = column_part(rows, name, part);
    *path = trace_curve(picture, rows->rows, x, y, NULL);
    return (layer){MARK_LINE, path->count, trace_values(picture, *path, x, 1),
                   trace_values(picture, *path, y, 1), .width = 0.8};
}

static void add_trend(figure *picture, const nf_result *result, colour ink, const char *name) {
    const nf_table *rows = result->tables;
    trace path;
    layer line = line_of(picture, rows, "trend", 0, &path);
    line.colour = ink, line.width = 2, line.label = name;
    panel_add(&picture->panels[TREND], line);
    if (!nf_find_column(rows, "trend_lower"))
        return;
    line.mark = MARK_RIBBON, line.width = 0, line.opacity = 0.25, line.neutral_key = name != NULL;
    line.y = trace_values(picture, path, column_part(rows, "trend_lower", 0), 1);
    line.y_end = trace_values(picture, path, column_part(rows, "trend_upper", 0), 1);
    line.label = figure_text(picture, "%.10g%% interval", 100 * nf_number(result, "level"));
    panel_add(&picture->panels[TREND], line);
}

static void add_series(figure *picture, const plot_group *group, colour ink, bool named) {
    const nf_table *rows = group->result->tables;
    size_t remainder = picture->panel_count - 1;
    add_trend(picture, group->result, ink, named ? figure_text(picture, "%s", group->name) : NULL);
    for (size_t p = FIRST_SEASON; p < remainder; p++) {
        trace path;
        layer season = line_of(picture, rows, "seasonal", p - FIRST_SEASON, &path);
        season.colour = ink;
        panel_add(&picture->panels[p], season);
    }
    layer cloud = data_cloud(group->data, 0);
    cloud.colour = group->name ? ink : GREY;
    panel_add(&picture->panels[DATA], cloud);
    cloud.y = column_part(rows, "remainder", 0);
    panel_add(&picture->panels[remainder], cloud);
}

bool plot_decompose(const plot_request *request, FILE *out, nf_error *error) {
    size_t seasons = nf_find_column(request->groups->result->tables, "seasonal")->width;
    size_t groups = request->group_count;
    if (FIRST_SEASON + seasons >= MOST_PANELS)
        return plot_fail(error, "a plot cannot show so many seasons");
    figure *picture = figure_new();
    picture->columns = 1, picture->stacked = true;
    figure_add_panel(picture, request->x[0], response_name(request, 0));
    figure_add_panel(picture, request->x[0], "trend");
    for (size_t k = 0; k < seasons; k++)
        figure_add_panel(picture, request->x[0],
                         seasons > 1 ? figure_text(picture, "seasonal %zu", k + 1) : "seasonal");
    panel *last = figure_add_panel(picture, request->x[0], "remainder");
    for (size_t g = 0; g < groups; g++)
        add_series(picture, &request->groups[g], series_colour(g, groups),
                   request->groups[g].name && groups <= PALETTE_SIZE);
    panel_add(last, (layer){MARK_RULE_Y, 1, .colour = INK,
                            .y = figure_number(picture, request->options->multiplicative > 0)});
    return figure_write(picture, request->format, out, error);
}
