/* Some variances need each target's prediction weights, which cost a pass over its window. Where
 * that would take more than linear time, they are found at several targets for each bandwidth, as
 * ratios to a variance that the engine gives, and those ratios are interpolated. */
#ifndef NF_ERRORS_ANCHORS_H
#define NF_ERRORS_ANCHORS_H

#include "local/local.h"

enum { NF_MEASURES = 3 };

/* Runs on any thread. worker->scratch lasts between calls; other memory does not. */
typedef struct nf_window_measure {
    nf_code (*prepare)(nf_run *worker, const void *context); /* makes the scratch; may be NULL */
    nf_code (*measure)(nf_run *worker, const void *context, size_t target,
                       const nf_local_weights *weights, double found[NF_MEASURES]);
    const void *context;
    int per_bandwidth; /* anchors; 0 for as many as a variance needs */
} nf_window_measure;

/* Gives the job's Σ ℓ² v in `variances`, and a new column of each measure, NaN where the first
 * variance is. */
nf_code nf_measure_windows(nf_run *run, const nf_local_job *job, const nf_window_measure *how,
                           double *variances[NF_MOST_VARIANCES], double *measures[NF_MEASURES]);

#endif
