/* Bandwidths that vary with x, found by trying a geometric ladder of them on a mesh. All are for
 * the Epanechnikov kernel, in the mesh's units, one per node. */
#ifndef NF_BANDWIDTH_LADDER_H
#define NF_BANDWIDTH_LADDER_H

#include "bandwidth/mesh.h"

/* A fit of the mean whose bandwidths are chosen by Mallows's Cp. */
typedef struct nf_pilot {
    int degree;
    double *bandwidth;
    double *cautious; /* narrower where the data leave doubt */
    double evidence;  /* greater for a degree that suits the data better */
} nf_pilot;

nf_code nf_pilot_select(nf_run *run, const nf_mesh *mesh, int degree, nf_pilot *pilot);

/* The fit of the pilot at the nodes, into whichever of `fits` are given; variance[0] is its own. */
nf_code nf_pilot_fit(nf_run *run, const nf_mesh *mesh, const nf_pilot *pilot, int deriv,
                     const nf_local_fits *fits);

/* The bandwidths of least squared error if the pilot were the truth (double smoothing: Härdle, Hall
 * and Marron 1992). Bias and variance are those of the actual fits, so boundaries need no care. */
nf_code nf_pilot_refine(nf_run *run, const nf_mesh *mesh, const nf_pilot *pilot, int degree,
                        int deriv, double *bandwidth);

#endif
