/* Where a density may be positive: within the bounds, and within any edge that the rows show. */
#ifndef NF_DENSITY_SUPPORT_H
#define NF_DENSITY_SUPPORT_H

#include "density/clumps.h"

typedef struct nf_density_end {
    double bound;     /* the density is 0 beyond it; infinite if there is none */
    double outermost; /* row */
    double modelled;  /* where the bins end, which is no farther out than the bound */
    bool sharp;       /* the rows go right up to the bound */
    bool found;       /* the bound is an edge of the rows, and was not known before */
} nf_density_end;

/* `side` is 0 for the lower end and 1 for the upper. The bound is NaN if it was not given, and
 * infinite if there is to be none. There are at least two clumps. */
nf_density_end nf_find_end(const nf_clumps *clumps, int side, double bound);

#endif
