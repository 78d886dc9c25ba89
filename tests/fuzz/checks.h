/* What must hold of any call that succeeds. */
#ifndef FUZZ_CHECKS_H
#define FUZZ_CHECKS_H

#include "nearfit.h"

/* Each gives the name of a column that is at fault, or NULL. */

/* Values are finite unless a flag or a notice says why not. */
const char *find_gap(const nf_result *result);

/* Each pair of limits holds what it should. */
const char *find_disorder(const nf_options *options, const nf_result *result);

/* Each p-value is missing, or from 0 to 1. */
const char *find_bad_p_value(const nf_result *result);

/* Two tables of one fit have the same numbers. */
const char *find_difference(const nf_table *first, const nf_table *second);

/* A least-squares curve is the definition's, at the degree and the bandwidths that it reports. */
const char *find_inexact(const nf_data *data, const nf_options *options, const nf_result *result);

#endif
