#include "plot/curve.h"

#include <math.h>

#include "plot/trace.h"
#include "plot/view.h"

/* Fewer targets do not trace a curve, so they are drawn as dots with bars. */
enum { LEAST_LINE_TARGETS = 12 };

/* An interval that is typically this many times the curve's height cannot share a panel with it. */
static const double FLATTENING_WIDTH = 20;

typedef struct traced {
    trace path;
    const double *x, *estimate;
    const int32_t *status;
} traced;

int32_t all_flags(const plot_request *request) {
    int32_t flags = 0;
    for (size_t g = 0; g < request->group_count; g++) {
        const nf_table *table = request->groups[g].result->tables;
        const nf_column *status = nf_find_column(table, "status");
        for (size_t i = 0; i < table->rows * status->width; i++)
            flags |= ((const int32_t *)status->values)[i];
    }
    return flags;
}

static bool has_flag(const traced *line, size_t i, int32_t flags) {
    return line->status && line->status[line->path.rows[i]] & flags;
}

/* Where no rows set the range, it reaches as far as a typical interval does. False if that would
 * flatten the curve. */
static bool make_room(figure *picture, panel *frame, const curve *fit, const traced *line,
                      layer interval) {
    span estimates = NO_SPAN, limits = NO_SPAN;
    double log_widths = 0, count = 0;
    for (size_t i = 0; i < interval.count; i++) {
        double log_width = log(interval.y_end[i] - interval.y[i]);
        if (has_flag(line, i, ~NF_WIDENED) || !isfinite(log_width))
            continue;
        span_include(&estimates, line->estimate[i]);
        span_include(&limits, interval.y[i]);
        span_include(&limits, interval.y_end[i]);
        log_widths += log_width;
        count++;
    }
    double typical = interval.count < LEAST_LINE_TARGETS ? INFINITY : exp(log_widths / count);
    double size = fmax(-estimates.least, estimates.greatest);
    double height = fmax(estimates.greatest - estimates.least, size / 2);
    if (!fit->is_test && isfinite(typical) && typical > FLATTENING_WIDTH * height)
        return false;
    panel_add(frame,
              (layer){MARK_NONE, 1,
                      .y = figure_number(picture, fmax(limits.least, estimates.least - typical)),
                      .y_end = figure_number(picture,
                                             fmin(limits.greatest, estimates.greatest + typical))});
    return true;
}

static void add_intervals(figure *picture, panel *frame, const curve *fit, const traced *line) {
    static const struct {
        const char *lower, *upper, *name;
        double opacity, bar_width; /* an outline if there is no opacity */
    } KINDS[] = {{"lower", "upper", "confidence interval", 0.27, 1.8},
                 {"band_lower", "band_upper", "simultaneous band", 0, 1},
                 {"pred_lower", "pred_upper", "prediction interval", 0.1, 0.5}};
    for (size_t k = 0; k < G_N_ELEMENTS(KINDS); k++) {
        const double *lower = column_part(fit->table, KINDS[k].lower, fit->part);
        const double *upper = column_part(fit->table, KINDS[k].upper, fit->part);
        if (!lower)
            continue;
        layer interval = {
            .mark = MARK_RIBBON,
            .count = line->path.count,
            .x = line->x,
            .y = trace_values(picture, line->path, lower, fit->scale),
            .y_end = trace_values(picture, line->path, upper, fit->scale),
            .colour = fit->colour,
            .opacity = KINDS[k].opacity * (fit->count > 1 ? 0.75 : 1),
            .reach = REACH_SOME,
            .label = figure_text(picture, "%.10g%% %s", 100 * fit->level, KINDS[k].name),
            .neutral_key = fit->count > 1,
        };
        if (!fit->over_rows && !make_room(picture, frame, fit, line, interval)) {
            interval =
                (layer){.mark = MARK_NONE,
                        .label = figure_text(picture, "%s%s%s: too wide to draw, see the table",
                                             interval.label, fit->count > 1 ? " of " : "",
                                             fit->count > 1 ? fit->label : "")};
        } else if (line->path.count < LEAST_LINE_TARGETS) {
            interval.mark = MARK_BAR;
            interval.opacity = 1;
            interval.width = KINDS[k].bar_width;
        } else if (!KINDS[k].opacity) {
            interval.mark = MARK_LINE;
            interval.dash = DOTTED;
            interval.width = 1;
            panel_add(frame, interval);
            interval.y = interval.y_end;
        }
        panel_add(frame, interval);
    }
}

