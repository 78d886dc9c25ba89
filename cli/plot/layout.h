/* Places a figure's legend and panels on a page, and draws them. */
#ifndef CLI_PLOT_LAYOUT_H
#define CLI_PLOT_LAYOUT_H

#include "plot/figure.h"

/* Opens a canvas of the size that the figure needs. */
canvas draw_figure(const figure *picture, plot_format format, FILE *out);

#endif
