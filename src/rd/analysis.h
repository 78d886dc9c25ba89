/* From a design to its estimate: the bandwidths, the fits and the kind of errors. */
#ifndef NF_RD_ANALYSIS_H
#define NF_RD_ANALYSIS_H

#include "base/result.h"
#include "rd/estimate.h"

/* The options must be settled, though `variance` stays as the user left it. Notices go to `result`,
 * unless it is NULL. */

/* The main bandwidths that were given, if any. */
nf_list nf_rd_given_bandwidths(const nf_options *options);

/* nf_rd_estimate_at, with the worst biases if the options bound them. */
nf_code nf_rd_estimate_as_asked(nf_run *run, const nf_rd_design *design, const nf_options *options,
                                nf_rd_bandwidths bandwidths, nf_rd_estimate *estimate);

/* At the bandwidths that the options give or select, with the errors that the design has. */
nf_code nf_rd_select_and_estimate(nf_run *run, const nf_rd_design *design,
                                  const nf_options *options, nf_result *result,
                                  nf_rd_estimate *estimate);

/* The same for a new design, from which it takes any fixed effects and to which it adds any
 * curvature and serial errors. `found` gets those errors even if the options ask for a variance
 * that ignores them. */
nf_code nf_rd_analyse(nf_run *run, nf_rd_design *design, const nf_options *options,
                      nf_result *result, nf_rd_estimate *estimate, const nf_rd_serial **found);

#endif
