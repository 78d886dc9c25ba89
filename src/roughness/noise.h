/* A variance that changes smoothly along x. Its logarithm is modelled as the curve is, and fitted
 * to mean squares by the steps of a gamma regression. */
#ifndef NF_ROUGHNESS_NOISE_H
#define NF_ROUGHNESS_NOISE_H

#include "roughness/level.h"
#include "roughness/mesh.h"
#include "smoother/profile.h"

typedef struct nf_noise_fit {
    nf_state_space space;
    double *log_factor; /* what the steps so far have multiplied the variance by */
    double *working, *working_variance, *roughness, *state;
    nf_smoothed *smoothed;
    nf_level level; /* its scale is how much heavier than normal the tails are */
} nf_noise_fit;

nf_code nf_noise_begin(nf_run *run, const nf_mesh *mesh, nf_noise_fit *fit);

/* Takes each node's mean square over its present variance, and moves that variance.
 * `log_noise_variance` gets the variance of its logarithm. */
nf_code nf_noise_step(nf_run *run, nf_noise_fit *fit, const nf_scatter *ratio, double *variance,
                      double *log_noise_variance);

/* The smooth mean of any sizes in y, each of which says as much as `df` squares would. */
nf_code nf_smooth_sizes(nf_run *run, const nf_rows *sizes, double df, nf_profile *mean);

#endif
