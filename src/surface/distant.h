/* Which targets are too far from every row for a map to show them. */
#ifndef NF_SURFACE_DISTANT_H
#define NF_SURFACE_DISTANT_H

#include "smooth/table.h"
#include "surface/cloud.h"

/* The half-widths of the ellipsoid in which a target is near a row, whatever the window. If not
 * `scaled`, it is a ball. */
void nf_find_nearness(const nf_kd_tree *rows, bool scaled, double near[NF_AXES]);

/* Adds NF_DISTANT to the statuses. Needs the bandwidths. */
void nf_flag_distant(const nf_kd_tree *rows, const double near[NF_AXES],
                     const nf_cloud_targets *targets, const nf_fit_columns *columns);

#endif