/* Each run of flagged targets, out to halfway to its neighbours. */
static layer flagged_stretches(figure *picture, const traced *line, int32_t flags) {
    size_t count = line->path.count, runs = 0;
    double *begin = figure_numbers(picture, count), *end = figure_numbers(picture, count);
    bool apart = count < LEAST_LINE_TARGETS;
    for (size_t i = 0; i < count; i++) {
        if (!has_flag(line, i, flags))
            continue;
        if (apart || i == 0 || !has_flag(line, i - 1, flags))
            begin[runs++] = line->x[i] / 2 + line->x[apart || i == 0 ? i : i - 1] / 2;
        end[runs - 1] = line->x[i] / 2 + line->x[apart || i + 1 == count ? i : i + 1] / 2;
    }
    return (layer){.count = runs, .x = begin, .x_end = end};
}

static void add_flags(figure *picture, panel *frame, const curve *fit, const traced *line) {
    layer doubts = flagged_stretches(picture, line, ~NF_WIDENED);
    doubts.mark = fit->count > 1 ? MARK_UNDERLINE : MARK_STRETCH;
    doubts.colour = fit->count > 1 ? fit->colour : CAUTION;
    doubts.opacity = fit->count > 1 ? 1 : 0.17;
    doubts.label =
        figure_text(picture, "flagged: %s", flag_names(picture, fit->flags & ~NF_WIDENED));
    layer widened = flagged_stretches(picture, line, NF_WIDENED);
    widened.mark = MARK_UNDERLINE;
    widened.colour = fit->count > 1 ? fit->colour : GREY;
    widened.opacity = fit->count > 1 ? 0.35 : 0.8;
    widened.label = "bandwidth widened";
    widened.lane = doubts.lane = fit->index;
    widened.neutral_key = doubts.neutral_key = fit->count > 1;
    if (doubts.count)
        panel_add(frame, doubts);
    if (widened.count)
        panel_add(frame, widened);
}

/* Solid where it is trusted, and dashed where it is flagged. */
static void add_estimate(figure *picture, panel *frame, const curve *fit, const traced *line) {
    size_t count = line->path.count;
    double *trusted = figure_numbers(picture, count), *doubtful = figure_numbers(picture, count);
    for (size_t i = 0; i < count; i++) {
        bool flagged = has_flag(line, i, ~NF_WIDENED);
        bool beside = (i && has_flag(line, i - 1, ~NF_WIDENED)) ||
                      (i + 1 < count && has_flag(line, i + 1, ~NF_WIDENED));
        trusted[i] = flagged ? NAN : line->estimate[i];
        doubtful[i] = flagged || beside ? line->estimate[i] : NAN;
    }
    layer item = {.mark = count < LEAST_LINE_TARGETS ? MARK_DOT : MARK_LINE,
                  .count = count,
                  .x = line->x,
                  .y = trusted,
                  .colour = fit->colour,
                  .width = count < LEAST_LINE_TARGETS  ? 5.5
                           : fit->count > PALETTE_SIZE ? 0.8
                                                       : 0,
                  .label = fit->label};
    panel_add(frame, item);
    item.y = doubtful;
    item.dash = DASHED;
    item.reach = REACH_SOME;
    item.label = NULL;
    panel_add(frame, item);
}

void add_curve(figure *picture, panel *frame, const curve *fit) {
    const double *x = column_part(fit->table, "x", 0);
    const double *estimate = column_part(fit->table, "estimate", fit->part);
    traced line = {.status = column_part(fit->table, "status", fit->part)};
    line.path = trace_curve(picture, fit->table->rows, x, estimate, line.status);
    line.x = trace_values(picture, line.path, x, 1);
    if (line.path.count && line.x[0] == line.x[line.path.count - 1])
        line.path.count = 1;
    line.estimate = trace_values(picture, line.path, estimate, fit->scale);
    add_estimate(picture, frame, fit, &line);
    /* More than this, and they would bury the curves. */
    if (fit->count <= PALETTE_SIZE) {
        add_intervals(picture, frame, fit, &line);
        add_flags(picture, frame, fit, &line);
    }
}
