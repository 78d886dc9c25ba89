/* Places a figure's legend and panels on a page, and draws them. */
#ifndef CLI_PLOT_LAYOUT_H
#define CLI_PLOT_LAYOUT_H

#include "plot/figure.h"

/* Draws the figure and frees it. */
bool figure_write(figure *picture, plot_format format, FILE *out, nf_error *error);

#endif
