/* The uncertainty of a curve. docs/intervals.md explains the method. */
#ifndef NF_INFER_INTERVALS_H
#define NF_INFER_INTERVALS_H

#include "infer/variance.h"
#include "select/window.h"
#include "smooth/table.h"

typedef struct nf_interval_job {
    nf_local_job fit;                /* of the estimate; its rows are not used */
    const nf_smoother *smoother;     /* its window anywhere; may be &automatic->smoother */
    const nf_auto_window *automatic; /* for bias = auto */
    const nf_errors *errors;         /* needs only its model, for auto's window and variance */
    nf_bias bias;
    int variance;           /* nf_variance, or NF_UNSET for the default */
    bool shortest;          /* the model's noise chose the window, for bias = bounded */
    bool linear;            /* the estimate is Σ ℓ y of the working rows, and not just near it */
    const double *observed; /* y as a new row would have it */
    double row_variance;    /* of a new row, as a multiple of the model's noise */
    const nf_targets *targets;
    double level;
} nf_interval_job;

/* The estimator that `se` takes. */
nf_variance nf_variance_of_se(const nf_interval_job *job);

/* Fills in those of se, the limits, corrected and robust_se that are not NULL, given the estimate.
 */
nf_code nf_add_intervals(nf_run *run, const nf_interval_job *job, const nf_fit_columns *columns);

#endif
