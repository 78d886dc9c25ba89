/* Moves an accumulator from one pass to the next, and from the last to the result. */
#ifndef NF_API_PASSES_H
#define NF_API_PASSES_H

#include "stream/state.h"

nf_code nf_begin_pass(nf_run *run, nf_accumulator *accumulator, nf_pass pass);

/* That this pass saw the rows of the first, or as the first saw some. nf_end_pass checks it too. */
nf_code nf_check_pass_rows(nf_run *run, nf_accumulator *accumulator);

nf_code nf_end_pass(nf_run *run, nf_accumulator *accumulator);

/* Once the sums have had their pass. */
nf_code nf_finish_passes(nf_run *run, const nf_accumulator *accumulator, nf_result **result);

#endif
