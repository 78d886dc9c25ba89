/* What loess reports about a fit. L is its smoother, and A = (I - L)ᵀ(I - L). */
#ifndef NF_LOESS_STATISTICS_H
#define NF_LOESS_STATISTICS_H

#include "loess/model.h"

typedef struct nf_loess_statistics {
    double trace;      /* tr L */
    double parameters; /* tr LᵀL */
    double one_delta;  /* tr A */
    double two_delta;  /* tr A² */
    double residual_scale;
    /* For each kept row. The last two are NULL without robust passes. */
    double *leverage, *robustness, *pseudo_values;
} nf_loess_statistics;

/* Linear in memory, and in time with one predictor. */
nf_code nf_loess_summarise(nf_run *run, const nf_loess_model *model, const nf_options *options,
                           nf_loess_statistics *statistics);

/* tr A², given the other traces. Exact up to `most_rows`; beyond, a small part of it is estimated.
 */
nf_code nf_loess_two_delta(nf_run *run, const nf_loess_model *model, size_t most_rows,
                           nf_loess_statistics *statistics);

#endif
