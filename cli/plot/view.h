/* What part of the plane a panel shows, and where on the page. */
#ifndef CLI_PLOT_VIEW_H
#define CLI_PLOT_VIEW_H

#include <math.h>

#include "plot/figure.h"

typedef struct view {
    box area;
    span x, y; /* of the logarithms, on such an axis */
    bool log_x, log_y;
    size_t cloud_rows; /* in all of the panel's clouds */
} view;

static const span NO_SPAN = {INFINITY, -INFINITY};

static inline void span_include(span *range, double value) {
    if (isfinite(value)) {
        range->least = MIN(range->least, value);
        range->greatest = MAX(range->greatest, value);
    }
}

/* A span with some width, even if it held one value or none. */
span span_opened(span range);

/* The ranges that hold the layers of `count` panels. The area is left to the caller. */
view view_of(const panel *panels, size_t count);

/* Cairo's coordinates overflow far off the page. */
static inline double place_between(double from, double to, span range, double value) {
    double fraction = (value / 2 - range.least / 2) / (range.greatest / 2 - range.least / 2);
    return from + (to - from) * CLAMP(fraction, -50, 50);
}

/* Positions on the page; NaN for a value that has none. */
static inline double view_x(const view *window, double x) {
    return place_between(window->area.left, window->area.right, window->x,
                         window->log_x ? log10(x) : x);
}

static inline double view_y(const view *window, double y) {
    return place_between(window->area.bottom, window->area.top, window->y,
                         window->log_y ? log10(y) : y);
}

/* NaN for a row that the fit dropped. */
static inline double layer_y(const layer *item, size_t i) {
    if (item->weights && !(item->weights[i] > 0))
        return NAN;
    return item->divisor ? item->y[i] / item->divisor[i] : item->y[i];
}

static inline const layer *panel_layer(const panel *frame, size_t index) {
    return &g_array_index(frame->layers, layer, index);
}

#endif
