/* The loops of a local density, built for each instruction set. */
#ifndef NF_DENSITY_SUMS_H
#define NF_DENSITY_SUMS_H

#include "base/dispatch.h"
#include "kernel/kernel.h"

enum { NF_MOST_DENSITY_TERMS = 4, NF_DENSITY_POWERS = 2 * NF_MOST_DENSITY_TERMS - 1 };

/* With u = (x - at) / bandwidth, the polynomial is in v = (u - middle) / half. */
typedef struct nf_density_frame {
    nf_kernel_shape shape;
    double at, per_bandwidth, middle, per_half;
} nf_density_frame;

typedef struct nf_density_sums {
    /* Σ w K v^j over points that are within the window. `w` may be NULL. */
    void (*of_points)(const nf_density_frame *frame, const double *x, const double *w, size_t count,
                      double sums[NF_MOST_DENSITY_TERMS]);
    /* Multiplies each weight by K(u). The count is a multiple of 8, here and below. */
    void (*apply_kernel)(nf_kernel_shape shape, const double *u, size_t count, double *weight);
    /* Σ weight exp(polynomial) v^j. */
    void (*of_model)(const double polynomial[NF_MOST_DENSITY_TERMS], const double *v,
                     const double *weight, size_t count, double sums[NF_DENSITY_POWERS]);
} nf_density_sums;

extern NF_DECLARE_SETS(const nf_density_sums, nf_density_sums);

#endif
