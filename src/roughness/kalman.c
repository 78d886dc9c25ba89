#include "roughness/kalman.h"

#include "base/dispatch.h"

typedef void filter(const nf_state_space *, const double *, nf_likelihoods *);
typedef nf_code smoother(nf_run *, const nf_state_space *, double *, nf_smoothed *);
NF_DECLARE_SETS(filter, nf_filter);
NF_DECLARE_SETS(smoother, nf_smooth_states);

void nf_filter(const nf_run *run, const nf_state_space *space,
               const double multiplier[NF_CANDIDATES], nf_likelihoods *found) {
    NF_CHOOSE(run, nf_filter)(space, multiplier, found);
}

nf_code nf_smooth_states(nf_run *run, const nf_state_space *space, double *state,
                         nf_smoothed *smoothed) {
    return NF_CHOOSE(run, nf_smooth_states)(run, space, state, smoothed);
}
