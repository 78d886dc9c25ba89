/* No window that is centred in a long gap serves it: it would extrapolate from one side until the
 * other came into view, and then leap. So a selected bandwidth is used only at the gap's edges, and
 * the curve passes from one of those fits to the other. */
#ifndef NF_SMOOTHER_BRIDGE_H
#define NF_SMOOTHER_BRIDGE_H

#include "smooth/table.h"
#include "smoother/smoother.h"

/* A target as a blend of two neighbouring fitted ones. */
typedef struct nf_blend {
    size_t first;
    double along;  /* its place in the gap, from 0 to 1; 0 for a target that is fitted itself */
    double second; /* the share of the second fit */
} nf_blend;

typedef struct nf_bridges {
    nf_targets fitted;      /* the targets outside the gaps, and the edges of those that hold any */
    const nf_blend *blends; /* for each target; NULL if none lies in a gap, and `fitted` are they */
} nf_bridges;

/* With a `guide`, the blends ease in and out with its slopes. Without, they are straight. */
nf_code nf_find_bridges(nf_run *run, const nf_rows *rows, const nf_smoother *smoother,
                        const nf_profile *guide, const nf_targets *targets, nf_bridges *bridges);

/* Fills in the targets' columns from those of the fitted targets. */
void nf_cross_bridges(const nf_bridges *bridges, const nf_targets *targets,
                      const nf_fit_columns *fitted, const nf_fit_columns *columns);

#endif
