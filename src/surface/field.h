/* A quantity that is known at scattered knots, and anywhere else as their weighted mean (Shepard
 * 1968). It is smooth, and never leaves the range of the knots' values. */
#ifndef NF_SURFACE_FIELD_H
#define NF_SURFACE_FIELD_H

#include "surface/tree.h"

/* A knot at distance d has the weight mass / (1 + d² sharpness)⁴. The columns are padded. */
typedef struct nf_field {
    nf_kd_tree knots; /* only its points are used */
    double unit[NF_AXES];
    double *mass, *sharpness, *value;
} nf_field;

#endif
