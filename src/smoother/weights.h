#ifndef NF_SMOOTHER_WEIGHTS_H
#define NF_SMOOTHER_WEIGHTS_H

#include "smoother/bridge.h"

/* Adds the tables of nf_prediction_weights. The job is at the bridges' fitted targets, and
 * `widened` flags those, or is NULL. */
nf_code nf_add_weight_tables(nf_run *run, nf_result *result, const nf_data *data,
                             const nf_sample *sample, const nf_targets *targets,
                             const nf_bridges *bridges, const nf_local_job *job,
                             const bool *widened);

#endif
