/* What nf_bandwidth chose: its criterion, its profile along x, or else its window over the data. */
#include "plot/groups.h"
#include "plot/trace.h"
#include "plot/view.h"
#include "support/calendar.h"

static panel *add_criterion(figure *picture, const nf_result *result, const nf_table *criterion,
                            double scale, const char *unit) {
    const nf_column *candidates = &criterion->columns[0];
    const double *scores = criterion->columns[1].values;
    trace path = trace_curve(picture, criterion->rows, candidates->values, scores, NULL);
    double *x = trace_values(picture, path, candidates->values, scale);
    double *y = trace_values(picture, path, scores, 1);
    for (size_t i = 0; i < path.count; i++)
        y[i] = isfinite(y[i]) ? y[i] : NAN;
    panel *frame = figure_add_panel(
        picture, (plot_axis){.name = figure_text(picture, "%s%s", candidates->name, unit)},
        figure_text(picture, "%s score", nf_find_fact(result, "method")->text));
    frame->x.logarithmic = true;
    layer curve = {.mark = MARK_LINE,
                   .count = path.count,
                   .x = x,
                   .y = y,
                   .colour = series_colour(0, 2),
                   .width = 1.2};
    panel_add(frame, curve);
    curve.mark = MARK_DOT;
    curve.width = 3.2;
    curve.label = "candidates";
    panel_add(frame, curve);
    panel_add(frame, (layer){.mark = MARK_RULE_X,
                             .count = 1,
                             .x = figure_number(picture, scale * nf_number(result, "value")),
                             .colour = series_colour(1, 2),
                             .width = 1.2,
                             .dash = DASHED,
                             .label = "chosen"});
    return frame;
}

static panel *add_profile(figure *picture, plot_axis along, const nf_table *profile, double scale,
                          const char *unit) {
    const double *x = column_part(profile, "x", 0),
                 *bandwidth = column_part(profile, "bandwidth", 0);
    trace path = trace_curve(picture, profile->rows, x, bandwidth, NULL);
    panel *frame = figure_add_panel(picture, along, figure_text(picture, "bandwidth%s", unit));
    panel_add(frame, (layer){MARK_LINE, path.count, trace_values(picture, path, x, 1),
                             trace_values(picture, path, bandwidth, scale),
                             .colour = series_colour(0, 1)});
    panel_add(frame, (layer){MARK_NONE, 1, .y = figure_number(picture, 0)});
    return frame;
}

static panel *add_window(figure *picture, const plot_request *request, const plot_group *group) {
    panel *frame = figure_add_panel(picture, request->x[0], response_name(request, 0));
    layer rows = data_cloud(group->data, 0);
    rows.label = "data";
    panel_add(frame, rows);
    span range = view_of(frame, 1).x;
    double middle = range.least / 2 + range.greatest / 2, value = nf_number(group->result, "value");
    panel_add(frame, (layer){.mark = MARK_STRETCH,
                             .count = 1,
                             .x = figure_number(picture, middle - value),
                             .x_end = figure_number(picture, middle + value),
                             .colour = series_colour(0, 1),
                             .opacity = 0.15,
                             .label = "one bandwidth to either side"});
    return frame;
}

static panel *add_choice(figure *picture, const plot_request *request, const plot_group *group) {
    const nf_result *result = group->result;
    const nf_table *criterion = nf_find_table(result, "criterion");
    const nf_table *profile = nf_find_table(result, "profile");
    bool varies = profile && profile->rows > 1;
    bool is_span = request->options->span_selector != NF_UNSET;
    double scale = is_span || !request->x[0].seconds_per_unit ? 1 : request->x[0].seconds_per_unit;
    const char *unit = is_span || !request->x[0].seconds_per_unit ? NULL : "seconds";
    if (unit && scale * nf_number(result, "value") > SECONDS_PER_DAY / 4.0) {
        scale /= SECONDS_PER_DAY;
        unit = "days";
    }
    const char *bracketed = unit ? figure_text(picture, " (%s)", unit) : "";
    panel *frame = criterion && criterion->rows
                       ? add_criterion(picture, result, criterion, scale, bracketed)
                   : varies ? add_profile(picture, request->x[0], profile, scale, bracketed)
                            : add_window(picture, request, group);
    frame->title = figure_text(picture, "%s %.4g%s%s by %s%s",
                               is_span  ? "span"
                               : varies ? "median bandwidth"
                                        : "bandwidth",
                               scale * nf_number(result, "value"), unit ? " " : "",
                               unit ? unit : "", nf_find_fact(result, "method")->text,
                               nf_number(result, "at_bound") > 0 ? ", at a bound" : "");
    return frame;
}

bool plot_bandwidth(const plot_request *request, FILE *out, nf_error *error) {
    if (request->groups->data->predictors > 1)
        return plot_fail(error, "a plot of a bandwidth can show one predictor, not more");
    return plot_each_group(request, add_choice, out, error);
}
