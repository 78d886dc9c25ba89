/* A page to draw on, measured in points, with its colours and text. */
#ifndef CLI_PLOT_CANVAS_H
#define CLI_PLOT_CANVAS_H

#include <pango/pangocairo.h>

#include "plot/plot.h"

typedef uint32_t colour; /* 0xRRGGBB */

enum { INK = 0x222222, GREY = 0x666666, FAINT = 0xececec, WHITE = 0xffffff, CAUTION = 0xe69f00 };
enum { PALETTE_SIZE = 8 };

/* Colour `index` of `count`, all told apart by colour-blind readers. */
colour series_colour(size_t index, size_t count);

/* From dark to light as the fraction runs from 0 to 1. */
colour ramp_colour(double fraction);

typedef struct box {
    double left, top, right, bottom;
} box;

typedef struct canvas {
    cairo_t *cairo;
    PangoLayout *text;
    plot_format format;
    FILE *out;
} canvas;

canvas canvas_open(plot_format format, double width, double height, FILE *out);

/* Writes what is left of the picture, and frees the canvas. On success, a message in `error` is a
 * notice. */
bool canvas_close(canvas *page, nf_error *error);
void canvas_discard(canvas *page);

void canvas_use(const canvas *page, colour ink, double opacity);
void canvas_fill(const canvas *page, box area);

/* Valid UTF-8, and where to hold it: 0 is its left or top, and 1 its right or bottom. */
typedef struct caption {
    const char *text;
    double size;
    double hold_x, hold_y;
    double most_width; /* what is longer is cut short with an ellipsis; 0 for no limit */
    bool upright;      /* reads from bottom to top */
} caption;

double canvas_text_width(const canvas *page, caption words);
void canvas_text(const canvas *page, caption words, double x, double y);

#endif
