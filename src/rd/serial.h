/* Errors that are correlated along x, or along a time of their own, by the model that fits use. */
#ifndef NF_RD_SERIAL_H
#define NF_RD_SERIAL_H

#include "rd/estimate.h"

/* Looks for such errors about a first estimate, and sets design->serial if there are any. They are
 * `presumed` with variance=hac, and always with a time. */
nf_code nf_rd_find_serial(nf_run *run, nf_rd_design *design, const nf_rd_estimate *estimate,
                          bool presumed);

#endif
