/* What every public computation does before and after its own work. */
#ifndef NF_API_CALL_H
#define NF_API_CALL_H

#include "base/result.h"

/* Gets its own copies, to fill defaults into. In `data`, predictors and responses
 * are at least 1 where x and y are given. */
typedef nf_code (*nf_computation)(nf_run *run, nf_data *data, nf_options *options,
                                  nf_result *result);

/* Beside the NF_FOR_ bits: the computation takes `by` itself. */
enum { NF_KEEPS_GROUPS = 1 << 17 };

/* Refuses options that are out of range or not for `command` (one NF_FOR_ bit),
 * runs the computation, and frees everything but a finished result. `data` may be NULL. */
nf_code nf_call(unsigned command, nf_computation compute, const nf_data *data,
                const nf_options *options, nf_result **result, nf_error *error);

/* Its three steps. The first checks, and makes an empty result. The second computes, for each group
 * if there are any. The last ends the run, and frees the result unless `code` is NF_OK. */
nf_code nf_begin_call(nf_run *run, unsigned command, nf_data *data, const nf_options *options,
                      nf_result **result);
nf_code nf_compute(nf_run *run, nf_computation compute, nf_data data, nf_options options,
                   nf_result *result);
nf_code nf_end_call(nf_run *run, nf_code code, const nf_options *options, nf_result **result,
                    nf_error *error);

static const double NF_DEFAULT_LEVEL = 0.95;

/* Each ends in NULL. */
extern const char *const NF_VARIANCE_NAMES[], *const NF_BIAS_NAMES[], *const NF_MEASURE_NAMES[],
                                                                          *const NF_NULL_NAMES[];

nf_code nf_check_options(nf_run *run, const nf_options *options, unsigned command);

/* Fills in the defaults of deriv and degree, and refuses a deriv above the degree. */
nf_code nf_settle_degree(nf_run *run, nf_options *options);

/* Fills in the defaults of degree, deriv, kernel, robust, family, intervals, level and extras. */
nf_code nf_settle_options(nf_run *run, const nf_data *data, nf_options *options);

/* The same, for a computation that needs rows. */
nf_code nf_settle_smoothing(nf_run *run, const nf_data *data, nf_options *options);

#endif
