/* The uncertainty of a surface. docs/surfaces.md explains the method. */
#ifndef NF_SURFACE_INTERVALS_H
#define NF_SURFACE_INTERVALS_H

#include "smooth/table.h"
#include "surface/cloud.h"
#include "surface/errors.h"

/* Asks for the fields that intervals need of a working job. */
nf_code nf_want_variances(nf_run *run, const nf_surface_job *job, size_t targets,
                          nf_surface_fits *fits);

/* Fills in those of se, the limits, corrected and robust_se that are not NULL. `fits` are those of
 * the estimate, with those fields if it is linear. */
nf_code nf_surface_intervals(nf_run *run, const nf_surface_job *job,
                             const nf_surface_errors *errors, const nf_cloud_targets *targets,
                             const nf_surface_fits *fits, double level,
                             const nf_fit_columns *columns);

#endif
