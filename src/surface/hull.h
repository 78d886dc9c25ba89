#ifndef NF_SURFACE_HULL_H
#define NF_SURFACE_HULL_H

#include "surface/tree.h"

/* Sets outside[i] to whether target i lies outside the convex hull of the rows. */
nf_code nf_mark_outside(nf_run *run, const nf_kd_tree *rows, const nf_kd_tree *targets,
                        bool *outside);

#endif
