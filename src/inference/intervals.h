/* The uncertainty of a least-squares curve. docs/intervals.md explains the method. */
#ifndef NF_INFERENCE_INTERVALS_H
#define NF_INFERENCE_INTERVALS_H

#include "bandwidth/adaptive.h"
#include "smooth/table.h"
#include "variance/errors.h"

typedef struct nf_interval_job {
    nf_local_job fit;            /* of the estimate, for one response */
    const nf_smoother *smoother; /* its window anywhere; may be &adaptive->estimate */
    const nf_adaptive *adaptive; /* auto's choice for the same rows, kernel and degree */
    nf_dependence dependence;
    const nf_residuals *residuals; /* of the mean at that smoother */
    const double *observed;        /* y as a new row would have it, if fit has pseudo-values */
    const nf_targets *targets;
    double level;
} nf_interval_job;

/* Fills in those of se, the limits, corrected and robust_se that are not NULL, given the estimate.
 * `serial` gets the correlation that was allowed for. */
nf_code nf_add_intervals(nf_run *run, const nf_interval_job *job, const nf_fit_columns *columns,
                         nf_serial *serial);

#endif
