/* The exact bias and variance of a linear fit, given where its rows are. */
#ifndef NF_THEORY_CONDITIONAL_H
#define NF_THEORY_CONDITIONAL_H

#include "base/result.h"

/* Adds the table "error" of nf_conditional_error, from settled options with a given window. */
nf_code nf_add_conditional_error(nf_run *run, const nf_data *data, const nf_options *options,
                                 nf_result *result);

#endif
