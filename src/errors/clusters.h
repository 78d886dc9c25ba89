/* The errors of clustered rows, from their residuals. */
#ifndef NF_ERRORS_CLUSTERS_H
#define NF_ERRORS_CLUSTERS_H

#include "errors/design.h"
#include "errors/residuals.h"

/* Sets each row's error, which is its residual enlarged by what the fit took from its cluster, and
 * the correlation within clusters. errors->groups are the clusters. */
nf_code nf_find_cluster_errors(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                               nf_grouped_errors *errors);

#endif
