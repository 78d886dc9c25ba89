/* The kernels, scaled so that K(0) = 1. */
#ifndef NF_KERNEL_KERNEL_H
#define NF_KERNEL_KERNEL_H

#include "nearfit.h"

/* K(u) = (1 - |u|^inner)^outer on |u| < reach; inner is 0 for the Gaussian. */
typedef struct nf_kernel_shape {
    int inner, outer;
    double reach;
    double deviation; /* of K as a density */
} nf_kernel_shape;

extern const nf_kernel_shape NF_KERNEL_SHAPES[];

/* Ends in NULL. */
extern const char *const NF_KERNEL_NAMES[];

/* 0 outside the kernel's support. */
double nf_kernel_weight(nf_kernel kernel, double u);

/* deriv! / scale^deriv, which turns a Taylor coefficient into a derivative. */
static inline double nf_derivative_unit(int deriv, double scale) {
    double unit = 1;
    for (int order = 1; order <= deriv; order++)
        unit *= order / scale;
    return unit;
}

#endif
