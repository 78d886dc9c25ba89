/* What a fit, nf_bandwidth and nf_prediction_weights share before they part: the choice of a window
 * and a degree for one response. */
#ifndef NF_API_CHOICE_H
#define NF_API_CHOICE_H

#include "api/call.h"
#include "bandwidth/select.h"
#include "likelihood/counts.h"
#include "smooth/targets.h"

typedef struct nf_choice {
    nf_rows rows;          /* with one response */
    nf_rows clean;         /* the same, but with pseudo-values where a robust fit needs them */
    nf_counts counts;      /* of a binomial or Poisson fit, whose clean rows are the working ones */
    double tau;            /* of a quantile fit, whose clean rows are pseudo-responses; else 0 */
    const double *cluster; /* in their order, or NULL */
    const double *time;
    bool selected;
    nf_selection selection; /* only its smoother is set unless the window was selected */
    nf_window_rule given;   /* at the targets, unless the window was selected */
} nf_choice;

/* Prepares the sample so that no choice depends on the order in which the rows came. */
nf_code nf_sample_to_choose_from(nf_run *run, const nf_data *data, const nf_options *options,
                                 nf_sample *sample);

/* `targets` may be NULL if the window is to be selected. With quantiles, `response` picks one. */
nf_code nf_choose(nf_run *run, const nf_data *data, const nf_options *options,
                  const nf_sample *sample, size_t response, const nf_targets *targets,
                  nf_choice *choice);

/* The last step of nf_choose, on the clean rows. */
nf_code nf_choose_window(nf_run *run, const nf_options *options, const nf_targets *targets,
                         nf_choice *choice);

/* The same for choice->tau. If intervals are wanted, it also sets selection.adaptive. */
nf_code nf_choose_for_quantile(nf_run *run, const nf_options *options, const nf_targets *targets,
                               nf_choice *choice);

/* The job of the estimate. `widened` is as nf_smoother_window gives it. */
nf_code nf_chosen_job(nf_run *run, const nf_choice *choice, const nf_options *options,
                      const nf_targets *targets, nf_local_job *job, const bool **widened);

#endif
