#include "errors/clusters.h"

#include <math.h>

/* A residual is enlarged by at most 1 / (1 - this) for its cluster's pull on the fit. */
static const double MOST_SHARED_LEVERAGE = 0.6;
/* A box this many bandwidths in radius has the area of a typical kernel. */
static const double BOX_RADIUS = 2.0 / 3;

/* The mean product of two errors in one cluster, over their mean square; at least 0. */
static double correlation_within(const nf_groups *groups, const double *error) {
    double products = 0, squares = 0;
    for (size_t group = 0; group < groups->count; group++) {
        double sum = 0, own = 0, size = groups->first[group + 1] - groups->first[group];
        for (size_t i = groups->first[group]; i < groups->first[group + 1]; i++) {
            sum += error[groups->members[i]];
            own += error[groups->members[i]] * error[groups->members[i]];
        }
        products += size > 1 ? sum * sum - own : 0;
        squares += (size - 1) * own;
    }
    return products > 0 ? products / squares : 0;
}

/* Leaves each row's cluster out of its fit, approximately, as hc3 leaves out the row. */
nf_code nf_enlarge_cluster_errors(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                                  const double *effective_size, nf_grouped_errors *errors) {
    double *error;
    NF_NEW(run, error, rows->n);
    NF_TRY(nf_row_variances(run, rows, residuals, NF_HC3, error));
    for (size_t i = 0; i < rows->n; i++) {
        double own = residuals->leverage[i];
        double shared = fmax(own, fmin(MOST_SHARED_LEVERAGE, own * effective_size[i]));
        error[i] = nf_has_residual(own) ? residuals->residual[i] / (1 - shared) : sqrt(error[i]);
    }
    errors->error = error;
    errors->shared = correlation_within(&errors->groups, error);
    errors->own = 1 - errors->shared;
    return NF_OK;
}

nf_code nf_find_cluster_errors(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                               nf_grouped_errors *errors) {
    double *radius, *effective_size;
    NF_NEW(run, effective_size, rows->n);
    nf_block *mark = nf_mark(run);
    NF_NEW(run, radius, rows->n);
    for (size_t i = 0; i < rows->n; i++)
        radius[i] = BOX_RADIUS * residuals->bandwidth[i];
    NF_TRY(nf_effective_cluster_sizes(run, rows, &errors->groups, radius, effective_size));
    nf_release(run, mark);
    return nf_enlarge_cluster_errors(run, rows, residuals, effective_size, errors);
}
