/* Layers of MARK_SURFACE. */
#ifndef CLI_PLOT_CONTOURS_H
#define CLI_PLOT_CONTOURS_H

#include "plot/view.h"

/* Even bands between round values that hold a surface's trusted values. */
typedef struct bands {
    span range;
    int count;
} bands;

bands bands_of(const layer *surface);
colour band_colour(bands levels, int band);

void draw_surface(const canvas *page, const view *window, const layer *surface);

/* A sample of the veil over doubtful values. */
void draw_veil_key(const canvas *page, box area);

#endif
