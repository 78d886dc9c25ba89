/* The steps of an accumulator that has groups. */
#ifndef NF_API_GROUP_PASSES_H
#define NF_API_GROUP_PASSES_H

#include "stream/state.h"

nf_code nf_add_groups(nf_run *run, nf_accumulator *whole, const nf_data *data);

/* With `labels`, those of `from` are places among them. */
nf_code nf_merge_groups(nf_run *run, nf_accumulator *into, const nf_accumulator *from,
                        nf_list labels);

nf_code nf_end_pass_of_groups(nf_run *run, nf_accumulator *whole);
nf_code nf_finish_groups(nf_run *run, const nf_accumulator *whole, nf_result **result);

#endif
