/* Weights may be precisions, or mere emphasis on rows that are all equally noisy. Rates that are
 * weighted by their populations lie in between: no row is quieter than some floor. */
#ifndef NF_ERRORS_VARIANCE_FLOOR_H
#define NF_ERRORS_VARIANCE_FLOOR_H

#include "local/local.h"

/* The c for which the variance of y is in proportion to 1 / w + c; INFINITY if it is constant.
 * With `presumed`, it is 0 unless the rows plainly say otherwise. */
nf_code nf_variance_floor(nf_run *run, const nf_rows *rows, bool presumed, double *floor);

#endif
