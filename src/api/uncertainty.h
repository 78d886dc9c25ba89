/* How sure a curve is: what its errors are like, and then the intervals at any targets. */
#ifndef NF_API_UNCERTAINTY_H
#define NF_API_UNCERTAINTY_H

#include "api/choice.h"
#include "api/curve_summary.h"
#include "infer/intervals.h"

/* It points into itself and into the choice, so neither may move. */
typedef struct nf_uncertainty {
    nf_roughness model;
    nf_errors errors;
    nf_interval_job job; /* less its fit, targets and level */
} nf_uncertainty;

/* As far as the options' intervals and extras need. Adds what it finds to `about`. */
nf_code nf_study_errors(nf_run *run, const nf_options *options, const nf_choice *choice,
                        nf_uncertainty *found, nf_curve_summary *about);

/* Fills in se and the columns after it, given the estimate. */
nf_code nf_add_uncertainty(nf_run *run, const nf_uncertainty *found, const nf_chosen_job *chosen,
                           double level, const nf_fit_columns *columns);

/* Fills in the targets' matrix, which starts as NaN. */
nf_code nf_add_correlations(nf_run *run, const nf_uncertainty *found, const nf_chosen_job *chosen,
                            const nf_targets *targets, double *correlations);

#endif
