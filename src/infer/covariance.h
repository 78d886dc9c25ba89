/* How the errors of estimates at different targets go together. They are kept as correlations,
 * which no later change of units or of link alters. */
#ifndef NF_INFER_COVARIANCE_H
#define NF_INFER_COVARIANCE_H

#include "infer/intervals.h"
#include "linalg/symmetric.h"
#include "smoother/bridge.h"

/* Adds a table whose one column holds `width` matrices of rows × columns, all NaN. */
nf_code nf_add_correlation_table(nf_run *run, nf_result *result, const char *name, size_t rows,
                                 size_t columns, size_t width, double **values);

/* In place. An estimate with no variance gets NaN. */
void nf_to_correlations(nf_matrix covariance);

/* The covariance Ω of the rows' errors. */
typedef struct nf_row_errors {
    size_t rows;
    const double *variance;
    const nf_grouped_errors *grouped; /* counts only if it has groups; may be NULL */
    double fixed_total;               /* of rows that are counts, if that is not left to chance */
} nf_row_errors;

/* Gives ℓ of the estimate in one row of the matrix, in the run's memory; no values if it has none.
 */
typedef nf_code (*nf_weigher)(nf_run *run, void *context, size_t target, size_t *slot,
                              nf_row_weights *weights);

/* The correlations of ℓᵀ Ω ℓ. Time O(targets × rows + targets² × rows in a window). */
nf_code nf_correlate_estimates(nf_run *run, const nf_row_errors *errors, nf_weigher weigh,
                               void *context, size_t targets, nf_matrix correlation);

/* The same for a curve, with the errors that its `se` rests on. The job's fit is at the bridges'
 * fitted targets. */
nf_code nf_correlate_curve(nf_run *run, const nf_interval_job *job, const nf_bridges *bridges,
                           const nf_targets *targets, nf_matrix correlation);

#endif
