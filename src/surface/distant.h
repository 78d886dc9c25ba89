/* Targets far from the rows: which a map should not show, and what is estimated there. */
#ifndef NF_SURFACE_DISTANT_H
#define NF_SURFACE_DISTANT_H

#include "smooth/table.h"
#include "surface/cloud.h"
#include "surface/errors.h"

/* The half-widths of the ellipsoid in which a target is near a row, whatever the window. If not
 * `scaled`, it is a ball. */
void nf_find_nearness(const nf_kd_tree *rows, bool scaled, double near[NF_AXES]);

/* Adds NF_DISTANT to the statuses. Needs the bandwidths. */
void nf_flag_distant(const nf_kd_tree *rows, const double near[NF_AXES],
                     const nf_cloud_targets *targets, const nf_fit_columns *columns);

/* Outside the hull of the rows, moves each of auto's estimates toward the range of y, by as much as
 * it may be wrong. Needs the leverages, and changes the fits as well as the column. */
void nf_restrain_extrapolation(const nf_run *run, const nf_surface_window *window,
                               const nf_surface_targets *targets, const nf_surface_fits *fits,
                               const nf_fit_columns *columns);

#endif
