/* How the errors of a series are correlated: each row's is the sum of a part of its own, and of a
 * part that it shares with its x value and, less and less, with the x values nearby. */
#ifndef NF_ERRORS_CORRELATION_H
#define NF_ERRORS_CORRELATION_H

#include "base/run.h"

enum { NF_SCALES = 34 };

typedef enum nf_dependence { NF_INDEPENDENT, NF_SHARED_BY_TIES, NF_SERIAL } nf_dependence;

/* In units of a row's variance. */
typedef struct nf_correlation {
    nf_dependence dependence;
    double own;
    double shared[NF_SCALES]; /* 2^k × the variance of that part's mean over 2^k x values */
} nf_correlation;

/* The same for an AR(1) series of variance 1, whose correlation falls by a factor e over `memory`
 * x values. A memory of 0 is none. */
double nf_ar_inflation(double memory, double distinct);

/* What Σ ℓ² of the shared part is multiplied by, for a fit that averages about this many x values.
 * A derivative compares one half of them with the other, so their common error cancels. */
double nf_shared_inflation(const nf_correlation *correlation, double distinct, int deriv);

/* The correlation of neighbours in the AR(1) series whose mean over so many periods is as variable
 * as that of the shared part, with a memory of at most `longest`. */
double nf_matching_persistence(const nf_correlation *correlation, double periods, double longest);

#endif
