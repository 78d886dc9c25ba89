#ifndef NF_SMOOTH_WEIGHTS_H
#define NF_SMOOTH_WEIGHTS_H

#include "base/result.h"
#include "smooth/targets.h"

/* Adds the tables of nf_prediction_weights for the job's targets. `flags` holds
 * further status bits for each of them, or is NULL. */
nf_code nf_add_weight_tables(nf_run *run, nf_result *result, const nf_data *data,
                             const nf_sample *sample, const nf_targets *targets,
                             const nf_local_job *job, const int32_t *flags);

#endif
