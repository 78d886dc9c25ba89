#include "plot/layout.h"

#include "plot/contours.h"
#include "plot/layers.h"

/* In points. A single panel suits a page's text width at these sizes of type. */
static const double PAGE_WIDTH = 504, LEAST_CELL_WIDTH = 168, EDGE = 8;
static const double NAME_SIZE = 9.5, SMALL_SIZE = 8, LINE_HEIGHT = 1.25, TICK_LENGTH = 3, GAP = 3;
static const double KEY_WIDTH = 16, KEY_HEIGHT = 8, KEY_GAP = 12, LEGEND_LINE = 13;
static const double MOST_LABEL_WIDTH = 320, BAR_WIDTH = 9, LEAST_TICK_GAP = 9;

enum { LABEL_ORDERS = 4 };

typedef struct placed_panel {
    const panel *frame;
    const layer *surface;
    view window;
    ticks x, y, z;
    box margins;
    bool names_x, names_y; /* panels that share their axes name them on the outside only */
} placed_panel;

/* ---- Legend ---- */

/* Rows of data first, then curves, then what shades them. */
static int label_order(const layer *item) {
    if (item->mark == MARK_CLOUD)
        return 0;
    if (item->mark == MARK_DOT)
        return 1;
    return item->mark == MARK_LINE && item->dash != DOTTED ? 2 : 3;
}

static gboolean same_label(gconstpointer a, gconstpointer b) {
    return strcmp(((const layer *)a)->label, ((const layer *)b)->label) == 0;
}

static GPtrArray *legend_entries(const figure *picture) {
    GPtrArray *entries = g_ptr_array_new();
    for (int order = 0; order < LABEL_ORDERS; order++)
        for (size_t p = 0; p < picture->panel_count; p++)
            for (size_t i = 0; i < picture->panels[p].layers->len; i++) {
                const layer *item = panel_layer(&picture->panels[p], i);
                if (item->label && label_order(item) == order &&
                    !g_ptr_array_find_with_equal_func(entries, item, same_label, NULL))
                    g_ptr_array_add(entries, (gpointer)item);
            }
    return entries;
}

/* The legend runs above the panels, where it hides no data. Gives its bottom. */
static double draw_legend(const canvas *page, const GPtrArray *entries, double left, double right) {
    double x = left, y = EDGE + KEY_HEIGHT / 2;
    for (size_t i = 0; i < entries->len; i++) {
        const layer *item = entries->pdata[i];
        caption label = {item->label, SMALL_SIZE, 0, 0.5, MOST_LABEL_WIDTH, false};
        double width = KEY_WIDTH + GAP + canvas_text_width(page, label);
        if (x > left && x + width > right) {
            x = left;
            y += LEGEND_LINE;
        }
        draw_key(page, (box){x, y - KEY_HEIGHT / 2, x + KEY_WIDTH, y + KEY_HEIGHT / 2}, item);
        canvas_text(page, label, x + KEY_WIDTH + GAP, y);
        x += width + KEY_GAP;
    }
    return entries->len ? y + KEY_HEIGHT : EDGE / 2;
}

/* ---- Axes ---- */

static double widest_label(const canvas *page, const ticks *marks) {
    double widest = 0;
    for (size_t i = 0; i < marks->count; i++)
        widest =
            fmax(widest, canvas_text_width(page, (caption){.text = marks->text[i], SMALL_SIZE}));
    return widest;
}

static double label_lines(const ticks *marks) {
    return marks->count && strchr(marks->text[0], '\n') ? 2 : 1;
}

static void ticks_along(const axis *along, span range, double wanted, ticks *out) {
    if (along->logarithmic)
        range = (span){pow(10, range.least), pow(10, range.greatest)};
    choose_ticks(&along->scale, along->logarithmic, range, CLAMP(wanted, 3, 12), out);
}

