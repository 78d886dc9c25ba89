/* The passes over the rows that fixed effects need, for a block of columns at a time. */
#ifndef NF_PARTIAL_LOOPS_H
#define NF_PARTIAL_LOOPS_H

#include "base/dispatch.h"
#include "partial/effects.h"

typedef struct nf_effect_loops {
    /* Each level of the first set takes the mean of `given` less the effects `rest` of the other
     * sets. That goes to `first`, and `out` gets the other sets' weighted sums of all the effects.
     * Any of the arrays may be NULL. */
    void (*sweep)(const nf_effects *effects, const nf_lanes *given, const nf_lanes *rest,
                  nf_lanes *first, nf_lanes *out);

    /* products[j] = Σ sums[level][j] × levels[level], for each j of a block. */
    void (*cross)(const nf_lanes *sums, const nf_lanes *levels, size_t count, nf_lanes *products);

    /* Takes error × the row's effects from row `unit` of the scores, which are `stride` apart. */
    void (*take_scores)(const nf_effects *effects, const nf_lanes *levels, const double *errors,
                        const uint32_t *unit, nf_lanes *scores, size_t stride);
} nf_effect_loops;

extern NF_DECLARE_SETS(const nf_effect_loops, nf_effect_loops);

#endif
