/* Selectors that plug estimates into the formula for the best constant bandwidth. Each needs more
 * than one distinct x, and gives INFINITY where the data show no curvature, or are too few to. */
#ifndef NF_SELECT_PLUGIN_H
#define NF_SELECT_PLUGIN_H

#include "local/local.h"

/* The rule of thumb: one polynomial stands in for the curve (Fan and Gijbels 1996, section 4.2). */
double nf_rule_of_thumb(const nf_rows *rows, nf_kernel kernel, int degree, int deriv);

/* The direct plug-in of Ruppert, Sheather and Wand (1995), carried over to any degree. */
nf_code nf_direct_plugin(nf_run *run, const nf_rows *rows, nf_kernel kernel, int degree, int deriv,
                         double *bandwidth);

#endif
