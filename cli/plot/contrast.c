/* The differences or ratios of nf_contrast, about the line of no difference. */
#include <math.h>

#include "plot/curve.h"
#include "plot/groups.h"
#include "plot/trace.h"

/* The rows of one of the groups that follow each other in a table. */
static const nf_table *slice_of(figure *picture, const nf_table *table, size_t first, size_t rows) {
    nf_table *slice = figure_keep(picture, g_memdup2(table, sizeof *table));
    slice->rows = rows;
    slice->columns =
        figure_keep(picture, g_memdup2(table->columns, table->column_count * sizeof(nf_column)));
    for (nf_column *column = slice->columns; column < slice->columns + slice->column_count;
         column++)
        column->values = (char *)column->values +
                         first * (column->type == NF_REAL ? sizeof(double) : sizeof(int32_t));
    return slice;
}

static const char *label_text(figure *picture, const nf_options *options, double label) {
    const char *name = options->name_group ? options->name_group(options->context, label) : NULL;
    return name ? figure_text(picture, "%s", name) : figure_text(picture, "group %g", label);
}

static void add_contrasts(figure *picture, panel *frame, const nf_options *options,
                          const nf_result *result) {
    const nf_table *table = result->tables;
    const double *labels = column_part(table, "group", 0);
    const int32_t *status = column_part(table, "status", 0);
    curve line = {
        .scale = 1, .level = nf_number(result, "level"), .label = "estimate", .is_test = true};
    line.count = 1;
    for (size_t row = 0; row < table->rows; row++) {
        line.count += labels && row && labels[row] != labels[row - 1];
        line.flags |= status[row];
    }
    size_t targets = table->rows / line.count;
    for (; line.index < line.count; line.index++) {
        line.table = slice_of(picture, table, line.index * targets, targets);
        line.colour = series_colour(line.index, line.count);
        bool named = is_named_series(line.index, line.count);
        if (labels)
            line.label = named ? label_text(picture, options, labels[line.index * targets]) : NULL;
        add_curve(picture, frame, &line);
    }
}

static panel *add_comparison(figure *picture, const plot_request *request,
                             const plot_group *group) {
    const nf_result *result = group->result;
    double reference = nf_number(result, "reference");
    bool is_ratio = request->options->measure > NF_DIFFERENCE;
    const char *measure = request->options->measure == NF_ODDS_RATIO ? "odds ratio to"
                          : is_ratio                                 ? "ratio to"
                                                                     : "difference from";
    const char *against = isnan(reference)
                              ? label_text(picture, request->options, nf_number(result, "baseline"))
                              : "the reference";
    panel *frame = figure_add_panel(
        picture, request->x[0],
        figure_text(picture, "%s: %s %s", response_name(request, 0), measure, against));
    frame->y.logarithmic = is_ratio;
    frame->title = figure_text(picture, "no difference: p = %.2g", nf_number(result, "p_value"));
    add_contrasts(picture, frame, request->options, result);
    panel_add(frame, (layer){MARK_RULE_Y, 1, .y = figure_number(picture, is_ratio), .colour = GREY,
                             .label = "no difference"});
    if (!isnan(reference))
        panel_add(frame, (layer){MARK_RULE_X, 1, figure_number(picture, reference), .colour = INK,
                                 .dash = DASHED, .label = "reference"});
    return frame;
}

bool plot_contrast(const plot_request *request, FILE *out, nf_error *error) {
    return plot_each_group(request, add_comparison, out, error);
}
