#ifndef NF_SMOOTHER_WEIGHTS_H
#define NF_SMOOTHER_WEIGHTS_H

#include "smoother/bridge.h"

/* Adds the tables of nf_prediction_weights. The job is at the bridges' fitted targets, and
 * `widened` flags those, or is NULL. */
nf_code nf_add_weight_tables(nf_run *run, nf_result *result, const nf_data *data,
                             const nf_sample *sample, const nf_targets *targets,
                             const nf_bridges *bridges, const nf_local_job *job,
                             const bool *widened);

/* ℓ of one target, in the run's memory. `blends` are the bridges'. */
nf_code nf_weigh_target(nf_run *run, const nf_local_job *job, const nf_blend *blends,
                        const bool *widened, size_t target, nf_local_weights *found);

#endif
