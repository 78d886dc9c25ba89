/* What the model needs to know of a run of neighbouring x values. */
#ifndef NF_ROUGHNESS_NODE_H
#define NF_ROUGHNESS_NODE_H

#include "errors/distinct.h"
#include "roughness/pyramid.h"

/* A mean square, in units of the variance of a typical row. */
typedef struct nf_scatter {
    double square, df;
} nf_scatter;

typedef struct nf_node {
    double offset; /* of the mean x from the mesh's origin */
    double y, weight, distinct;
    double variance;      /* of y, if the rows are independent, in the same units */
    double tied_variance; /* the same if the rows of an x value have one error */
    /* Of the x values about the node's mean. With a slope b, the square is yy - 2 b xy + b² xx. */
    double xx, xy, yy, df;
    double contrast; /* the mean squared contrast between neighbouring x values */
    nf_scatter tied; /* of the rows about their x values' means */
    bool before_jump, in_feature;
} nf_node;

typedef struct nf_tied_rows {
    const nf_rows *rows;
    const double *variance; /* of each row, up to a common factor; NULL if all are alike */
    nf_distinct ties;
    nf_weighted_points distinct;
} nf_tied_rows;

/* Pools the tied rows, and so fills in `ties` and `distinct`. */
nf_code nf_weigh_distinct(nf_run *run, nf_tied_rows *data);

/* `cut` has the first x value of each node, then the number of x values. */
nf_code nf_pool_nodes(nf_run *run, const nf_tied_rows *data, const uint32_t *cut, double origin,
                      size_t count, nf_node *nodes);

/* About the line of this slope. */
static inline nf_scatter nf_scatter_in(const nf_node *node, double slope) {
    double square = node->yy - slope * (2 * node->xy - slope * node->xx);
    return (nf_scatter){NF_MAX(square, 0), node->df};
}

#endif
