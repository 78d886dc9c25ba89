/* Arranges the curves or surfaces of nf_fit into panels. */
#include <math.h>

#include "plot/curve.h"
#include "plot/layout.h"
#include "plot/surface.h"
#include "plot/trace.h"

typedef struct fit_plot {
    const plot_request *request;
    figure *picture;
    size_t responses, parts; /* parts to a response: its quantiles, or its gradient's axes */
    int deriv;
    int32_t flags;
} fit_plot;

static const char *estimate_name(const fit_plot *plot, size_t response, size_t predictor) {
    static const char *const POWERS[NF_MAX_DEGREE + 1] = {"", "", "²", "³", "⁴", "⁵", "⁶", "⁷"};
    const plot_request *request = plot->request;
    const plot_axis *along = &request->x[predictor];
    const char *name = mean_name(plot->picture, request, response);
    const char *power = POWERS[plot->deriv];
    if (!plot->deriv)
        return name;
    if (request->per && along->seconds_per_unit)
        return figure_text(plot->picture, "change in %s per %s%s", name, request->per, power);
    return figure_text(plot->picture, "d%s %s / d %s%s", power, name,
                       request->per ? request->per : along->name, power);
}

static const char *curve_label(const fit_plot *plot, const plot_group *group, size_t part,
                               size_t overlaid, size_t index) {
    nf_list quantile = plot->request->options->quantile;
    size_t curves = overlaid * plot->parts;
    if (!is_named_series(index, curves))
        return NULL;
    if (overlaid > 1)
        return quantile.count ? figure_text(plot->picture, "%s, quantile %g", group->name,
                                            quantile.values[part])
                              : figure_text(plot->picture, "%s", group->name);
    if (quantile.count)
        return figure_text(plot->picture, "quantile %g", quantile.values[part]);
    return plot->deriv ? "estimate" : "fit";
}

static const double *in_first_turn(figure *picture, const layer *rows, double period) {
    if (isnan(period))
        return rows->x;
    double least = INFINITY, *x = figure_numbers(picture, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        least = fmin(least, rows->x[i]);
    for (size_t i = 0; i < rows->count; i++)
        x[i] = least + fmod(rows->x[i] - least, period);
    return x;
}

static panel *add_curves(const fit_plot *plot, const plot_group *groups, size_t overlaid,
                         size_t response) {
    const plot_request *request = plot->request;
    panel *frame = figure_add_panel(plot->picture, request->x[0], estimate_name(plot, response, 0));
    curve fit = {.scale = request->deriv_scale ? request->deriv_scale : 1,
                 .over_rows = !plot->deriv && !is_adjusted(groups->data),
                 .count = overlaid * plot->parts,
                 .flags = plot->flags};
    for (const plot_group *group = groups; group < groups + overlaid; group++) {
        const nf_table *bins = nf_find_table(group->result, "bins");
        if (bins && !plot->deriv)
            panel_add(frame,
                      (layer){MARK_DOT, bins->rows, column_part(bins, "x", response),
                              column_part(bins, "y", response),
                              .colour = overlaid > 1 ? series_colour(fit.index, fit.count) : GREY,
                              .label = "adjusted binned means", .neutral_key = overlaid > 1});
        if (fit.over_rows) {
            layer rows = data_cloud(group->data, response);
            rows.x = in_first_turn(plot->picture, &rows, request->options->period);
            rows.colour = overlaid > 1 ? series_colour(fit.index, fit.count) : GREY;
            rows.label = overlaid > 1 ? NULL : "data";
            panel_add(frame, rows);
        }
        fit.table = nf_find_table(group->result, "fit");
        fit.level = isnan(request->options->level) ? 0.95 : request->options->level;
        for (size_t part = 0; part < plot->parts; part++, fit.index++) {
            fit.part = response * plot->parts + part;
            fit.colour = series_colour(fit.index, fit.count);
            fit.label = curve_label(plot, group, part, overlaid, fit.index);
            add_curve(plot->picture, frame, &fit);
        }
    }
    if (plot->deriv)
        panel_add(frame, (layer){MARK_RULE_Y, 1, .y = figure_number(plot->picture, 0),
                                 .colour = GREY, .reach = REACH_NONE});
    return frame;
}

static void add_curve_panels(const fit_plot *plot) {
    const plot_request *request = plot->request;
    size_t groups = request->group_count;
    bool crowded = groups > PALETTE_SIZE || (groups > 1 && plot->parts > 1);
    size_t overlaid = crowded && groups * plot->responses <= MOST_PANELS ? 1 : groups;
    plot->picture->shares_ranges = plot->responses == 1;
    for (size_t response = 0; response < plot->responses; response++)
        for (const plot_group *group = request->groups; group < request->groups + groups;
             group += overlaid) {
            panel *frame = add_curves(plot, group, overlaid, response);
            if (overlaid == 1 && group->name)
                frame->title = figure_text(plot->picture, "%s", group->name);
        }
}

static void add_surface_panels(const fit_plot *plot) {
    const plot_request *request = plot->request;
    for (const plot_group *group = request->groups; group < request->groups + request->group_count;
         group++)
        for (size_t part = 0; part < plot->responses * plot->parts; part++) {
            const char *name = estimate_name(plot, part / plot->parts, MIN(part % plot->parts, 1));
            panel *frame = add_surface(plot->picture, request, group, part, name);
            if (group->name)
                frame->title = figure_text(plot->picture, "%s", group->name);
        }
}

bool plot_fit(const plot_request *request, FILE *out, nf_error *error) {
    const plot_group *first = request->groups;
    size_t predictors = MAX(first->data->predictors, 1), responses = MAX(first->data->responses, 1);
    size_t curves = nf_find_column(nf_find_table(first->result, "fit"), "estimate")->width;
    if (predictors > 2)
        return plot_fail(error, "a plot can show one or two predictors, not more");
    if ((predictors == 1 ? responses : curves * request->group_count) > MOST_PANELS)
        return plot_fail(error, "a plot can show at most 64 responses or surfaces");
    fit_plot plot = {request,
                     figure_new(),
                     responses,
                     curves / responses,
                     MAX(request->options->deriv, 0),
                     all_flags(request)};
    if (predictors == 1)
        add_curve_panels(&plot);
    else
        add_surface_panels(&plot);
    return figure_write(plot.picture, request->format, out, error);
}