/* Chooses the ticks for a cell of this size, and the margins that they need. */
static void measure(const canvas *page, placed_panel *placed, double width, double height) {
    const panel *frame = placed->frame;
    double name_room = NAME_SIZE * LINE_HEIGHT + GAP, tick_room = TICK_LENGTH + GAP;
    ticks_along(&frame->y, placed->window.y, 2 + height / 45, &placed->y);
    placed->margins.left = EDGE + name_room + widest_label(page, &placed->y) + tick_room;
    placed->margins.top = GAP + (frame->title ? name_room : 0);
    placed->margins.right = EDGE;
    if (placed->surface) {
        bands levels = bands_of(placed->surface);
        choose_ticks(&(plot_axis){0}, false, levels.range, MIN(levels.count, 8), &placed->z);
        placed->margins.right +=
            EDGE + BAR_WIDTH + tick_room + widest_label(page, &placed->z) + name_room;
    }
    width -= placed->margins.left + placed->margins.right;
    for (int wanted = 3 + (int)(width / 60); wanted >= 3; wanted--) {
        ticks_along(&frame->x, placed->window.x, wanted, &placed->x);
        if ((widest_label(page, &placed->x) + LEAST_TICK_GAP) * (double)placed->x.count < width)
            break;
    }
    placed->margins.bottom =
        tick_room + label_lines(&placed->x) * SMALL_SIZE * LINE_HEIGHT + name_room + GAP;
}

static void draw_name(const canvas *page, const char *name, const ticks *marks, caption words,
                      double x, double y) {
    char *text = g_strconcat(name, marks->shift, NULL);
    words.text = text;
    words.size = NAME_SIZE;
    words.hold_x = 0.5;
    canvas_text(page, words, x, y);
    g_free(text);
}

static void draw_segment(const canvas *page, colour ink, box ends) {
    canvas_use(page, ink, 1);
    cairo_move_to(page->cairo, ends.left, ends.top);
    cairo_line_to(page->cairo, ends.right, ends.bottom);
    cairo_stroke(page->cairo);
}

static void draw_axes(const canvas *page, const placed_panel *placed, box cell) {
    box area = placed->window.area;
    for (size_t i = 0; i < placed->x.count; i++) {
        double x = view_x(&placed->window, placed->x.value[i]);
        caption label = {.text = placed->x.text[i], SMALL_SIZE, .hold_x = 0.5};
        draw_segment(page, FAINT, (box){x, area.top, x, area.bottom});
        draw_segment(page, INK, (box){x, area.bottom, x, area.bottom + TICK_LENGTH});
        canvas_text(page, label, fmin(x, cell.right - 1 - canvas_text_width(page, label) / 2),
                    area.bottom + TICK_LENGTH + GAP / 2);
    }
    for (size_t i = 0; i < placed->y.count; i++) {
        double y = view_y(&placed->window, placed->y.value[i]);
        draw_segment(page, FAINT, (box){area.left, y, area.right, y});
        draw_segment(page, INK, (box){area.left - TICK_LENGTH, y, area.left, y});
        canvas_text(page, (caption){.text = placed->y.text[i], SMALL_SIZE, 1, 0.5},
                    area.left - TICK_LENGTH - GAP, y);
    }
    double width = area.right - area.left, middle = area.left + width / 2;
    if (placed->names_x)
        draw_name(page, placed->frame->x.scale.name, &placed->x,
                  (caption){.hold_y = 1, .most_width = width + EDGE}, middle, cell.bottom - GAP);
    if (placed->names_y)
        draw_name(page, placed->frame->y.scale.name, &placed->y,
                  (caption){.most_width = area.bottom - area.top + EDGE, .upright = true},
                  cell.left + EDGE - GAP, (area.top + area.bottom) / 2);
    if (placed->frame->title)
        canvas_text(page, (caption){placed->frame->title, NAME_SIZE, 0.5, 1, width + EDGE, false},
                    middle, area.top - GAP);
}

static void draw_colour_bar(const canvas *page, const placed_panel *placed, box cell) {
    bands levels = bands_of(placed->surface);
    box area = placed->window.area;
    double left = area.right + EDGE, right = left + BAR_WIDTH;
    for (int band = 0; band < levels.count; band++) {
        canvas_use(page, band_colour(levels, band), 1);
        canvas_fill(page,
                    (box){left, area.top, right,
                          place_between(area.bottom, area.top, (span){0, levels.count}, band)});
    }
    for (size_t i = 0; i < placed->z.count; i++) {
        double y = place_between(area.bottom, area.top, levels.range, placed->z.value[i]);
        draw_segment(page, INK, (box){right, y, right + TICK_LENGTH, y});
        canvas_text(page, (caption){.text = placed->z.text[i], SMALL_SIZE, 0, 0.5},
                    right + TICK_LENGTH + GAP, y);
    }
    draw_name(page, placed->frame->z_name, &placed->z,
              (caption){.hold_y = 1, .most_width = area.bottom - area.top, .upright = true},
              cell.right - EDGE + GAP, (area.top + area.bottom) / 2);
}

