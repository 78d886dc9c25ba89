/* Figures with a panel for each group. */
#ifndef CLI_PLOT_GROUPS_H
#define CLI_PLOT_GROUPS_H

#include "plot/figure.h"

typedef panel *panel_maker(figure *picture, const plot_request *request, const plot_group *group);

bool plot_each_group(const plot_request *request, panel_maker *make, FILE *out, nf_error *error);

#endif
