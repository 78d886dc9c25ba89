/* The equivalent kernel of nf_kernel_constants, beside the weights of a local mean. */
#include <math.h>

#include "plot/layout.h"
#include "plot/trace.h"

/* Past this the Gaussian is too low to see. */
static const double FARTHEST_SHOWN = 4.5;

bool plot_kernel(const plot_request *request, FILE *out, nf_error *error) {
    const nf_result *result = request->groups->result;
    const nf_table *table = nf_find_table(result, "equivalent");
    int degree = (int)nf_number(result, "degree"), deriv = (int)nf_number(result, "deriv");
    double lower = nf_number(result, "lower"), upper = nf_number(result, "upper");
    figure *picture = figure_new();
    const double *all_u = column_part(table, "u", 0), *all = column_part(table, "equivalent", 0);
    trace path = trace_curve(picture, table->rows, all_u, all, NULL);
    double *u = trace_values(picture, path, all_u, 1),
           *weight = trace_values(picture, path, all, 1);
    double *mean = trace_values(picture, path, column_part(table, "kernel", 0),
                                1 / nf_reals(result, "moment")[0]);
    double *negative = figure_numbers(picture, path.count),
           *zero = figure_numbers(picture, path.count);
    for (size_t i = 0; i < path.count; i++) {
        if (fabs(u[i]) > FARTHEST_SHOWN + degree / 3.0)
            u[i] = NAN;
        if (u[i] < lower || u[i] > upper)
            mean[i] = 0;
        negative[i] = isnan(u[i]) ? NAN : fmin(weight[i], 0);
        zero[i] = 0;
    }

    panel *frame = figure_add_panel(picture, (plot_axis){.name = "u = (x − target) / bandwidth"},
                                    "equivalent kernel");
    frame->title =
        figure_text(picture, "%s kernel, %s", nf_find_fact(result, "kernel")->text,
                    lower == -upper ? "symmetric window"
                                    : figure_text(picture, "data on %g ≤ u ≤ %g", lower, upper));
    layer line = {MARK_LINE, path.count, u, weight, .colour = series_colour(0, 2)};
    line.label = deriv ? figure_text(picture, "degree %d, derivative %d", degree, deriv)
                       : figure_text(picture, "degree %d", degree);
    panel_add(frame, line);
    if (degree && !deriv)
        panel_add(frame, (layer){MARK_LINE, path.count, u, mean, .colour = series_colour(1, 2),
                                 .dash = DASHED, .label = "degree 0"});
    double mass = nf_number(result, "negative_mass");
    panel_add(
        frame,
        (layer){MARK_RIBBON, path.count, u, negative, .y_end = zero, .colour = line.colour,
                .opacity = 0.27,
                .label = mass ? figure_text(picture, "negative weight, %.3g in all", mass) : NULL});
    panel_add(frame, (layer){MARK_RULE_Y, 1, .y = figure_number(picture, 0), .colour = GREY});
    return figure_write(picture, request->format, out, error);
}
