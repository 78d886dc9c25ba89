/* The correlations in a fit with controls. */
#ifndef NF_PARTIAL_COVARIANCE_H
#define NF_PARTIAL_COVARIANCE_H

#include "partial/partial.h"
#include "smooth/targets.h"

/* A curve at some targets, before its errors allow for the controls. */
typedef struct nf_curve_of_hats {
    const nf_targets *targets;
    const double *smoothed; /* for each target, what its fit makes of each hat */
    const double *se;       /* by slot, as the matrix is */
    nf_matrix correlation;
} nf_curve_of_hats;

/* Brings in what the controls add to the covariance of the hats' heights. `cross` gets, for each
 * control in turn, its coefficient's correlation with each slot. */
nf_code nf_correlate_with_controls(nf_run *run, const nf_partial *model, nf_matrix added,
                                   const nf_curve_of_hats *curve, double *cross);

#endif
