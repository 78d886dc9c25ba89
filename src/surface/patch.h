/* Fits over a box as a tensor product of cubics, through Chebyshev nodes. */
#ifndef NF_SURFACE_PATCH_H
#define NF_SURFACE_PATCH_H

#include "surface/surface.h"

enum { NF_PATCH_ORDER = 4, NF_MOST_PATCH_NODES = 256 };

typedef struct nf_patch {
    int axes, nodes;
    double low[NF_AXES], half_width[NF_AXES], per_half_width[NF_AXES];
    /* Values at the nodes, until nf_patch_expand makes them Chebyshev coefficients. */
    double field[NF_FIELDS][NF_MOST_PATCH_NODES];
} nf_patch;

static inline int nf_patch_nodes(int axes) {
    return 1 << 2 * axes;
}

void nf_patch_place(nf_patch *patch, int axes, const nf_box *box);

void nf_patch_node(const nf_patch *patch, int node, double at[NF_AXES]);

/* Gives the size of the cubic terms: a bound on what they add anywhere in the box. */
double nf_patch_expand(nf_patch *patch, int field);

/* An expanded field at points begin to end - 1 of the tree; point i goes to values[i - begin]. */
void nf_patch_evaluate(const nf_patch *patch, int field, const nf_kd_tree *points, size_t begin,
                       size_t end, double *values);

#endif
