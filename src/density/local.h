/* The density at one target by local likelihood (Loader 1996; Hjort and Jones 1996): its logarithm
 * is the polynomial whose kernel-weighted moments over the support are those of the rows. */
#ifndef NF_DENSITY_LOCAL_H
#define NF_DENSITY_LOCAL_H

#include "local/local.h"

enum { NF_MOST_DENSITY_DEGREE = 3 };

typedef struct nf_density_window {
    nf_kernel kernel;
    int degree, deriv;
    double at, bandwidth;
    double lower, upper; /* of the support, which holds the target */
} nf_density_window;

/* In units of weight per x. */
typedef struct nf_local_density {
    double level, estimate; /* the density, and its derivative `deriv` */
    double variance;        /* of the estimate over the level, if the weights are all 1 */
    int32_t status;
} nf_local_density;

/* A window with too few distinct points for the degree is `reduced`, and one with none is `empty`.
 * Linear in the points within the window. */
nf_local_density nf_local_density_of_points(const nf_run *run, const nf_density_window *window,
                                            const nf_rows *points);

#endif
