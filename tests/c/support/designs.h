/* Seeded designs of x that stress the engine in different ways. */
#ifndef TESTS_DESIGNS_H
#define TESTS_DESIGNS_H

#include <stddef.h>

#include "base/random.h"

typedef enum design {
    UNIFORM_X,
    EVEN_X,
    LOGNORMAL_X,
    CAUCHY_X,
    CLUSTERED_X, /* ten clusters, from 1e-3 to 1e-8 wide */
    TIED_X,
    GAPPED_X,
    EPOCH_X, /* near 1.7e9 */
    DESIGN_COUNT
} design;

extern const char *const DESIGN_NAMES[DESIGN_COUNT];

/* Unsorted but for the even design, and most of them between 0 and 1 past the origin. */
void draw_design(design kind, nf_random *random, size_t n, double *x);

/* A smooth curve with noise. */
void draw_response(nf_random *random, size_t n, const double *x, double *y);

#endif
