/* The bandwidths of the manipulation test (Cattaneo, Jansson and Ma 2018). */
#ifndef NF_RD_DENSITY_BANDWIDTH_H
#define NF_RD_DENSITY_BANDWIDTH_H

#include "rd/side_density.h"

/* They suit a fit of this degree. The test takes the next, which corrects its bias. */
enum { NF_DENSITY_DEGREE = 2 };

/* A window holds this many distinct x beyond the terms of its fit, if the side has them. */
enum { NF_DENSITY_SPARE_X = 20 };

/* For each side, the median of three that minimize mean squared error: of its own density, of the
 * difference of the two, and of their sum. */
nf_code nf_rd_density_bandwidths(nf_run *run, const nf_rd_population *population,
                                 double bandwidths[NF_SIDES]);

#endif
