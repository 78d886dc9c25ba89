/* The overall level of a curve's roughness, from the restricted likelihood. */
#ifndef NF_ROUGHNESS_LEVEL_H
#define NF_ROUGHNESS_LEVEL_H

#include "roughness/kalman.h"

/* What is known of the factor that multiplies all the variances, apart from the points. */
typedef struct nf_scale_evidence {
    double df, squares, log_variances; /* of scatter within the points */
    double least, greatest;
} nf_scale_evidence;

typedef struct nf_level {
    double multiplier; /* of the roughness */
    double scale;      /* of all the variances, the multiplied roughness among them */
    double log_likelihood;
} nf_level;

/* The multiplier that would have the fit spend about `df` degrees of freedom. */
double nf_multiplier_for(const nf_state_space *space, double df);

/* Multipliers to try, and what each one's log likelihood is penalised by. */
typedef struct nf_levels_to_try {
    double multiplier[NF_CANDIDATES], penalty[NF_CANDIDATES];
} nf_levels_to_try;

/* The likeliest of them. */
nf_level nf_best_level(const nf_run *run, const nf_state_space *space,
                       const nf_scale_evidence *evidence, const nf_levels_to_try *levels);

/* The likeliest of all that the points could show, to within a wide step. */
nf_level nf_search_level(const nf_run *run, const nf_state_space *space,
                         const nf_scale_evidence *evidence);

/* The multiplier at the posterior mean of the degrees of freedom, searched from `guess`. The
 * likeliest one is 0 as often as not where the curve is nearly straight, and would be too sure. */
nf_level nf_mean_level(const nf_run *run, const nf_state_space *space,
                       const nf_scale_evidence *evidence, double guess);

#endif
