/* Intervals about a surface that allow for smoothing bias. */
#ifndef NF_SURFACE_INTERVALS_H
#define NF_SURFACE_INTERVALS_H

#include "smooth/table.h"
#include "surface/cloud.h"
#include "surface/noise.h"

/* Fills in those of the interval columns, corrected and robust_se that are not NULL.
 * columns->estimate must be in place. */
nf_code nf_surface_intervals(nf_run *run, const nf_surface_noise *noise,
                             const nf_cloud_targets *targets, double level,
                             const nf_fit_columns *columns);

#endif
