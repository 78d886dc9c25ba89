/* Every kind of response as a least-squares problem about the model's fitted curve. For a family
 * that is one Newton step, which is as good as the maximum (Fan and Chen 1999). So the selectors
 * and the variances of least squares serve them all. */
#ifndef NF_RESPONSE_WORKING_H
#define NF_RESPONSE_WORKING_H

#include "likelihood/counts.h"
#include "roughness/roughness.h"

typedef struct nf_working {
    /* With a family's link η, mean μ and variance V, y is η + (y - μ) / V and w is w V. */
    nf_rows rows;
    const double *fitted;
    const double *variance; /* of each y */
} nf_working;

/* Rows whose mean is wanted. */
nf_code nf_observe_means(nf_run *run, const nf_rows *rows, nf_observations *observed);

nf_code nf_observe_counts(nf_run *run, const nf_counts *counts, nf_observations *observed);

/* Turns a family's rows into working ones. `variance` is working->variance, and holds the factors
 * of the variance function at first. */
nf_code nf_step_from_link(nf_run *run, nf_family family, double *variance, nf_working *working);

/* Linear time. */
nf_code nf_working_rows(nf_run *run, const nf_observations *observed, const nf_roughness *model,
                        nf_working *working);

#endif
