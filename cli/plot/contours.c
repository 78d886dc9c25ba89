#include "plot/contours.h"

#include "plot/marks.h"

enum { MOST_BANDS = 14, CORNERS = 4 };

static const double VEIL_OPACITY = 0.7, HATCH_STEP = 4;

typedef struct corner {
    double x, y, z; /* x and y on the page */
} corner;

static size_t value_count(const layer *surface) {
    return surface->count * MAX(surface->count_y, 1);
}

bands bands_of(const layer *surface) {
    span trusted = NO_SPAN, all = NO_SPAN;
    for (size_t i = 0; i < value_count(surface); i++) {
        span_include(&all, surface->z[i]);
        span_include(&trusted, surface->doubtful[i] ? NAN : surface->z[i]);
    }
    span range = span_opened(trusted.least < trusted.greatest ? trusted : all);
    double step = round_step(range.greatest / MOST_BANDS - range.least / MOST_BANDS);
    double first = floor(range.least / step), last = ceil(range.greatest / step);
    return (bands){{first * step, last * step}, (int)(last - first)};
}

colour band_colour(bands levels, int band) {
    return ramp_colour((band + 0.5) / levels.count);
}

/* False if a corner has no value. */
static bool read_cell(const view *window, const layer *surface, size_t column, size_t row,
                      corner corners[CORNERS]) {
    for (size_t k = 0; k < CORNERS; k++) {
        size_t i = column + (k == 1 || k == 2), j = row + (k >= 2);
        corners[k] = (corner){view_x(window, surface->x[i]), view_y(window, surface->y[j]),
                              surface->z[j * surface->count + i]};
        if (!isfinite(corners[k].z))
            return false;
    }
    return true;
}

/* Adds to the path the part of a cell that is at or above the level, or just that part's edge
 * within the cell. */
static void trace_cell(cairo_t *cairo, const corner corners[CORNERS], double level,
                       bool edge_only) {
    size_t start = 0;
    while (start < CORNERS - 1 && corners[start].z < level)
        start++;
    cairo_new_sub_path(cairo);
    for (size_t k = start; k < start + CORNERS; k++) {
        corner from = corners[k % CORNERS], to = corners[(k + 1) % CORNERS];
        if (from.z >= level && !edge_only)
            cairo_line_to(cairo, from.x, from.y);
        if ((from.z >= level) == (to.z >= level))
            continue;
        if (from.z >= level && edge_only)
            cairo_new_sub_path(cairo);
        double share = (level - from.z) / (to.z - from.z);
        cairo_line_to(cairo, from.x + share * (to.x - from.x), from.y + share * (to.y - from.y));
    }
}

/* One path for the whole grid leaves no seams. Runs of whole cells become one rectangle. */
static void trace_level(cairo_t *cairo, const view *window, const layer *surface, double level,
                        bool edge_only) {
    for (size_t row = 0; row + 1 < surface->count_y; row++) {
        corner run[CORNERS], cell[CORNERS];
        bool running = false;
        for (size_t column = 0; column < surface->count; column++) {
            int above = 0;
            if (column + 1 < surface->count && read_cell(window, surface, column, row, cell))
                for (size_t k = 0; k < CORNERS; k++)
                    above += cell[k].z >= level;
            if (above == CORNERS) {
                if (!running)
                    memcpy(run, cell, sizeof run);
                run[1] = cell[1];
                run[2] = cell[2];
            } else if (running) {
                trace_cell(cairo, run, level, edge_only);
            }
            running = above == CORNERS;
            if (above && !running)
                trace_cell(cairo, cell, level, edge_only);
        }
    }
}

/* Pales and hatches the inside of the current path. */
static void veil_path(const canvas *page, box area) {
    cairo_save(page->cairo);
    canvas_use(page, WHITE, VEIL_OPACITY);
    cairo_fill_preserve(page->cairo);
    cairo_clip(page->cairo);
    double height = area.bottom - area.top;
    for (int i = 0; i * HATCH_STEP < area.right - area.left + height; i++) {
        cairo_move_to(page->cairo, area.left + i * HATCH_STEP, area.top);
        cairo_rel_line_to(page->cairo, -height, height);
    }
    canvas_use(page, GREY, 0.6);
    cairo_set_line_width(page->cairo, 0.3);
    cairo_stroke(page->cairo);
    cairo_restore(page->cairo);
}

static void draw_veil(const canvas *page, const view *window, const layer *surface) {
    double *doubt = g_new0(double, value_count(surface) + 1);
    for (size_t i = 0; i < value_count(surface); i++)
        doubt[i] = surface->doubtful[i];
    layer doubts = *surface;
    doubts.z = doubt;
    trace_level(page->cairo, window, &doubts, 0.5, false);
    veil_path(page, window->area);
    g_free(doubt);
}

void draw_veil_key(const canvas *page, box area) {
    canvas_use(page, ramp_colour(0.5), 1);
    cairo_rectangle(page->cairo, area.left, area.top, area.right - area.left,
                    area.bottom - area.top);
    cairo_fill_preserve(page->cairo);
    veil_path(page, area);
}

/* Targets that are no grid. One dot is drawn in each square point, however many fall there. */
static void draw_scatter(const canvas *page, const view *window, const layer *surface,
                         bands levels) {
    double width = surface->count > MOST_DOTS ? 2.5 : 4.5, step = width / 3;
    size_t columns = (size_t)(window->area.right / step) + 1;
    bool *taken = g_new0(bool, columns *((size_t)(window->area.bottom / step) + 1));
    for (size_t i = 0; i < surface->count; i++) {
        double x = view_x(window, surface->x[i]), y = view_y(window, surface->y[i]);
        double band = place_between(0, levels.count, levels.range, surface->z[i]);
        if (isnan(x + y + band))
            continue;
        bool *spot = &taken[(size_t)(y / step) * columns + (size_t)(x / step)];
        if (*spot)
            continue;
        *spot = true;
        canvas_use(page, band_colour(levels, (int)CLAMP(band, 0, levels.count - 1)),
                   surface->doubtful[i] ? 1 - VEIL_OPACITY : 1);
        draw_dot(page, x, y, width);
    }
    g_free(taken);
}

void draw_surface(const canvas *page, const view *window, const layer *surface) {
    bands levels = bands_of(surface);
    if (!surface->count_y) {
        draw_scatter(page, window, surface, levels);
        return;
    }
    cairo_set_line_width(page->cairo, 0.4);
    for (int band = 0; band < levels.count; band++) {
        double level =
            place_between(levels.range.least, levels.range.greatest, (span){0, levels.count}, band);
        trace_level(page->cairo, window, surface, band ? level : -INFINITY, false);
        canvas_use(page, band_colour(levels, band), 1);
        cairo_fill(page->cairo);
        trace_level(page->cairo, window, surface, band ? level : -INFINITY, true);
        canvas_use(page, WHITE, 0.8);
        cairo_stroke(page->cairo);
    }
    draw_veil(page, window, surface);
}
