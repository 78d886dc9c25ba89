/* Binned means on either side of the cutoff, with their standard errors. */
#ifndef NF_RD_BINS_H
#define NF_RD_BINS_H

#include "rd/design.h"

/* Bins that hold rows, from the left. */
typedef struct nf_rd_bins {
    size_t count[NF_SIDES];
    nf_range *rows;
} nf_rd_bins;

/* `wanted` on each side, of even width. With NF_UNSET they follow from `y`, which has a value for
 * each row, and a long tail of x is one more bin, so that enough are near the cutoff. */
nf_code nf_rd_cut_bins(nf_run *run, const nf_rd_design *design, const double *y,
                       const double bandwidths[NF_SIDES], int wanted, nf_rd_bins *bins);

typedef struct nf_rd_mean {
    double x, y, se;
    double units; /* the effective number of rows or clusters behind `se`; infinite for a model */
} nf_rd_mean;

/* One for each bin. `serial` is the model of y's errors, or NULL if they are not serial. */
nf_code nf_rd_bin_means(nf_run *run, const nf_rd_design *design, const nf_rd_bins *bins,
                        const double *y, const nf_rd_serial *serial, nf_rd_mean **means);

#endif
