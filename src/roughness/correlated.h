/* Whether the errors are correlated, and how: a grid of processes, weighed by their likelihoods. */
#ifndef NF_ROUGHNESS_CORRELATED_H
#define NF_ROUGHNESS_CORRELATED_H

#include "roughness/fitting.h"

/* After a fit with independent errors, decides whether correlated ones explain the data better. If
 * so, it sets the process and the roughness to start from. */
bool nf_find_correlated_errors(const nf_run *run, nf_fitting *fit, nf_correlation_prior prior);

/* Averages the model's correlation over all the processes that the data allow. */
void nf_average_correlation(const nf_run *run, nf_fitting *fit);

#endif
