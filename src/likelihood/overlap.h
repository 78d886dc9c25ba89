/* Whether a window's likelihood has a maximum, decided from the order of its outcomes alone. */
#ifndef NF_LIKELIHOOD_OVERLAP_H
#define NF_LIKELIHOOD_OVERLAP_H

#include "likelihood/counts.h"

/* For each row, the first from it on with a failure ([0]) and with a success ([1]), or else the
 * number of rows. Any Poisson count could have been greater, so it holds a failure. */
typedef struct nf_outcomes {
    const double *x;
    const uint32_t *next[2];
} nf_outcomes;

nf_code nf_outcomes_index(nf_run *run, const nf_counts *counts, nf_outcomes *outcomes);

typedef enum nf_overlap { NF_OVERLAPPING, NF_SEPARATED, NF_NO_SUCCESS, NF_NO_FAILURE } nf_overlap;

/* For a polynomial of `terms` terms on rows begin to end, in O(terms × log rows) time. */
nf_overlap nf_overlap_of(const nf_outcomes *outcomes, size_t begin, size_t end, int terms,
                         double bandwidth);

#endif
