/* Whether the errors are related, and how: a grid of processes, weighed by their likelihoods. */
#ifndef NF_ROUGHNESS_RELATED_H
#define NF_ROUGHNESS_RELATED_H

#include "roughness/fitting.h"

/* After a fit with independent errors, decides whether related ones explain the data better. If so,
 * it sets the process and the roughness to start from. */
bool nf_find_related_errors(const nf_run *run, nf_fitting *fit, nf_suspicion suspicion);

/* Averages the model's correlation over all the processes that the data allow. */
void nf_average_correlation(const nf_run *run, nf_fitting *fit);

#endif
