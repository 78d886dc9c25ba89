/* Fixed effects that the two sides share. */
#ifndef NF_RD_ABSORB_H
#define NF_RD_ABSORB_H

#include "rd/polynomial.h"

/* Takes out of every column the effects that all the rows show, beside a polynomial on each side.
 * That changes no estimate, and leaves residuals that a window with few rows of each level could
 * not give. */
nf_code nf_rd_remove_effects(nf_run *run, nf_rd_design *design);

/* Turns the weights of a difference between the two fits into those that it has in one weighted
 * regression on both polynomials, the covariates and the levels. `slope`, unless NULL, gets the
 * covariates' coefficients there, as an nf_rd_adjustment holds them. */
nf_code nf_rd_absorb(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fits,
                     double *const *weights, double *slope);

#endif
