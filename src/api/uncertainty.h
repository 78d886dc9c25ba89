/* From one response's choice and estimates to its intervals. */
#ifndef NF_API_UNCERTAINTY_H
#define NF_API_UNCERTAINTY_H

#include "api/choice.h"
#include "api/curve_summary.h"

/* Fills in the columns of the fitted targets, as far as the options ask, and the summary. */
nf_code nf_add_uncertainty(nf_run *run, const nf_options *options, const nf_choice *choice,
                           const nf_chosen_job *chosen, const nf_fit_columns *columns,
                           nf_curve_summary *about);

#endif
