/* Finds a cycle: a line in the spectrum, far above the frequencies on both sides of it. The
 * likelihood alone would take one for noise. */
#ifndef NF_ROUGHNESS_CYCLE_H
#define NF_ROUGHNESS_CYCLE_H

#include "roughness/pyramid.h"

typedef struct nf_cycle {
    double period; /* in the units of x; 0 if there is no cycle that is worth following */
    /* The spectral density, in y² × x, that a curve needs at this period to follow it. */
    double spectrum;
    double step; /* of a mesh that resolves such a curve */
} nf_cycle;

/* The shortest cycle that a stretch of the x values, or of their means at some scale, shows. */
nf_code nf_find_cycle(nf_run *run, const nf_rows *distinct, const nf_pyramid *pyramid,
                      nf_cycle *cycle);

#endif
