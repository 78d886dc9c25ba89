/* The densities of nf_density, with all groups in one panel. */
#include "plot/curve.h"
#include "plot/layout.h"

static const char *density_name(figure *picture, const plot_request *request) {
    static const char *const NAMES[] = {"density", "slope of the density",
                                        "second derivative of the density"};
    const char *name = NAMES[MAX(request->options->deriv, 0)];
    return request->per ? figure_text(picture, "%s, per %s", name, request->per) : name;
}

bool plot_density(const plot_request *request, FILE *out, nf_error *error) {
    figure *picture = figure_new();
    panel *frame = figure_add_panel(picture, request->x[0], density_name(picture, request));
    curve line = {.scale = request->deriv_scale ? request->deriv_scale : 1,
                  .level = nf_number(request->groups->result, "level"),
                  .count = request->group_count,
                  .flags = all_flags(request)};
    for (; line.index < line.count; line.index++) {
        const plot_group *group = &request->groups[line.index];
        line.table = group->result->tables;
        line.colour = series_colour(line.index, line.count);
        line.label = !group->name                              ? "estimate"
                     : is_named_series(line.index, line.count) ? group->name
                                                               : NULL;
        add_curve(picture, frame, &line);
    }
    panel_add(frame, (layer){MARK_RULE_Y, 1, .y = figure_number(picture, 0), .colour = GREY});
    return figure_write(picture, request->format, out, error);
}
