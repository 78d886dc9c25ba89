/* A population's density and mean over one window, as nodes and weights. */
#ifndef NF_THEORY_MEASURE_H
#define NF_THEORY_MEASURE_H

#include "base/run.h"

/* The part of the support, lower to upper, that the kernel covers from `at`. */
typedef struct nf_population_window {
    nf_kernel kernel;
    double at, bandwidth;
    double lower, upper;
} nf_population_window;

/* Σ weight g(x) is ∫ K f g / mass, where g is a polynomial or the mean times one. */
typedef struct nf_discrete_measure {
    size_t count; /* 0 if the window has no mass */
    double *x, *weight, *mean;
    double mass;  /* ∫ K f, with K(0) = 1 */
    double error; /* an estimate, relative to the size of the mean */
} nf_discrete_measure;

/* Bisects panels until both functions are resolved, so kinks and jumps are allowed. */
nf_code nf_measure_window(nf_run *run, const nf_population *population,
                          const nf_population_window *window, nf_discrete_measure *measure);

#endif
