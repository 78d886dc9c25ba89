/* The contour plot of a fit with two predictors. */
#ifndef CLI_PLOT_SURFACE_H
#define CLI_PLOT_SURFACE_H

#include "plot/figure.h"

/* Draws part number `part` of the group's estimates, under the name `z_name`. */
panel *add_surface(figure *picture, const plot_request *request, const plot_group *group,
                   size_t part, const char *z_name);

#endif
