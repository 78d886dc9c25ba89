#ifndef NF_LOCAL_DRIVER_H
#define NF_LOCAL_DRIVER_H

#include "local/plan.h"

/* Then nothing is solved, and the plan needs no tree. */
bool nf_wants_only_windows(const nf_local_fits *fits);

/* Fits every target. It builds the tree if there is none and a window needs it. */
nf_code nf_fit_plan(nf_run *run, nf_plan *plan, const nf_local_fits *fits);

#endif
