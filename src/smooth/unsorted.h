#ifndef NF_SMOOTH_UNSORTED_H
#define NF_SMOOTH_UNSORTED_H

#include "base/result.h"

/* Estimates alone, for one response with a given bandwidth, without sorting the rows.
 * It leaves the result untouched, and `done` false, if sorting is the better way. */
nf_code nf_fit_unsorted(nf_run *run, const nf_data *data, const nf_options *options,
                        nf_result *result, bool *done);

#endif
