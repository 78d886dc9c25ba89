/* Any computation, for each group of rows. */
#ifndef NF_API_GROUPS_H
#define NF_API_GROUPS_H

#include "api/call.h"

/* The rows with each label, in the order in which the labels first appear. */
typedef struct nf_partition {
    size_t count;
    uint32_t *rows;  /* group by group, ascending within each; those with no label are left out */
    uint32_t *first; /* where each group starts in `rows`, and then where the last ends */
} nf_partition;

nf_code nf_partition_rows(nf_run *run, const nf_data *data, nf_partition *groups);

/* Whether a failure is a group's own affair, as having too few rows is. It then gets a notice. */
static inline bool nf_is_local_failure(nf_code code, const nf_error *error) {
    return code == NF_BAD_DATA && !error->row;
}

/* The result of such a group. */
nf_code nf_add_failed_group(nf_run *run, const nf_error *error, double label, nf_result **result);

/* Refuses a finished stack in which no group has a result. */
nf_code nf_check_groups_left(nf_run *run, const nf_options *options, nf_result *stack);

nf_code nf_compute_groups(nf_run *run, nf_computation compute, const nf_data *data,
                          const nf_options *options, nf_result *result);

#endif
