/* The manipulation test: whether the density of x jumps at the cutoff (Cattaneo, Jansson and Ma
 * 2020). */
#ifndef NF_RD_MANIPULATION_H
#define NF_RD_MANIPULATION_H

#include "base/result.h"
#include "rd/design.h"

/* `design` is what nf_rd_prepare made of `data` and `options`, whose level must be settled. Rows
 * that it dropped count here if they have an x (and a weight and a cluster, where there are any).
 *
 * Adds the facts "density_z" and "density_p_value", the table "density", and for pictures the
 * tables "density_curves" and "density_bins". Too little data gives NaN and a notice, not an
 * error. Time is linear in the rows, and memory in the clusters. */
nf_code nf_rd_add_manipulation(nf_run *run, nf_result *result, const nf_data *data,
                               const nf_options *options, const nf_rd_design *design);

#endif
