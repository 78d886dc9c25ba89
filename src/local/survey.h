/* What a window supports depends on x and the weights alone, so least squares can tell it for the
 * iterative fits too. */
#ifndef NF_LOCAL_SURVEY_H
#define NF_LOCAL_SURVEY_H

#include "local/local.h"

/* `terms` gets the number that each target's window supports, or 0 if there is no estimate. Also
 * writes whichever of bandwidth, count and status `fits` has. */
nf_code nf_survey_windows(nf_run *run, nf_local_job job, const nf_local_fits *fits, uint8_t *terms);

#endif
