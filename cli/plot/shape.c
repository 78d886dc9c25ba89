/* The curve of nf_shape, with its peak and the interval for that. */
#include "plot/curve.h"
#include "plot/groups.h"
#include "plot/trace.h"

static panel *add_shape(figure *picture, const plot_request *request, const plot_group *group) {
    const nf_result *result = group->result;
    panel *frame = figure_add_panel(picture, request->x[0], mean_name(picture, request, 0));
    frame->title = figure_text(picture, "%s: p = %.2g", nf_find_fact(result, "null")->text,
                               *nf_reals(result, "p_value"));
    curve line = {nf_find_table(result, "curve"),
                  .scale = 1,
                  .level = nf_number(result, "level"),
                  .colour = series_colour(0, 2),
                  .label = "fit",
                  .is_test = true,
                  .count = 1};
    add_curve(picture, frame, &line);
    colour ink = series_colour(1, 2);
    panel_add(frame, (layer){MARK_RULE_X, 1, nf_reals(result, "peak"), .colour = ink,
                             .dash = DASHED, .label = "peak"});
    panel_add(
        frame,
        (layer){MARK_STRETCH, 1, nf_reals(result, "peak_lower"),
                .x_end = nf_reals(result, "peak_upper"), .colour = ink, .opacity = 0.15,
                .label = figure_text(picture, "%.10g%% interval for the peak", 100 * line.level)});
    return frame;
}

bool plot_shape(const plot_request *request, FILE *out, nf_error *error) {
    if (!nf_find_table(request->groups->result, "curve"))
        return plot_fail(error, "a plot can show the shape of one response, not of several");
    return plot_each_group(request, add_shape, out, error);
}
