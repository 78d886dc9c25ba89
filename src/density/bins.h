/* The rows as counts in bins, which the model of the roughness takes as a Poisson response
 * (Lindsey 1974). */
#ifndef NF_DENSITY_BINS_H
#define NF_DENSITY_BINS_H

#include "density/clumps.h"
#include "roughness/mesh.h"

typedef struct nf_binned_rows {
    nf_mesh mesh;      /* a node's y is the density times the length of all the bins */
    double *rough_log; /* of each y, from the nearest rows */
} nf_binned_rows;

/* Bins from `lower` to `upper`, which hold all the rows. They are halved where they are wide, full
 * or, with `features`, unevenly filled. None cuts through the stretch of a clump. */
nf_code nf_bin_clumps(nf_run *run, const nf_clumps *clumps, double lower, double upper,
                      bool features, nf_binned_rows *binned);

#endif