/* ---- Panels ---- */

static mark turn_of(const layer *item) {
    return item->behind ? MARK_CLOUD : item->mark;
}

static void draw_panel(const canvas *page, placed_panel *placed, box cell, box margins) {
    box area = {cell.left + margins.left, cell.top + margins.top, cell.right - margins.right,
                cell.bottom - margins.bottom};
    placed->window.area = area;
    cairo_set_line_width(page->cairo, 0.5);
    draw_axes(page, placed, cell);
    if (placed->surface)
        draw_colour_bar(page, placed, cell);

    cairo_save(page->cairo);
    cairo_rectangle(page->cairo, area.left, area.top, area.right - area.left,
                    area.bottom - area.top);
    cairo_path_t *outline = cairo_copy_path(page->cairo);
    cairo_clip(page->cairo);
    for (mark kind = MARK_SURFACE; kind <= MARK_UNDERLINE; kind++)
        for (size_t i = 0; i < placed->frame->layers->len; i++)
            if (turn_of(panel_layer(placed->frame, i)) == kind)
                draw_layer(page, &placed->window, panel_layer(placed->frame, i));
    cairo_restore(page->cairo);
    cairo_append_path(page->cairo, outline);
    cairo_path_destroy(outline);
    canvas_use(page, INK, 1);
    cairo_stroke(page->cairo);
}

/* Gives margins that suit every panel, so that their edges line up. */
static box place_panels(const canvas *page, const figure *picture, double width, double height,
                        placed_panel *placed) {
    box margins = {0};
    view shared =
        picture->shares_ranges ? view_of(picture->panels, picture->panel_count) : (view){0};
    for (size_t p = 0; p < picture->panel_count; p++) {
        const panel *frame = placed[p].frame = &picture->panels[p];
        placed[p].window = view_of(frame, 1);
        if (picture->shares_ranges) {
            placed[p].window.x = shared.x;
            placed[p].window.y = shared.y;
        }
        if (frame->z_name)
            placed[p].surface = panel_layer(frame, 0);
        measure(page, &placed[p], width, height);
        box own = placed[p].margins;
        margins = (box){fmax(margins.left, own.left), fmax(margins.top, own.top),
                        fmax(margins.right, own.right), fmax(margins.bottom, own.bottom)};
    }
    return margins;
}

/* Opens a canvas of the size that the figure needs. */
static canvas draw_figure(const figure *picture, plot_format format, FILE *out) {
    size_t count = picture->panel_count;
    size_t columns = picture->columns ? picture->columns : (size_t)ceil(sqrt((double)count));
    size_t rows = (count + columns - 1) / columns;
    double width = fmax(PAGE_WIDTH, LEAST_CELL_WIDTH * (double)columns);
    double cell_width = width / (double)columns, cell_height = 75 + 0.45 * cell_width;
    if (picture->panels[0].z_name)
        cell_height = 0.75 * cell_width;
    if (picture->stacked)
        cell_height = (picture->aspect ? picture->aspect : 0.25) * cell_width;

    /* The page's height depends on its text, which is measured on a page of no size. */
    canvas draft = canvas_open(PLOT_PNG, 0, 0, NULL);
    placed_panel *placed = g_new0(placed_panel, count);
    GPtrArray *entries = legend_entries(picture);
    box margins = place_panels(&draft, picture, cell_width, cell_height, placed);
    double top = draw_legend(&draft, entries, margins.left, width - EDGE);
    canvas_discard(&draft);

    canvas page = canvas_open(format, width, ceil(top + cell_height * (double)rows + GAP), out);
    draw_legend(&page, entries, margins.left, width - EDGE);
    for (size_t p = 0; p < count; p++) {
        size_t row = p / columns, column = p % columns;
        double x = cell_width * (double)column, y = top + cell_height * (double)row;
        placed[p].names_x = !(picture->shares_ranges || picture->stacked) || p + columns >= count;
        placed[p].names_y = !picture->shares_ranges || column == 0;
        draw_panel(&page, &placed[p], (box){x, y, x + cell_width, y + cell_height}, margins);
    }
    g_ptr_array_unref(entries);
    g_free(placed);
    return page;
}

bool figure_write(figure *picture, plot_format format, FILE *out, nf_error *error) {
    canvas page = draw_figure(picture, format, out);
    figure_free(picture);
    *error = (nf_error){0};
    return canvas_close(&page, error);
}
