/* The tables of a fit with several predictors. */
#ifndef NF_SURFACE_TABLE_H
#define NF_SURFACE_TABLE_H

#include "response/bounds.h"
#include "smooth/table.h"
#include "surface/cloud.h"

/* Adds the table "fit" with the columns that the options call for. It fills in x, and the rows of
 * missing targets. x and bandwidth have a value for each axis, and the rest `width` values. */
nf_code nf_add_surface_table(nf_run *run, nf_result *result, const nf_options *options,
                             const nf_cloud_targets *targets, int width, nf_fit_columns *columns);

/* Fits the targets into estimate, bandwidth, count and status. `fits` gets those, and
 * may ask for more. */
nf_code nf_fill_surface_table(nf_run *run, const nf_surface_job *job,
                              const nf_cloud_targets *targets, const nf_fit_columns *columns,
                              nf_surface_fits *fits);

/* Adds the table "rows", and the facts effective_df and residual_sd. Fitted values are kept
 * within the bounds. */
nf_code nf_add_surface_rows(nf_run *run, nf_result *result, const nf_surface_job *job,
                            size_t input_rows, double tolerance, nf_bounds bounds);

#endif
