/* Fits the model in rounds, under one error process. Each sets the level of the roughness, smooths,
 * and then lets the roughness and the noise vary with what the smoothing showed. */
#ifndef NF_ROUGHNESS_ROUNDS_H
#define NF_ROUGHNESS_ROUNDS_H

#include "roughness/fitting.h"

/* `first` says that there is no curve yet. */
nf_code nf_fit_in_rounds(nf_run *run, nf_fitting *fit, const nf_roughness_request *request,
                         bool first);

/* Sets the model's dispersion and residual degrees of freedom. */
void nf_measure_dispersion(nf_fitting *fit);

#endif
