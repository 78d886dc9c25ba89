/* bias = bounded: the worst-case bias of a discontinuity, and the bandwidth for the shortest
 * interval. docs/bounded.md states the method. The estimates are of a design whose bias_degree is
 * its degree, so that nothing is corrected and degree + 1 distinct x on a side are enough. */
#ifndef NF_RD_BOUNDED_H
#define NF_RD_BOUNDED_H

#include "rd/estimate.h"

/* The most that the second derivative can be, on either side. */
typedef struct nf_rd_curvature {
    double y, treatment; /* each with the covariates taken out; the second is 0 in a sharp design */
} nf_rd_curvature;

/* `given` is that of y, or NaN for the rule of thumb. The treatment's is always by the rule. */
nf_code nf_rd_settle_curvature(nf_run *run, const nf_rd_design *design, double given,
                               nf_rd_curvature *curvature);

/* One bandwidth, for both sides and both fits. It takes the noise from nf_rd_estimate_at, so the
 * design has to know of any serial errors by now. Its bias_degree does not matter. */
nf_code nf_rd_select_shortest(nf_run *run, const nf_rd_design *design, nf_rd_curvature curvature,
                              double level, nf_rd_bandwidths *bandwidths);

/* Of the values of the same names in nf_rd_estimate. */
typedef struct nf_rd_biases {
    double effect, jump[2], limit[NF_SIDES];
} nf_rd_biases;

nf_code nf_rd_worst_biases(nf_run *run, const nf_rd_design *design, const nf_rd_estimate *estimate,
                           nf_rd_curvature curvature, nf_rd_biases *biases);

#endif
