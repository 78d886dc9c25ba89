/* The trend of a series whose seasons are taken out, or its slope. */
#ifndef NF_API_TREND_H
#define NF_API_TREND_H

#include "api/call.h"

/* As nf_fit at every row, with these options still to be settled. A selected window is kept from
 * following what is much shorter than `period`. *fit is the caller's to free, even on failure. */
nf_code nf_fit_trend(nf_run *run, const nf_data *adjusted, const nf_options *options, double period,
                     nf_result **fit);

#endif
