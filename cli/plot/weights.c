/* The prediction weights of a few targets, against x. */
#include <math.h>

#include "plot/groups.h"
#include "plot/trace.h"
#include "support/calendar.h"

/* Of more targets than the palette holds, this many are shown, spread from end to end. */
enum { SHOWN_OF_MANY = 5, MOST_SEPARATE_DOTS = 400 };

/* A date by the axis's own labels would be too coarse. */
static const char *target_label(figure *picture, const plot_axis *along, double at) {
    if (!along->seconds_per_unit)
        return along->origin ? figure_text(picture, "at %.19Lg", (long double)along->origin + at)
                             : figure_text(picture, "at %.6g", at);
    GDateTime *moment =
        g_date_time_new_from_unix_utc(along->origin + llround(at * along->seconds_per_unit));
    if (!moment)
        return NULL;
    bool midnight = g_date_time_to_unix(moment) % SECONDS_PER_DAY == 0;
    const char *label =
        figure_keep(picture, g_date_time_format(moment, midnight ? "at %F" : "at %F %T"));
    g_date_time_unref(moment);
    return label;
}

static void add_target(figure *picture, panel *frame, const nf_table *table, size_t target,
                       layer dots) {
    const double *x = column_part(table, "x", 0), *weight = column_part(table, "weight", target);
    double *carried = g_new(double, table->rows + 1);
    size_t count = 0;
    for (size_t i = 0; i < table->rows; i++) {
        carried[i] = weight[i] != 0 && !isnan(weight[i]) ? x[i] : NAN;
        count += !isnan(carried[i]);
    }
    trace path = trace_curve(picture, table->rows, carried, weight, NULL);
    g_free(carried);
    dots.count = path.count;
    dots.x = trace_values(picture, path, x, 1);
    dots.y = trace_values(picture, path, weight, 1);
    dots.width = count > MOST_SEPARATE_DOTS ? 1.8 : 3.2;
    panel_add(frame, dots);
}

static panel *add_weights(figure *picture, const plot_request *request, const plot_group *group) {
    const nf_table *targets = nf_find_table(group->result, "targets");
    const double *at = column_part(targets, "x", 0);
    trace order = trace_curve(picture, targets->rows, at, at, NULL);
    size_t shown = order.count > PALETTE_SIZE ? SHOWN_OF_MANY : order.count;
    panel *frame = figure_add_panel(picture, request->x[0], "prediction weight");
    for (size_t i = 0; i < shown; i++) {
        size_t target = order.rows[shown > 1 ? i * (order.count - 1) / (shown - 1) : 0];
        colour ink = series_colour(i, shown);
        add_target(picture, frame, nf_find_table(group->result, "weights"), target,
                   (layer){MARK_DOT, .colour = ink,
                           .label = target_label(picture, &request->x[0], at[target])});
        panel_add(frame, (layer){MARK_RULE_X, 1, &at[target], .colour = ink, .dash = DASHED});
    }
    panel_add(frame, (layer){MARK_RULE_Y, 1, .y = figure_number(picture, 0), .colour = GREY});
    return frame;
}

bool plot_weights(const plot_request *request, FILE *out, nf_error *error) {
    if (request->groups->data->predictors > 1)
        return plot_fail(error, "a plot of weights can show one predictor, not more");
    return plot_each_group(request, add_weights, out, error);
}
