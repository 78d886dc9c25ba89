/* Random surfaces, and an obvious fit in extended precision to hold nf_fit against. */
#ifndef TESTS_SURFACE_H
#define TESTS_SURFACE_H

#include "base/random.h"
#include "support/check.h"

typedef enum layout { EVEN, BELL, SLANTED, CLUSTERED, LATTICE, HEAVY_TAILED, LAYOUTS } layout;

/* Columns on the heap; `x` has room for the predictors. */
typedef struct surface {
    nf_data data;
    double *x, *y, *w;
} surface;

/* Smooth, and about 1 in size. */
double true_surface(const double *x, size_t stride, size_t predictors);

surface random_surface(nf_random *random, size_t rows, size_t predictors, layout kind,
                       double noise);
void free_surface(surface *made);

typedef struct plain_fit {
    double estimate[NF_MAX_PREDICTORS];
    double allowed[NF_MAX_PREDICTORS]; /* the error that still counts as exact */
    double squares;                    /* Σ ℓ² of the first */
    double bandwidth[NF_MAX_PREDICTORS];
    int count;
} plain_fit;

/* At one target, whose coordinates are `stride` apart. The options give every setting, with the
 * window by neighbors or bandwidths. `robustness` may be NULL. */
plain_fit fit_plainly(const nf_data *data, const nf_options *options, const double *robustness,
                      const double *at, size_t stride);

#endif
