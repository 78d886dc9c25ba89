/* A tied x value stands for all those that would be rounded to it. */
#ifndef NF_DENSITY_ROUNDING_H
#define NF_DENSITY_ROUNDING_H

#include "density/clumps.h"

typedef struct nf_rounding {
    bool common; /* so many rows are tied that heaps or repeats may scatter the counts */
    double atom; /* the greatest share of the rows at one x value that no rounding explains */
} nf_rounding;

/* Sets each clump's `left` and `right`. A tied value reaches halfway to the nearest that is about
 * as often tied, so that values heaped on round numbers reach over those between them. */
nf_rounding nf_find_rounding(nf_clumps *clumps);

/* The points, with each tied value spread over its stretch, as far as that is within the bounds. */
nf_code nf_spread_ties(nf_run *run, const nf_clumps *clumps, double lower, double upper,
                       nf_rows *points);

#endif
