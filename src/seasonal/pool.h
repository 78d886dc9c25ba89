#ifndef NF_SEASONAL_POOL_H
#define NF_SEASONAL_POOL_H

#include "local/local.h"

/* The weighted means of runs of rows that are less than `width` apart, with their total weights.
 * The first and the last row stay alone, which keeps the range of x. */
nf_code nf_pool_runs(nf_run *run, const nf_rows *rows, double width, nf_rows *means);

#endif
