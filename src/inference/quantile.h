/* Lets a quantile curve use the selectors and the intervals of least squares.
 *
 * To first order, a local quantile fit of y is the least-squares fit of the pseudo-responses
 * q(x) + (τ - [y < q(x)]) / f(x), where q is the quantile and f the density of y there
 * (Bahadur 1966; Chaudhuri 1991). */
#ifndef NF_INFERENCE_QUANTILE_H
#define NF_INFERENCE_QUANTILE_H

#include "bandwidth/smoother.h"

typedef struct nf_linearized {
    double tau;
    nf_rows rows; /* the pseudo-responses, with a model of their variance */
    /* Far in a tail those are rare spikes, which a selector would take for features. It gets the
     * pseudo-responses of a milder quantile, which are less noisy by `noise_ratio`. */
    nf_rows guide;
    double noise_ratio;
} nf_linearized;

/* `cluster` is in the rows' order, or NULL. */
nf_code nf_quantile_linearize(nf_run *run, const nf_rows *rows, double tau, const double *cluster,
                              nf_linearized *linear);

/* Widens a window that was selected on the guide, for the greater noise and so that it holds
 * some rows beyond the quantile. Its bias is of the order of bandwidth^bias_order. */
nf_code nf_quantile_widen(nf_run *run, const nf_linearized *linear, int bias_order,
                          nf_smoother *smoother);

#endif
