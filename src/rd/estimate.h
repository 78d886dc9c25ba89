#ifndef NF_RD_ESTIMATE_H
#define NF_RD_ESTIMATE_H

#include "rd/response.h"

typedef struct nf_rd_value {
    double estimate, se, corrected, robust_se;
    double max_bias; /* of the estimate, if the curvature is bounded; else 0 */
} nf_rd_value;

typedef struct nf_rd_estimate {
    nf_rd_bandwidths bandwidths;
    nf_rd_value effect;
    nf_rd_value jump[2];         /* of y and, if there is one, of the treatment */
    nf_rd_value limit[NF_SIDES]; /* of y */
    nf_rd_polynomial fit[NF_SIDES], bias_fit[NF_SIDES];
    nf_rd_adjustment adjustment;
    nf_rd_mix mix; /* whose jump varies as the effect does */
    /* Each side's ℓ over the rows of its fits. Σ ℓ y times `to_derivative` is its limit. */
    double *weights[NF_SIDES], *corrected_weights[NF_SIDES];
    double to_derivative;
} nf_rd_estimate;

/* The fits and the adjustment are allocated from the run. */
nf_code nf_rd_estimate_at(nf_run *run, const nf_rd_design *design, nf_rd_bandwidths bandwidths,
                          nf_rd_estimate *estimate);

#endif
