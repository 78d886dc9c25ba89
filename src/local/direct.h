/* The direct fit: one target at a time, and exact on any window. It alone decides
 * the flags `empty`, `reduced` and `unstable`. */
#ifndef NF_LOCAL_DIRECT_H
#define NF_LOCAL_DIRECT_H

#include "local/gather.h"

/* Fits the batch's pending targets. With cells, those that need rows stay pending. */
nf_code nf_fit_directly(nf_run *run, const nf_plan *plan, nf_batch *batch, nf_direct_space *space);

#endif
