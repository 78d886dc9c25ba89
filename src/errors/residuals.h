/* Residuals, and the variance of each row that they suggest. */
#ifndef NF_ERRORS_RESIDUALS_H
#define NF_ERRORS_RESIDUALS_H

#include "local/local.h"

/* Each row against the fit at its own x. */
typedef struct nf_residuals {
    double *residual;
    double *leverage;  /* the row's ℓ in that fit */
    double *bandwidth; /* of that fit */
    double trace;      /* Σ leverage: the effective degrees of freedom */
} nf_residuals;

/* Fits the mean of the first response at every row. Any bandwidths are one per row. */
nf_code nf_residuals_of(nf_run *run, const nf_rows *rows, const nf_window_rule *window, int degree,
                        nf_residuals *residuals);

/* False for a row that its fit passes through, whatever its y. */
static inline bool nf_has_residual(double leverage) {
    static const double LEVERAGE_ROUNDING = 1e-7;
    return leverage < 1 - LEVERAGE_ROUNDING;
}

/* The variance of each row by one of hc0 to hc3, nn and constant. A row with no residual of its
 * own takes the nn estimate. */
nf_code nf_row_variances(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                         nf_variance kind, double *variance);

#endif
