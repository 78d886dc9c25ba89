/* A k-d tree over points, which it reorders so that each node is one run of them. */
#ifndef NF_SURFACE_TREE_H
#define NF_SURFACE_TREE_H

#include "base/run.h"

enum {
    NF_AXES = NF_MAX_PREDICTORS,
    NF_OVERREAD = 8 /* vector loops read up to this many values past a column's end */
};

typedef struct nf_box {
    double low[NF_AXES], high[NF_AXES];
} nf_box;

typedef struct nf_kd_node {
    nf_box box; /* the least that holds its points */
    uint32_t begin, end;
    struct nf_kd_node *children;    /* two, or NULL for a leaf */
    const struct nf_kd_node *after; /* where a walk goes on when it skips this subtree */
} nf_kd_node;

typedef struct nf_kd_tree {
    int axes;
    size_t n;
    double *x[NF_AXES];
    uint32_t *source; /* where each point came from */
    const nf_kd_node *root;
    size_t leaf_size; /* the most points in a leaf, unless they are all equal */
    size_t leaves;
} nf_kd_tree;

/* A column of n values with zeros in its overread. */
nf_code nf_padded_column(nf_run *run, size_t n, double **column);

/* Allocates x and source for n points. The caller fills them in, and may change n and
 * leaf_size. */
nf_code nf_kd_allocate(nf_run *run, int axes, size_t n, nf_kd_tree *tree);

/* Cuts each node across its widest axis, measured in `unit`s. Equal points are never parted. */
nf_code nf_kd_build(nf_run *run, const double unit[NF_AXES], nf_kd_tree *tree);

/* Whether cells or windows in these units differ enough in shape to repay another tree. */
bool nf_shapes_differ(const double one[NF_AXES], const double other[NF_AXES], int axes);

/* Builds the tree anew in other units, and points each of its columns at a copy in the new order.
 * Columns may be NULL, or the same. */
nf_code nf_kd_rebuild(nf_run *run, const double unit[NF_AXES], nf_kd_tree *tree,
                      const double **const *columns, size_t count);

/* from[source[i]], padded. NULL stays NULL. */
nf_code nf_kd_column(nf_run *run, const nf_kd_tree *tree, const double *from, double **column);

/* The highest nodes of at most `size` points (or leaves), from left to right. */
nf_code nf_kd_cut(nf_run *run, const nf_kd_tree *tree, size_t size, const nf_kd_node ***nodes,
                  size_t *count);

static inline size_t nf_kd_size(const nf_kd_node *node) {
    return node->end - node->begin;
}

static inline void nf_kd_point(const nf_kd_tree *tree, size_t index, double point[NF_AXES]) {
    for (int axis = 0; axis < NF_AXES; axis++)
        point[axis] = axis < tree->axes ? tree->x[axis][index] : 0;
}

static inline bool nf_is_in_box(const nf_kd_tree *tree, size_t index, const nf_box *box) {
    bool inside = true;
    for (int axis = 0; axis < tree->axes; axis++)
        inside &= box->low[axis] <= tree->x[axis][index] && tree->x[axis][index] <= box->high[axis];
    return inside;
}

#endif
