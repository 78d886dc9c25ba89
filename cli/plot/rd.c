/* The binned means of nf_rd, with the two local fits that gave its estimate. */
#include "plot/groups.h"
#include "plot/trace.h"

static panel *add_design(figure *picture, const plot_request *request, const plot_group *group) {
    const nf_result *result = group->result;
    const nf_table *bins = nf_find_table(result, "bins"), *curves = nf_find_table(result, "curves");
    const nf_table *effect = nf_find_table(result, "effect");
    panel *frame = figure_add_panel(picture, request->x[0], response_name(request, 0));
    double scale = request->deriv_scale ? request->deriv_scale : 1;
    frame->title =
        figure_text(picture, "effect %.4g, robust %.10g%% interval %.4g to %.4g",
                    scale * nf_reals(result, "estimate")[0], 100 * nf_number(result, "level"),
                    scale * nf_reals(result, "lower")[0], scale * nf_reals(result, "upper")[0]);
    panel_add(frame, (layer){MARK_DOT, bins->rows, column_part(bins, "x", 0),
                             column_part(bins, "y", 0), .colour = GREY, .label = "binned means"});

    const char *const *side = column_part(curves, "side", 0);
    const double *x = column_part(curves, "x", 0), *y = column_part(curves, "estimate", 0);
    size_t left = 0;
    while (left < curves->rows && strcmp(side[left], "left") == 0)
        left++;
    const char *label =
        figure_text(picture, "local fits of degree %g", nf_number(result, "degree"));
    layer line = {MARK_LINE, left, x, y, .colour = series_colour(0, 1), .width = 2, .label = label};
    panel_add(frame, line);
    line.count = curves->rows - left;
    line.x += left;
    line.y += left;
    panel_add(frame, line);

    double cutoff = nf_number(result, "cutoff");
    const double *below = column_part(effect, "bandwidth", 0),
                 *above = column_part(effect, "bandwidth", 1);
    panel_add(frame, (layer){MARK_RULE_X, 1, figure_number(picture, cutoff), .colour = INK,
                             .dash = DASHED, .label = "cutoff"});
    panel_add(frame,
              (layer){MARK_STRETCH, 1, figure_number(picture, cutoff - *below),
                      .x_end = figure_number(picture, cutoff + *above), .colour = line.colour,
                      .opacity = 0.09, .label = "within the bandwidth"});
    return frame;
}

bool plot_rd(const plot_request *request, FILE *out, nf_error *error) {
    return plot_each_group(request, add_design, out, error);
}
