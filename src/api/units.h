/* Selectors and intervals square y, and for a derivative divide it by powers of x. Data whose
 * units would take those out of a double's range are fitted in other units, a power of two away. */
#ifndef NF_API_UNITS_H
#define NF_API_UNITS_H

#include "api/call.h"

/* Which columns may change their units. */
enum { NF_UNITS_OF_Y = 1, NF_UNITS_OF_X = 2 };

/* Computes, with settled options, and leaves the result in the user's units. */
nf_code nf_in_moderate_units(nf_run *run, nf_data *data, nf_options *options, nf_result *result,
                             nf_computation compute, unsigned columns);

/* Refuses values whose greatest size is neither 0 nor between 1 / `limit` and `limit`. */
nf_code nf_check_size(nf_run *run, const char *name, const double *values, size_t count,
                      double limit);

/* Squares of this size can still be multiplied by counts and weights. */
#define NF_LARGEST_TO_SQUARE 1e120
/* Values that are only added up, or stretched into windows, need less room. */
#define NF_LARGEST_TO_SUM 1e280

#endif
