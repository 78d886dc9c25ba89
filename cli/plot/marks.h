/* Draws layers. */
#ifndef CLI_PLOT_MARKS_H
#define CLI_PLOT_MARKS_H

#include "plot/view.h"

/* Past this many rows in a panel, dots would hide each other and swell a vector file. */
enum { MOST_DOTS = 5000 };

void draw_layer(const canvas *page, const view *window, const layer *item);

/* A sample of the layer, for the legend. */
void draw_key(const canvas *page, box area, const layer *item);

void draw_dot(const canvas *page, double x, double y, double width);

#endif
