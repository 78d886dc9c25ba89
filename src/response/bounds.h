/* What y can be, as far as its values show. No mean or quantile lies beyond that. */
#ifndef NF_RESPONSE_BOUNDS_H
#define NF_RESPONSE_BOUNDS_H

#include "local/local.h"

typedef struct nf_bounds {
    double least, greatest; /* infinite where nothing shows one */
} nf_bounds;

/* The least y is a floor if rows at several x have it, as counts of 0 do. Otherwise 0 is, if no y
 * is negative. Likewise above. */
nf_code nf_find_bounds(nf_run *run, const nf_rows *rows, nf_bounds *bounds);

/* NaN stays NaN. */
static inline double nf_clamp(double value, double least, double greatest) {
    return value < least ? least : value > greatest ? greatest : value;
}

#endif
