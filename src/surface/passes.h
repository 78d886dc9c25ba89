/* Fits of a surface at its own rows: residuals, and the robust passes that are built on them. */
#ifndef NF_SURFACE_PASSES_H
#define NF_SURFACE_PASSES_H

#include "smooth/bisquare.h"
#include "surface/surface.h"

/* Up to `most` of the rows, evenly through the tree, as targets for exact fits. Their sources are
 * places in the rows' tree. */
nf_code nf_spaced_rows(nf_run *run, const nf_kd_tree *rows, size_t most,
                       nf_surface_targets *targets);

/* A tolerance that is small beside the residuals, for fits at every row that only serve to
 * measure the noise. It is 0 if exact fits take less than `nanoseconds`. */
nf_code nf_residual_tolerance(nf_run *run, const nf_surface_job *job, double nanoseconds,
                              double *tolerance);

/* The surface's own value at every row, whatever job->deriv is. Adds NF_ESTIMATE to the fields. */
nf_code nf_fit_rows(nf_run *run, const nf_surface_job *job, double tolerance,
                    nf_surface_fits *fits);

/* The job is borrowed. */
nf_row_smoother nf_surface_at_rows(const nf_surface_job *job);

/* Gives the rows their robust weights, if there are any. */
nf_code nf_weigh_cloud(nf_run *run, const nf_robustness *robustness, nf_cloud *rows);

/* Replaces the weights in job->rows by those of the last pass. */
nf_code nf_robust_surface(nf_run *run, nf_surface_job *job, int passes, double tolerance);

/* The same, but a row keeps all of its weight or none. Graded weights would favour the rows that
 * agree with this window's fit, and so favour this window in a selection. */
nf_code nf_reject_outliers(nf_run *run, nf_surface_job *job, int passes);

#endif
