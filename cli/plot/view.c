#include "plot/view.h"

#include <float.h>

static const double MARGIN = 0.035;
/* What a layer of REACH_SOME may add at either end, as a share of the range. */
static const double SOME_REACH = 0.2;
/* A narrower range, relative to its values, shows only their rounding. */
static const double LEAST_WIDTH = 1e-13;

/* With no rows to set the scale, a curve that varies less than this is drawn as level. */
static const double EXACTNESS = 1e-9;

typedef struct extent {
    span x, y[REACH_NONE + 1];
    bool filled; /* by a grid, which needs no margin */
} extent;

span span_opened(span range) {
    if (range.least > range.greatest)
        return (span){0, 1};
    double size = fmax(-range.least, range.greatest);
    if (range.greatest - range.least > fmax(LEAST_WIDTH * size, DBL_MIN / DBL_EPSILON))
        return range;
    double half = size > DBL_MIN / DBL_EPSILON ? size / 20 : 1;
    return (span){range.least - half, fmin(range.greatest + half, DBL_MAX)};
}

static span padded(span range, double share) {
    double pad = share * range.greatest - share * range.least;
    return (span){fmax(range.least - pad, -DBL_MAX), fmin(range.greatest + pad, DBL_MAX)};
}

static void include_all(span *range, bool logarithmic, const double *values, size_t count) {
    for (size_t i = 0; values && i < count; i++)
        span_include(range, logarithmic ? log10(values[i]) : values[i]);
}

static void include_layer(extent *all, view *window, const layer *item) {
    span *y = &all->y[item->reach];
    if (item->mark == MARK_CLOUD) {
        span x = all->x, heights = *y;
        for (size_t i = 0; i < item->count; i++) {
            double height = layer_y(item, i);
            if (isfinite(item->x[i]) && isfinite(height)) {
                span_include(&x, item->x[i]);
                span_include(&heights, height);
                window->cloud_rows++;
            }
        }
        all->x = item->reach == REACH_NONE ? all->x : x;
        *y = heights;
        return;
    }
    all->filled |= item->count_y > 0;
    if (item->x_end)
        return;
    include_all(&all->x, window->log_x, item->x, item->count);
    include_all(y, window->log_y, item->y, item->count_y ? item->count_y : item->count);
    include_all(y, window->log_y, item->y_end, item->count);
}

static void include_axis(span *range, const axis *along) {
    if (along->include.least || along->include.greatest)
        include_all(range, along->logarithmic,
                    (double[]){along->include.least, along->include.greatest}, 2);
}

view view_of(const panel *panels, size_t count) {
    view window = {.log_x = panels->x.logarithmic, .log_y = panels->y.logarithmic};
    extent all = {NO_SPAN, {NO_SPAN, NO_SPAN, NO_SPAN}, false};
    for (const panel *frame = panels; frame < panels + count; frame++) {
        include_axis(&all.x, &frame->x);
        include_axis(&all.y[REACH_ALL], &frame->y);
        for (size_t i = 0; i < frame->layers->len; i++)
            include_layer(&all, &window, panel_layer(frame, i));
    }
    span y = all.y[REACH_ALL], some = all.y[REACH_SOME];
    span limit = y.least < y.greatest ? padded(y, SOME_REACH) : some;
    y.least = fmin(y.least, fmax(some.least, limit.least));
    y.greatest = fmax(y.greatest, fmin(some.greatest, limit.greatest));
    if (!window.cloud_rows && y.greatest - y.least < EXACTNESS * fabs(y.least))
        y.greatest = y.least;
    window.x = padded(span_opened(all.x), all.filled ? 0 : MARGIN * 0.7);
    window.y = padded(span_opened(y), all.filled ? 0 : MARGIN);
    return window;
}
