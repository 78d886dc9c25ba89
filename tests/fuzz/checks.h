/* What must hold of any call that succeeds. */
#ifndef FUZZ_CHECKS_H
#define FUZZ_CHECKS_H

#include "nearfit.h"

/* Each gives the name of a column that is at fault, or NULL. */

/* Values are finite unless a flag or a notice says why not. */
const char *find_gap(const nf_result *result);

/* Each pair of limits holds what it should. */
const char *find_disorder(const nf_options *options, const nf_result *result);

/* A least-squares curve is the definition's, at the degree and the bandwidths that it reports. */
const char *find_inexact(const nf_data *data, const nf_options *options, const nf_result *result);

#endif
