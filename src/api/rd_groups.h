/* Whether the groups of a discontinuity design have the same effect. */
#ifndef NF_API_RD_GROUPS_H
#define NF_API_RD_GROUPS_H

#include "base/result.h"

/* Adds the table "difference" and the fact "difference_p_value" to the stacked result. The options
 * must be settled. */
nf_code nf_rd_compare_groups(nf_run *run, const nf_data *data, const nf_options *options,
                             nf_result *result);

#endif
