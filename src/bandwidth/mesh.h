/* A summary of the rows on which many bandwidths can be tried cheaply: the means of a few hundred
 * bins, and of finer ones wherever the data have finer structure. */
#ifndef NF_BANDWIDTH_MESH_H
#define NF_BANDWIDTH_MESH_H

#include "variance/sites.h"

typedef struct nf_mesh {
    nf_rows nodes;        /* x is measured from the origin, in ranges */
    double origin, range; /* the median and the range of the sites' x */

    double *variance;     /* of each node's y, from the noise around it */
    double *own_variance; /* the same from its own rows, which is rough but follows outliers */
    bool tied;            /* most nodes have enough tied rows to stand alone */
} nf_mesh;

/* For at least two sites. `noise` is nf_site_noise; times `multiplier` it is the long-run variance.
 * A run of zero counts shows no noise, so a family gives the least that it may average. */
nf_code nf_mesh_build(nf_run *run, const nf_sites *sites, const double *noise, double least_noise,
                      double multiplier, nf_mesh *mesh);

/* The nodes from `begin` to `end`. */
nf_mesh nf_mesh_part(const nf_mesh *mesh, size_t begin, size_t end);

#endif
