/* An order of the rows that does not depend on the one that they came in. Selectors and variances
 * that sample rows, or take them in blocks, would otherwise depend on it. */
#ifndef NF_SMOOTH_ORDER_H
#define NF_SMOOTH_ORDER_H

#include "base/run.h"

/* Replaces `count` input rows (NULL for all) by the same ones, ascending in the first predictor.
 * Rows that tie in it come in a random order that is fixed by their other columns' ranks. */
nf_code nf_order_rows(nf_run *run, const nf_data *data, const uint32_t **rows, size_t count);

#endif
