/* The correlations of a density's estimates. */
#ifndef NF_DENSITY_COVARIANCE_H
#define NF_DENSITY_COVARIANCE_H

#include "density/study.h"

/* Adds the table "correlation", for a density on a line. The targets are in any order. */
nf_code nf_correlate_density(nf_run *run, const nf_density_study *study, nf_list at,
                             nf_result *result);

#endif
