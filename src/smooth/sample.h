/* The user's columns made ready for the engine. */
#ifndef NF_SMOOTH_SAMPLE_H
#define NF_SMOOTH_SAMPLE_H

#include "local/local.h"

/* The rows that are kept, sorted by the first predictor. It borrows the user's
 * columns where they need no change. Weights are rescaled by a power of two. */
typedef struct nf_sample {
    nf_rows rows;
    const uint32_t *source; /* the input row of each; NULL if row i is input row i */
    size_t input_rows;
} nf_sample;

/* Drops each row that has a weight of 0 or a missing value in any column of
 * `data`. An infinite value, a negative weight or no row left is an error. */
nf_code nf_sample_prepare(nf_run *run, const nf_data *data, nf_sample *sample);

/* Any other input column, in the sample's order. NULL stays NULL. */
nf_code nf_sample_column(nf_run *run, const nf_sample *sample, const double *input,
                         const double **sorted);

static inline size_t nf_sample_source(const nf_sample *sample, size_t row) {
    return sample->source ? sample->source[row] : row;
}

#endif
