/* The fit of docs/definitions.md, written the slow and obvious way in extended
 * precision. It shares no code with the library. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "nearfit.h"

typedef struct reference_problem {
    size_t n;
    const double *x, *y, *w; /* in any order; w may be NULL */
    const double *v;         /* each row's variance; NULL for 1 */
    nf_kernel kernel;
    int degree, deriv;
    size_t neighbors; /* 0 to use the bandwidth */
} reference_problem;

typedef struct reference_fit {
    double estimate, variance, bandwidth;
    double promise; /* how far from the estimate is still exact */
    double variance_promise;
    int32_t count, status;
} reference_fit;

reference_fit fit_by_definition(const reference_problem *problem, double at, double bandwidth);

#endif
