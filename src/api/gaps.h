#ifndef NF_API_GAPS_H
#define NF_API_GAPS_H

#include "base/result.h"

/* Leaves no value of a fit missing without a reason. One that overflowed is an error, and
 * estimates that have no interval get a notice. */
nf_code nf_account_for_gaps(nf_run *run, nf_result *result);

/* Only the error, and only for the estimates. */
nf_code nf_refuse_overflow(nf_run *run, const nf_result *result);

#endif
