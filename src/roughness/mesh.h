/* A summary of the rows on which a model can be fitted cheaply: the means of up to a few hundred
 * runs of neighbouring x values, and of shorter ones wherever the data have finer structure. */
#ifndef NF_ROUGHNESS_MESH_H
#define NF_ROUGHNESS_MESH_H

#include "roughness/cycle.h"
#include "roughness/node.h"
#include "smoother/profile.h"

typedef struct nf_mesh {
    size_t count;
    nf_node *nodes;
    double origin;
    double rows, distinct;
    double least_noise; /* what rounding alone would give */
    bool noiseless;
    nf_cycle cycle;
} nf_mesh;

typedef struct nf_mesh_request {
    const double *variance; /* of each row, up to a common factor; NULL if all are alike */
    size_t nodes;           /* if not 0, about this many, whatever the data show */
    bool serial;            /* the errors are known to be correlated */
} nf_mesh_request;

/* For the first response. Linear time. */
nf_code nf_mesh_build(nf_run *run, const nf_rows *rows, const nf_mesh_request *request,
                      nf_mesh *mesh);

/* A mesh so coarse that any short-lived correlation looks like an AR(1) series on it. */
size_t nf_serial_nodes(double distinct);

/* A profile with a knot at each node. `values` has room for their slopes after them. */
nf_code nf_mesh_profile(nf_run *run, const nf_mesh *mesh, double **values, nf_profile *profile);

#endif
