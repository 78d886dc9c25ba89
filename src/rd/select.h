#ifndef NF_RD_SELECT_H
#define NF_RD_SELECT_H

#include "base/result.h"
#include "rd/design.h"

/* Ends in NULL. */
extern const char *const NF_RD_SELECTOR_NAMES[];

/* Plug-in bandwidths (Calonico, Cattaneo and Titiunik 2014; Calonico, Cattaneo and Farrell 2020).
 * Any departure from the plain rule is told in a notice, unless `result` is NULL. */
nf_code nf_rd_select(nf_run *run, const nf_rd_design *design, nf_rd_selector method,
                     bool mass_points, nf_result *result, nf_rd_bandwidths *bandwidths);

#endif
