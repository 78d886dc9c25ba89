/* What every public computation does before and after its own work. */
#ifndef NF_API_CALL_H
#define NF_API_CALL_H

#include "base/result.h"

/* Gets its own copies, to fill defaults into. In `data`, predictors and responses
 * are at least 1 where x and y are given. */
typedef nf_code (*nf_computation)(nf_run *run, nf_data *data, nf_options *options,
                                  nf_result *result);

/* Refuses options that are out of range or not for `command` (one NF_FOR_ bit),
 * runs the computation, and frees everything but a finished result. `data` may be NULL. */
nf_code nf_call(unsigned command, nf_computation compute, const nf_data *data,
                const nf_options *options, nf_result **result, nf_error *error);

static const double NF_DEFAULT_LEVEL = 0.95;

/* Each ends in NULL. */
extern const char *const NF_VARIANCE_NAMES[], *const NF_BIAS_NAMES[];

nf_code nf_check_options(nf_run *run, const nf_options *options, unsigned command);

/* In any of its forms. The name is `length` characters long. */
bool nf_option_is_given(const nf_options *options, const char *name, size_t length);

/* Refuses, by name, whichever of the space-separated options and data columns
 * is given: "<name> cannot be used <reason>". */
nf_code nf_refuse(nf_run *run, const nf_data *data, const nf_options *options, const char *names,
                  const char *reason);

/* Fills in the defaults of deriv and degree, and refuses a deriv above the degree. */
nf_code nf_settle_degree(nf_run *run, nf_options *options);

/* Refuses conflicting targets and windows, then fills in the defaults of degree,
 * deriv, kernel, robust, family, intervals, level and extras. */
nf_code nf_settle_options(nf_run *run, const nf_data *data, nf_options *options);

/* The same, for a computation that needs rows. */
nf_code nf_settle_smoothing(nf_run *run, const nf_data *data, nf_options *options);

#endif
