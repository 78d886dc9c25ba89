/* Draws layers of any kind, and their keys. */
#ifndef CLI_PLOT_LAYERS_H
#define CLI_PLOT_LAYERS_H

#include "plot/view.h"

void draw_layer(const canvas *page, const view *window, const layer *item);

/* A sample of the layer, for the legend. */
void draw_key(const canvas *page, box area, const layer *item);

#endif
