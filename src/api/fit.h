/* The kinds of fit that nf_fit chooses among. Each gets settled options. */
#ifndef NF_API_FIT_H
#define NF_API_FIT_H

#include "api/call.h"

/* Settles the options, and goes on to one of the others. */
nf_code nf_fit_any(nf_run *run, nf_data *data, nf_options *options, nf_result *result);

/* Least squares with one predictor. */
nf_code nf_fit_curve(nf_run *run, nf_data *data, nf_options *options, nf_result *result);

/* Two to four predictors; for a family, its link. */
nf_code nf_fit_surface(nf_run *run, nf_data *data, nf_options *options, nf_result *result);

/* The partially linear model; for a family, its link. */
nf_code nf_fit_with_controls(nf_run *run, nf_data *data, nf_options *options, nf_result *result);

/* The one of those three that suits the columns. */
nf_computation nf_fit_of_link(const nf_data *data);

/* A curve for each of options->quantile. */
nf_code nf_fit_quantiles(nf_run *run, nf_data *data, nf_options *options, nf_result *result);

/* Several responses, by a kind of fit that takes one, or if `together` all that miss the same rows.
 */
nf_code nf_fit_responses(nf_run *run, nf_data *data, nf_options *options, nf_result *result,
                         nf_computation fit, bool together);

/* The families binomial and poisson, with one response. */
nf_code nf_fit_likelihood(nf_run *run, nf_data *data, nf_options *options, nf_result *result);

#endif
