/* The histogram of x that is drawn behind the manipulation test. */
#ifndef NF_RD_HISTOGRAM_H
#define NF_RD_HISTOGRAM_H

#include "base/result.h"
#include "rd/side_density.h"

/* Adds the table "density_bins": bins of one width that meet at the cutoff, and reach twice the
 * bandwidth from it if the data do. Their x is their middle. */
nf_code nf_rd_add_histogram(nf_run *run, nf_result *result, const nf_rd_population *population,
                            double bandwidth);

#endif
