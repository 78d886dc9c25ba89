/* Dots, lines and shading. */
#ifndef CLI_PLOT_MARKS_H
#define CLI_PLOT_MARKS_H

#include "plot/view.h"

/* Past this many rows in a panel, dots would hide each other and swell a vector file. */
enum { MOST_DOTS = 5000 };

/* Any layer but a surface, in the colour that is in use. */
void draw_marks(const canvas *page, const view *window, const layer *item);

void draw_dot(const canvas *page, double x, double y, double width);

#endif
