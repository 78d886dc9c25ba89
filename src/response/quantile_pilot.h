/* Quantile curves at every row, for use as pilots: solved at knots and joined by lines. */
#ifndef NF_RESPONSE_QUANTILE_PILOT_H
#define NF_RESPONSE_QUANTILE_PILOT_H

#include "smoother/smoother.h"

/* Fits `rows`, and evaluates the curve at `count` ascending x. */
nf_code nf_quantile_pilot(nf_run *run, const nf_rows *rows, const nf_smoother *smoother, double tau,
                          const double *x, size_t count, double *curve);

/* Deals each pair of neighbouring rows into two halves at random. */
void nf_split_in_halves(size_t rows, bool *second);

/* The curve at each row, from the half that the row is not in. There are at least two rows. */
nf_code nf_quantile_cross_fit(nf_run *run, const nf_rows *rows, const bool *second,
                              const nf_smoother *smoother, double tau, double *curve);

static inline nf_smoother nf_nearest_rows(const nf_rows *rows, nf_kernel kernel, int degree,
                                          double count) {
    return (nf_smoother){
        .kernel = kernel, .degree = degree, .neighbors = (size_t)NF_MIN((double)rows->n, count)};
}

#endif
