/* What the model needs to know of a run of neighbouring sites. */
#ifndef NF_ROUGHNESS_NODE_H
#define NF_ROUGHNESS_NODE_H

#include "errors/sites.h"
#include "roughness/pyramid.h"

/* A mean square, in units of the variance of a typical row. */
typedef struct nf_scatter {
    double square, df;
} nf_scatter;

typedef struct nf_node {
    double offset; /* of the mean x from the mesh's origin */
    double y, weight, sites;
    double variance;      /* of y, if the rows are independent, in the same units */
    double tied_variance; /* the same if the rows of a site have one error */
    /* Of the sites about the node's mean. With a slope b, the square is yy - 2 b xy + b² xx. */
    double xx, xy, yy, df;
    double contrast; /* the mean squared contrast between neighbouring sites */
    nf_scatter tied; /* of the rows about their sites' means */
    bool before_jump, in_feature;
} nf_node;

typedef struct nf_sited_rows {
    const nf_rows *rows;
    const double *variance; /* of each row, up to a common factor; NULL if all are alike */
    nf_sites ties;
    nf_weighted_sites sites;
} nf_sited_rows;

/* Pools the tied rows, and so fills in `ties` and `sites`. */
nf_code nf_weigh_sites(nf_run *run, nf_sited_rows *data);

/* `cut` has the first site of each node, then the number of sites. */
nf_code nf_pool_nodes(nf_run *run, const nf_sited_rows *data, const uint32_t *cut, double origin,
                      size_t count, nf_node *nodes);

/* About the line of this slope. */
static inline nf_scatter nf_scatter_in(const nf_node *node, double slope) {
    double square = node->yy - slope * (2 * node->xy - slope * node->xx);
    return (nf_scatter){NF_MAX(square, 0), node->df};
}

#endif
