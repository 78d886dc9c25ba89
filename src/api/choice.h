/* What a fit, nf_bandwidth and nf_prediction_weights share before they part: the model of one
 * response, and the choice of its window and degree. */
#ifndef NF_API_CHOICE_H
#define NF_API_CHOICE_H

#include "api/call.h"
#include "errors/groups.h"
#include "response/working.h"
#include "select/select.h"
#include "smoother/bridge.h"

typedef struct nf_choice {
    nf_rows rows;          /* with one response */
    nf_counts counts;      /* of a binomial or Poisson fit */
    double tau;            /* of a quantile fit; else 0 */
    const double *cluster; /* in the rows' order, or NULL */
    nf_groups periods;     /* of a time that does not follow x; else none */

    /* The rest is set as far as the options need it. */
    nf_observations observed; /* with pseudo-values for a robust or a quantile fit */
    nf_roughness_request request;
    nf_roughness model;
    nf_auto_window automatic;
    double curvature; /* with bias = bounded */
    bool selected;
    nf_selection selection; /* only its smoother is set unless the window was selected */
} nf_choice;

/* Prepares the sample so that no choice depends on the order in which the rows came. */
nf_code nf_sample_to_choose_from(nf_run *run, const nf_data *data, const nf_options *options,
                                 nf_sample *sample);

/* `targets` may be NULL if the window is to be selected. With quantiles, `response` picks one.
 * A selection that is to be the shortest lacks its bandwidths until nf_choose_shortest. */
nf_code nf_choose(nf_run *run, const nf_data *data, const nf_options *options,
                  const nf_sample *sample, size_t response, const nf_targets *targets,
                  nf_choice *choice);

static inline bool nf_is_automatic(const nf_choice *choice) {
    return choice->selected && choice->selection.method == NF_AUTO && !choice->selection.shortest;
}

/* The estimate's job, at the targets that are fitted. */
typedef struct nf_chosen_job {
    nf_bridges bridges;
    nf_local_job job;
    const bool *widened; /* as nf_smoother_window gives it */
} nf_chosen_job;

nf_code nf_lay_out_job(nf_run *run, const nf_choice *choice, const nf_options *options,
                       const nf_targets *targets, nf_chosen_job *chosen);

#endif
