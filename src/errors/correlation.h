/* How the errors of a series are related: each row's is the sum of a part of its own, and of a part
 * that it shares with its site and, less and less, with the sites nearby. */
#ifndef NF_ERRORS_CORRELATION_H
#define NF_ERRORS_CORRELATION_H

#include "base/run.h"

enum { NF_SCALES = 34 };

typedef enum nf_relation { NF_INDEPENDENT, NF_SHARED_BY_TIES, NF_SERIAL } nf_relation;

/* In units of a row's variance. */
typedef struct nf_correlation {
    nf_relation relation;
    double own;
    double shared[NF_SCALES]; /* 2^k × the variance of that part's mean over 2^k sites */
} nf_correlation;

/* The same for an AR(1) series of variance 1, whose correlation falls by a factor e over `memory`
 * sites. A memory of 0 is none. */
double nf_ar_inflation(double memory, double sites);

/* What Σ ℓ² of the shared part is multiplied by, for a fit that averages about this many sites. A
 * derivative compares one half of them with the other, so their common error cancels. */
double nf_shared_inflation(const nf_correlation *correlation, double sites, int deriv);

#endif
