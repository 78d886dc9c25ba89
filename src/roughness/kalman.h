/* The Kalman filter and smoother of a curve whose derivative `order` is white noise (Wahba 1978;
 * Wecker and Ansley 1983), seen through noise that may have an AR(1) part.
 *
 * The state is the curve's first `order` Taylor coefficients. Their starting values are unknown,
 * and are carried as regressors (de Jong 1991), which gives the restricted likelihood. */
#ifndef NF_ROUGHNESS_KALMAN_H
#define NF_ROUGHNESS_KALMAN_H

#include "base/run.h"

enum { NF_CANDIDATES = 8, NF_MOST_ORDER = NF_MAX_DEGREE + 1 };

/* The mean of a stretch of an AR(1) series of variance 1, and its last value, given the value u
 * before it: mean = loading × u + η, and last = decay × u + ξ. */
typedef struct nf_stretch_of_series {
    double loading, decay;
    double own;   /* Var η */
    double cross; /* Cov(η, ξ) */
} nf_stretch_of_series;

typedef struct nf_state_space {
    size_t count;
    int order; /* at most count */
    const double *x, *y;
    const double *roughness; /* the last coefficient's variance per unit of x, after each point */
    const double *least_roughness; /* likewise, times least_scale; NULL if there is none */
    double least_scale;
    const double *white; /* the variance of each y's own noise, times white_scale */
    double white_scale;
    const nf_stretch_of_series *serial; /* NULL for independent noise */
    const double *shared;               /* the deviation of that series, times shared_scale */
    double shared_scale;
    double start[NF_MOST_ORDER]; /* near the first state, so that no digits cancel */
    double slope_precision;      /* of a prior that holds the first slope to start[1] */
} nf_state_space;

static inline double nf_least_roughness(const nf_state_space *space, size_t point) {
    return space->least_roughness ? space->least_scale * space->least_roughness[point] : 0;
}

/* With all variances multiplied by s, -2 × the restricted log likelihood is
 * log_determinant + (count - order) log s + squares / s. */
typedef struct nf_likelihoods {
    double log_determinant[NF_CANDIDATES], squares[NF_CANDIDATES];
} nf_likelihoods;

/* For the roughness times each multiplier. */
void nf_filter(const nf_run *run, const nf_state_space *space,
               const double multiplier[NF_CANDIDATES], nf_likelihoods *found);

/* What all the points say of one of them, and of the interval after it. */
typedef struct nf_smoothed {
    double misfit;    /* the squared leave-one-out residual, over its variance */
    double precision; /* the inverse of that variance */
    double bending;   /* the interval's squared disturbance, over its prior variance */
    double spent_df;  /* its expectation: the degrees of freedom that the fit spends there */
} nf_smoothed;

/* `state` gets `order` coefficients for each point. */
nf_code nf_smooth_states(nf_run *run, const nf_state_space *space, double *state,
                         nf_smoothed *smoothed);

#endif
