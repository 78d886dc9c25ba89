/* Places along x that are close enough together to follow a density. */
#ifndef NF_DENSITY_STEPS_H
#define NF_DENSITY_STEPS_H

#include "density/study.h"
#include "smooth/circle.h"

typedef struct nf_step_rule {
    double from, to;
    size_t even;             /* places at first, ends included */
    double per_bandwidth;    /* more are put between them until a bandwidth holds so many */
    const nf_circle *circle; /* if the places are the user's x, and the study has phases */
} nf_step_rule;

/* Ascending, with room for one more. An error if a given bandwidth is absurdly narrow. */
nf_code nf_density_steps(nf_run *run, const nf_density_study *study, nf_step_rule rule,
                         double **places, size_t *count);

typedef struct nf_density_mass {
    double total;    /* of the local fits, which the estimates are divided by */
    double from, to; /* hold the rows and all but a thousandth of that */
} nf_density_mass;

nf_code nf_integrate_density(nf_run *run, const nf_density_study *study, nf_density_mass *mass);

#endif
