#include "plot/marks.h"

static const double CELL = 1.25;            /* of the density's grid, in points */
static const double LONE_ROW_OPACITY = 0.3; /* so that an outlier among millions still shows */
static const double LEAST_STRETCH = 1.5, LANE_HEIGHT = 3;

static double given_or(double value, double usual) {
    return value ? value : usual;
}

static void stroke(const canvas *page, const layer *item, double usual_width) {
    double width = given_or(item->width, usual_width);
    const double dashes[] = {item->dash == DASHED ? 2 + width : 0, 1.2 + 1.4 * width};
    cairo_set_dash(page->cairo, dashes, item->dash == SOLID ? 0 : 2, 0);
    cairo_set_line_cap(page->cairo, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_width(page->cairo, width);
    cairo_stroke(page->cairo);
}

void draw_dot(const canvas *page, double x, double y, double width) {
    if (isnan(x) || isnan(y))
        return;
    cairo_arc(page->cairo, x, y, width / 2, 0, 2 * G_PI);
    cairo_fill(page->cairo);
}

static void draw_line(const canvas *page, const view *window, const layer *item) {
    bool joined = false;
    for (size_t i = 0; i < item->count; i++) {
        double x = view_x(window, item->x[i]), y = view_y(window, item->y[i]);
        bool present = !isnan(x) && !isnan(y);
        if (present && !joined)
            cairo_move_to(page->cairo, x, y);
        if (present)
            cairo_line_to(page->cairo, x, y);
        joined = present;
    }
    stroke(page, item, 1.6);
}

static void draw_ribbon(const canvas *page, const view *window, const layer *item) {
    for (size_t begin = 0, end = 0; begin < item->count; begin = ++end) {
        cairo_new_sub_path(page->cairo);
        for (; end < item->count && !isnan(item->y[end]) && !isnan(item->y_end[end]); end++)
            cairo_line_to(page->cairo, view_x(window, item->x[end]), view_y(window, item->y[end]));
        for (size_t i = end; i-- > begin;)
            cairo_line_to(page->cairo, view_x(window, item->x[i]), view_y(window, item->y_end[i]));
    }
    cairo_fill(page->cairo);
}

/* Rules and bars. */
static void draw_segments(const canvas *page, const view *window, const layer *item) {
    for (size_t i = 0; i < item->count; i++) {
        box ends = window->area;
        if (item->x)
            ends.left = ends.right = view_x(window, item->x[i]);
        if (item->y) {
            ends.bottom = view_y(window, item->y[i]);
            ends.top = item->y_end ? view_y(window, item->y_end[i]) : ends.bottom;
        }
        if (isnan(ends.left + ends.top + ends.bottom))
            continue;
        cairo_move_to(page->cairo, ends.left, ends.bottom);
        cairo_line_to(page->cairo, ends.right, ends.top);
    }
    stroke(page, item, 0.8);
}

static void draw_stretches(const canvas *page, const view *window, const layer *item) {
    double top = window->area.top, bottom = window->area.bottom;
    if (item->mark == MARK_UNDERLINE) {
        bottom -= LANE_HEIGHT * (double)item->lane;
        top = bottom - LANE_HEIGHT;
    }
    for (size_t i = 0; i < item->count; i++) {
        double left = view_x(window, item->x[i]), right = view_x(window, item->x_end[i]);
        double width = fmax(right - left, LEAST_STRETCH);
        cairo_rectangle(page->cairo, (left + right - width) / 2, top, width, bottom - top);
    }
    cairo_fill(page->cairo);
}

static void draw_dots(const canvas *page, const view *window, const layer *item, double width) {
    for (size_t i = 0; i < item->count; i++)
        draw_dot(page, view_x(window, item->x[i]), view_y(window, layer_y(item, i)), width);
}

/* Gives the greatest count. */
static uint32_t count_rows(const view *window, const layer *item, int columns, int rows,
                           uint32_t *counts) {
    view grid = *window;
    grid.area = (box){0, 0, columns, rows};
    uint32_t greatest = 1;
    for (size_t i = 0; i < item->count; i++) {
        double x = view_x(&grid, item->x[i]), y = view_y(&grid, layer_y(item, i));
        if (x >= 0 && x < columns && y >= 0 && y < rows) {
            uint32_t count = ++counts[(int)y * columns + (int)x];
            greatest = MAX(greatest, count);
        }
    }
    return greatest;
}

static void draw_density(const canvas *page, const view *window, const layer *item) {
    box area = window->area;
    int columns = (int)ceil((area.right - area.left) / CELL);
    int rows = (int)ceil((area.bottom - area.top) / CELL);
    uint32_t *pixels = g_new0(uint32_t, (size_t)columns * (size_t)rows);
    double greatest = fmax(count_rows(window, item, columns, rows, pixels), 10);
    double darkest = given_or(item->opacity, 1);
    for (uint32_t *pixel = pixels; pixel < pixels + (ptrdiff_t)columns * rows; pixel++) {
        if (!*pixel)
            continue;
        double share = sqrt((*pixel - 1) / (greatest - 1));
        double opacity = darkest * (LONE_ROW_OPACITY + (1 - LONE_ROW_OPACITY) * share);
        *pixel = 0;
        for (int shift = 0; shift < 32; shift += 8)
            *pixel |= (uint32_t)(opacity * ((0xff000000 | item->colour) >> shift & 0xff)) << shift;
    }
    static const cairo_user_data_key_t PIXELS;
    cairo_surface_t *image = cairo_image_surface_create_for_data(
        (unsigned char *)pixels, CAIRO_FORMAT_ARGB32, columns, rows, 4 * columns);
    cairo_surface_set_user_data(image, &PIXELS, pixels, g_free);
    cairo_translate(page->cairo, area.left, area.top);
    cairo_scale(page->cairo, (area.right - area.left) / columns, (area.bottom - area.top) / rows);
    cairo_set_source_surface(page->cairo, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(page->cairo), CAIRO_FILTER_NEAREST);
    cairo_paint(page->cairo);
    cairo_surface_destroy(image);
}

/* The more rows there are to a square point, the smaller and fainter each is. */
static void draw_cloud(const canvas *page, const view *window, const layer *item) {
    if (window->cloud_rows > MOST_DOTS) {
        draw_density(page, window, item);
        return;
    }
    box area = window->area;
    double room = (area.right - area.left) * (area.bottom - area.top) / (double)window->cloud_rows;
    double width = CLAMP(0.62 * pow(room, 0.25), 1.5, 4);
    canvas_use(page, item->colour, given_or(item->opacity, 0.2 + 0.1 * width));
    draw_dots(page, window, item, given_or(item->width, width));
}

void draw_marks(const canvas *page, const view *window, const layer *item) {
    switch (item->mark) {
    case MARK_NONE:
    case MARK_SURFACE:
        break;
    case MARK_STRETCH:
    case MARK_UNDERLINE:
        draw_stretches(page, window, item);
        break;
    case MARK_RIBBON:
        draw_ribbon(page, window, item);
        break;
    case MARK_RULE_X:
    case MARK_RULE_Y:
    case MARK_BAR:
        draw_segments(page, window, item);
        break;
    case MARK_CLOUD:
        draw_cloud(page, window, item);
        break;
    case MARK_LINE:
        draw_line(page, window, item);
        break;
    case MARK_DOT:
        draw_dots(page, window, item, given_or(item->width, 4));
        break;
    }
}
