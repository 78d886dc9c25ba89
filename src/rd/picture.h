#ifndef NF_RD_PICTURE_H
#define NF_RD_PICTURE_H

#include "base/result.h"
#include "rd/estimate.h"

/* Adds the tables "bins" and "curves", with pointwise intervals of this coverage. Both show y, and
 * any treatment, with the covariates held at their means near the cutoff, so that they agree.
 * `bins` is the number on each side, or NF_UNSET. */
nf_code nf_rd_add_picture(nf_run *run, nf_result *result, const nf_rd_design *design,
                          const nf_rd_estimate *estimate, int bins, double coverage);

#endif
