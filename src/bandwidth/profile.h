/* A positive quantity that varies with x: straight between its knots, and level beyond them. */
#ifndef NF_BANDWIDTH_PROFILE_H
#define NF_BANDWIDTH_PROFILE_H

#include "base/run.h"

typedef struct nf_profile {
    size_t count;
    double origin;        /* kept apart, since x may be far larger than its range */
    const double *offset; /* of each knot from the origin, ascending */
    const double *value;
} nf_profile;

nf_code nf_profile_constant(nf_run *run, double value, nf_profile *profile);

/* At ascending targets. */
void nf_profile_at(const nf_profile *profile, const double *at, size_t targets, double *values);

#endif
