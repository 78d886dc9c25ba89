/* The errors of one-sided estimates, in a form that also tells how two of them vary together. */
#ifndef NF_RD_SPREAD_H
#define NF_RD_SPREAD_H

#include "rd/polynomial.h"

/* The variance is own + Σ score², and the covariance of two sides the sum of their scores'
 * products. There is a score for each cluster or period, and none for independent rows. */
typedef struct nf_rd_spread {
    const nf_rd_serial *serial; /* NULL to go by the residuals */
    double own;
    double *scores;
    size_t units;
} nf_rd_spread;

nf_code nf_rd_spread_new(nf_run *run, const nf_rd_design *design, const nf_rd_serial *serial,
                         nf_rd_spread *spread);

/* Fills it in for Σ ℓ y, from the residuals that belong to `fit`. */
nf_code nf_rd_measure_spread(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                             const double *weights, const double *residuals, nf_rd_spread *spread);

/* The variance of this combination of the left and the right estimate. */
double nf_rd_joint_variance(const nf_rd_spread *sides, double of_left, double of_right);

/* The mean square of the jumps that the two sides' weights find in the model's smooth curve, with
 * the cutoff moved along x. That is what detail finer than the windows, such as a season, adds to
 * the error. */
nf_code nf_rd_false_jumps(nf_run *run, const nf_rd_design *design, const nf_rd_serial *serial,
                          const nf_rd_polynomial *fits, double *const *weights, double *variance);

#endif
