/* Lets a quantile curve use the model, the selectors and the intervals of least squares.
 *
 * To first order, a local quantile fit of y is the least-squares fit of the pseudo-responses
 * q(x) + (τ - [y < q(x)]) / f(x), where q is the quantile and f the density of y there
 * (Bahadur 1966; Chaudhuri 1991). */
#ifndef NF_RESPONSE_QUANTILE_H
#define NF_RESPONSE_QUANTILE_H

#include "roughness/roughness.h"

/* The pseudo-responses, with their variances. */
nf_code nf_observe_quantile(nf_run *run, const nf_rows *rows, double tau,
                            nf_observations *observed);

/* Beyond degree + 1, the rows that put about one past the quantile for each coefficient. */
size_t nf_spare_rows_for(double tau, int degree);

#endif
