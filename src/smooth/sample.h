/* The user's columns made ready for the engine. */
#ifndef NF_SMOOTH_SAMPLE_H
#define NF_SMOOTH_SAMPLE_H

#include <math.h>

#include "local/local.h"

/* The rows that are kept, sorted by the first predictor. It borrows the user's
 * columns where they need no change. Weights are rescaled, and NULL if all are equal. */
typedef struct nf_sample {
    nf_rows rows;
    const uint32_t *source; /* the input row of each; NULL if row i is input row i */
    size_t input_rows;
} nf_sample;

/* Drops each row that has a weight of 0 or a missing value in any column of
 * `data`. An infinite value, a negative weight or no row left is an error. */
nf_code nf_sample_prepare(nf_run *run, const nf_data *data, nf_sample *sample);

/* The same, with rows that tie in x in an order of their own (smooth/order.h). */
nf_code nf_sample_prepare_ordered(nf_run *run, const nf_data *data, nf_sample *sample);

/* The first step of those: the input rows that are kept, or NULL if all are. */
nf_code nf_kept_rows(nf_run *run, const nf_data *data, const uint32_t **kept, size_t *count);

nf_code nf_check_rows_left(nf_run *run, size_t input_rows, size_t kept_rows);

static inline nf_code nf_check_value(nf_run *run, const char *name, double value, bool is_weight,
                                     size_t row) {
    if (isinf(value))
        return nf_fail_row(run, row, "%s is infinite in row %zu", name, row + 1);
    if (is_weight && value < 0)
        return nf_fail_row(run, row, "weight is negative (%g) in row %zu", value, row + 1);
    return NF_OK;
}

/* Sorts values[subset[i]], or all `count` values if there is no subset, and tells
 * where each came from. Values that are in order are borrowed, with a NULL source. */
nf_code nf_sort_subset(nf_run *run, const double *values, const uint32_t *subset, size_t count,
                       const double **sorted, const uint32_t **source);

/* Any other input column, in the sample's order. NULL stays NULL. */
nf_code nf_sample_column(nf_run *run, const nf_sample *sample, const double *input,
                         const double **sorted);

static inline size_t nf_sample_source(const nf_sample *sample, size_t row) {
    return sample->source ? sample->source[row] : row;
}

#endif
