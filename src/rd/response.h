/* Reduces every design to a sharp one without covariates, by forming one response. */
#ifndef NF_RD_RESPONSE_H
#define NF_RD_RESPONSE_H

#include "rd/polynomial.h"

typedef struct nf_rd_adjustment {
    double *centre; /* the weighted mean of each of the design's columns */
    /* [outcome × covariates + covariate]; NaN for a covariate that the others and x determine. */
    double *slope;
} nf_rd_adjustment;

nf_code nf_rd_adjustment_new(nf_run *run, const nf_rd_design *design, nf_rd_adjustment *adjustment);

/* Regresses each outcome on the covariates, with a polynomial of its own for each of the fits
 * (Calonico, Cattaneo, Farrell and Titiunik 2019). */
nf_code nf_rd_adjust(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fits,
                     size_t fit_count, nf_rd_adjustment *adjustment);

/* What centring took from an outcome: its adjusted mean where every covariate is 0. */
double nf_rd_level(const nf_rd_design *design, const nf_rd_adjustment *adjustment, size_t outcome);

/* A combination of the two outcomes. */
typedef struct nf_rd_mix {
    double y, treatment;
} nf_rd_mix;

/* To first order, the ratio of two estimates varies as the estimate of this mix does. */
static inline nf_rd_mix nf_rd_linearized_ratio(double of_y, double of_treatment) {
    return (nf_rd_mix){1 / of_treatment, -of_y / of_treatment / of_treatment};
}

/* The mix of the outcomes at these rows, each centred and with the covariates taken out. */
nf_code nf_rd_response(nf_run *run, const nf_rd_design *design, const nf_rd_adjustment *adjustment,
                       nf_rd_mix mix, nf_range rows, double **values);

#endif
