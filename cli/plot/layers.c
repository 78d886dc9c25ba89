#include "plot/layers.h"

#include "plot/contours.h"
#include "plot/marks.h"

void draw_layer(const canvas *page, const view *window, const layer *item) {
    cairo_save(page->cairo);
    canvas_use(page, item->colour, item->opacity ? item->opacity : 1);
    if (item->mark == MARK_SURFACE)
        draw_surface(page, window, item);
    else
        draw_marks(page, window, item);
    cairo_restore(page->cairo);
}

void draw_key(const canvas *page, box area, const layer *item) {
    static const double ENDS[] = {0, 1}, MIDDLE[] = {0.5, 0.5};
    colour ink = item->neutral_key ? GREY : item->colour;
    layer key = {.mark = item->mark,
                 .count = 1,
                 .x = MIDDLE,
                 .y = MIDDLE,
                 .colour = ink,
                 .opacity = item->opacity,
                 .width = item->width,
                 .dash = item->dash};
    if (item->mark == MARK_SURFACE) {
        draw_veil_key(page, area);
        return;
    }
    if (item->mark == MARK_CLOUD) {
        key = (layer){MARK_DOT, 1, MIDDLE, MIDDLE, .colour = ink, .opacity = 0.6, .width = 3};
    } else if (item->mark == MARK_BAR) {
        key.y = ENDS;
        key.y_end = ENDS + 1;
    } else if (item->mark == MARK_RULE_X) {
        key.y = NULL;
    } else if (item->mark == MARK_LINE || item->mark == MARK_RULE_Y) {
        key.mark = MARK_LINE;
        key.count = 2;
        key.x = ENDS;
    } else if (item->mark != MARK_DOT) {
        key.mark = item->mark == MARK_RIBBON ? MARK_STRETCH : item->mark;
        key.x = ENDS;
        key.x_end = ENDS + 1;
    }
    draw_layer(page, &(view){.area = area, .x = {0, 1}, .y = {0, 1}}, &key);
}
