/* The errors of clustered rows, from their residuals. */
#ifndef NF_ERRORS_CLUSTERS_H
#define NF_ERRORS_CLUSTERS_H

#include <math.h>

#include "errors/grouped.h"
#include "errors/residuals.h"

/* Sets each row's error, which is its residual enlarged by what the fit took from its cluster, and
 * the correlation within clusters. errors->groups are the clusters. */
nf_code nf_find_cluster_errors(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                               nf_grouped_errors *errors);

/* The same, given what nf_effective_cluster_sizes would count. */
nf_code nf_enlarge_cluster_errors(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                                  const double *effective_size, nf_grouped_errors *errors);

/* Of a variance from a window with this effective number of clusters. The model's variance, which
 * is its floor, adds five. */
static inline double nf_cluster_df(const nf_groups *clusters, double in_window) {
    return fmin(in_window + 5, (double)clusters->count - 1);
}

#endif
