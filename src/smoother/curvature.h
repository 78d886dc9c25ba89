/* What a bound on the second derivative implies for the bias of a linear estimator (Armstrong and
 * Kolesár 2020). docs/bounded.md states the method. */
#ifndef NF_SMOOTHER_CURVATURE_H
#define NF_SMOOTHER_CURVATURE_H

#include "local/local.h"

/* The greatest bias of Σ ℓ y over the curves with |m″| ≤ 1, exactly. The x ascend, and the weights
 * ℓ must give a line's level or slope at the target without error. */
double nf_worst_bias(const double *x, const double *weights, size_t count, double target);

/* The rule of thumb: a least-squares quartic, or a lower degree under five distinct x. */
typedef struct nf_quartic {
    double curvature; /* its greatest |m″| within the range of x; NaN under three distinct x */
    double squares;   /* Σ w r²; NaN likewise */
} nf_quartic;

nf_code nf_fit_quartic(nf_run *run, const nf_rows *rows, nf_quartic *quartic);

enum { NF_RULE_DEGREE = 4 };

#endif
