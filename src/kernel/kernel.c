#include "kernel/kernel.h"

#include <math.h>

const nf_kernel_shape NF_KERNEL_SHAPES[] = {
    [NF_EPANECHNIKOV] = {2, 1, 1, 0.44721359549995793}, /* √(1/5) */
    [NF_BIWEIGHT] = {2, 2, 1, 0.37796447300922725},     /* √(1/7) */
    [NF_TRIWEIGHT] = {2, 3, 1, 1.0 / 3},
    [NF_TRIANGULAR] = {1, 1, 1, 0.40824829046386302}, /* √(1/6) */
    [NF_TRICUBE] = {3, 3, 1, 0.37951669503486796},    /* √(35/243) */
    [NF_UNIFORM] = {2, 0, 1, 0.57735026918962573},    /* √(1/3) */
    [NF_GAUSSIAN] = {0, 0, 9, 1},
};

const char *const NF_KERNEL_NAMES[] = {"epanechnikov", "biweight", "triweight", "triangular",
                                       "tricube",      "uniform",  "gaussian",  NULL};

double nf_kernel_weight(nf_kernel kernel, double u) {
    const nf_kernel_shape *shape = &NF_KERNEL_SHAPES[kernel];
    u = fabs(u);
    if (kernel == NF_UNIFORM)
        return u <= 1;
    if (u >= shape->reach)
        return 0;
    if (kernel == NF_GAUSSIAN)
        return exp(-0.5 * u * u);
    /* Factored, so that it stays accurate next to the edge. */
    double base = (1 - u) * (shape->inner == 1 ? 1 : shape->inner == 2 ? 1 + u : 1 + u + u * u);
    return shape->outer == 1 ? base : shape->outer == 2 ? base * base : base * base * base;
}
