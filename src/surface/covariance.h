/* The correlations of a surface's estimates. */
#ifndef NF_SURFACE_COVARIANCE_H
#define NF_SURFACE_COVARIANCE_H

#include "surface/cloud.h"
#include "surface/errors.h"

/* Adds the table "correlation", with a matrix for each component of a gradient. */
nf_code nf_correlate_surface(nf_run *run, const nf_surface_job *job,
                             const nf_surface_errors *errors, const nf_cloud_targets *targets,
                             nf_result *result);

#endif
