/* A quantity that varies with x: straight or cubic between its knots, and straight beyond them. */
#ifndef NF_SMOOTHER_PROFILE_H
#define NF_SMOOTHER_PROFILE_H

#include "base/run.h"

typedef struct nf_profile {
    size_t count;
    double origin;        /* kept apart, since x may be far larger than its range */
    const double *offset; /* of each knot from the origin, ascending */
    const double *value;
    const double *slope; /* at each knot; NULL for straight pieces */
    double slope_before, slope_after;
} nf_profile;

nf_code nf_profile_constant(nf_run *run, double value, nf_profile *profile);

/* Gives it the slopes that make it smooth, and keep it between the values of each two knots
 * (Fritsch and Butland 1984). */
nf_code nf_profile_smoothen(nf_run *run, nf_profile *profile);

/* At ascending targets. */
void nf_profile_at(const nf_profile *profile, const double *at, size_t targets, double *values);

/* The cubic from 0 to 1 with these slopes at its ends. It rises throughout if both are 0 to 3. */
static inline double nf_ease(double share, double first_slope, double last_slope) {
    double rest = 1 - share;
    return share * (1 + rest * ((first_slope - 1) * rest - (last_slope - 1) * share));
}

#endif
