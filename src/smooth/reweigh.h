#ifndef NF_SMOOTH_REWEIGH_H
#define NF_SMOOTH_REWEIGH_H

#include "base/parallel.h"
#include "local/local.h"

/* Replaces the job's rows by those in `rows` that the bisquare leaves some weight,
 * with that weight. The old rows become the ruler, so that no radius changes. */
nf_code nf_reweigh(nf_run *run, const double *residuals, double scale, nf_range rows,
                   nf_local_job *job);

/* The same for all the rows, which a fitted model then keeps. */
nf_code nf_reweigh_all(nf_run *run, const double *residuals, double scale, nf_local_job *job);

#endif
