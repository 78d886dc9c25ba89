/* An x that wraps around. */
#ifndef NF_API_PERIOD_H
#define NF_API_PERIOD_H

#include <math.h>

#include "api/call.h"

/* The fit of settled options that have a period. */
nf_code nf_fit_periodic(nf_run *run, nf_data *data, nf_options *options, nf_result *result);

/* Makes one period a list of one, which points into the options. */
static inline void nf_list_periods(nf_options *options) {
    if (!isnan(options->period))
        options->periods = (nf_list){&options->period, 1};
}

#endif
