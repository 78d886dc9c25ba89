/* Errors that are shared by tied rows or correlated along x, as white noise plus an AR(1) series.
 */
#ifndef NF_ROUGHNESS_PROCESS_H
#define NF_ROUGHNESS_PROCESS_H

#include "roughness/fitting.h"

/* Each kind of inner scatter over all the nodes, with the mean that the shared part gives it. */
typedef struct nf_scatter_sums {
    double df, squares, of_shared;
} nf_scatter_sums;

typedef struct nf_pooled_scatter {
    nf_scatter_sums distinct, contrasts, ties;
    double lowest_noise;
} nf_pooled_scatter;

/* What the scatter between the x values of a node, and between tied rows, is expected to be. */
double nf_expected_scatter(const nf_fitting *fit, size_t node);

/* The variance of the rows' own errors, as a share of the model's noise. A family's is given, and
 * the shared part comes on top of it. */
static inline double nf_own_share(const nf_fitting *fit, nf_error_process process) {
    return fit->observed->dispersion == NF_ESTIMATED ? 1 / (1 + process.ratio) : 1;
}

/* Puts a hypothesis into the state space, and gives what the inner scatter then says of the scale.
 */
nf_scale_evidence nf_assume(nf_fitting *fit, nf_error_process process);

/* The same in two steps, so that many ratios can share a memory. A negative one stands for
 * independent errors. */
nf_pooled_scatter nf_assume_memory(nf_fitting *fit, double memory);
nf_scale_evidence nf_assume_ratio(nf_fitting *fit, const nf_pooled_scatter *pooled,
                                  nf_error_process process);

#endif
