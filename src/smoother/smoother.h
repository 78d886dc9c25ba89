/* A kernel, a degree and a window that can be laid at any targets, whether it was given or
 * selected. */
#ifndef NF_SMOOTHER_SMOOTHER_H
#define NF_SMOOTHER_SMOOTHER_H

#include "local/local.h"
#include "smoother/profile.h"

typedef struct nf_smoother {
    nf_kernel kernel;
    int degree;
    size_t neighbors;     /* or, if that is 0: */
    nf_profile bandwidth; /* widened where the rows are too sparse for the degree, if `widen` */
    bool widen;
    size_t spare_rows; /* as in nf_support */
} nf_smoother;

/* Bandwidths that were given one per target are joined by straight lines. */
nf_code nf_smoother_given(nf_run *run, const nf_window_rule *window, int degree, const double *at,
                          size_t targets, nf_smoother *smoother);

/* The window at ascending targets. Unless `widened` is NULL, it gets a flag for each target, or
 * NULL if there is none to set. */
nf_code nf_smoother_window(nf_run *run, const nf_rows *rows, const nf_smoother *smoother,
                           const double *at, size_t targets, nf_window_rule *window,
                           const bool **widened);

/* The same as a bandwidth at each target. */
nf_code nf_smoother_bandwidths(nf_run *run, const nf_rows *rows, const nf_smoother *smoother,
                               const double *at, size_t targets, double *bandwidths);

#endif
