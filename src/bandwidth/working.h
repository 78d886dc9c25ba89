/* The working response of a binomial or Poisson fit. Least squares on it is one Newton step from a
 * pilot curve, which is as good as the maximum (Fan and Chen 1999). So the selectors and the
 * intervals of least squares serve local likelihood too, on the scale of the link. */
#ifndef NF_BANDWIDTH_WORKING_H
#define NF_BANDWIDTH_WORKING_H

#include "bandwidth/adaptive.h"
#include "likelihood/counts.h"

/* With the pilot's link η, mean μ and variance V: y is η + (y - μ) / V, w is w V, and the model is
 * set. Only how the errors are related is taken from the request. Linear time. */
nf_code nf_working_rows(nf_run *run, const nf_counts *counts, const nf_request *request,
                        nf_rows *working);

#endif
