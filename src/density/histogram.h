/* Clumps many rows without sorting them. A pass tallies them in even cells, and cells that are too
 * full or too wide are cut into even cells for another. The rows' order has no bearing on them. */
#ifndef NF_DENSITY_HISTOGRAM_H
#define NF_DENSITY_HISTOGRAM_H

#include "density/clumps.h"
#include "density/tally.h"
#include "smoother/profile.h"

typedef struct nf_histogram {
    const nf_data *data;
    bool has_missing; /* x */
    double weight_scale;
    size_t count; /* of cells; 0 once it turns out that sorting serves better */
    nf_division root, *divisions;
    nf_cell_tally *tallies;
} nf_histogram;

/* Leaves no cell with more than a small share of the rows, unless they are tied. */
nf_code nf_histogram_build(nf_run *run, const nf_data *data, nf_histogram *histogram);

/* Leaves no cell so wide that its two points would sum a smooth kernel of this bandwidth poorly.
 * `changed` says whether any was. */
nf_code nf_histogram_resolve(nf_run *run, nf_histogram *histogram, const nf_profile *bandwidth,
                             bool *changed);

nf_code nf_clumps_of_histogram(nf_run *run, const nf_histogram *histogram, nf_clumps *clumps);

#endif
