/* Least squares on sets of fixed effects, with no dummies. The set with the most levels is
 * eliminated exactly, and the rest are found by conjugate gradients. */
#ifndef NF_PARTIAL_EFFECTS_H
#define NF_PARTIAL_EFFECTS_H

#include "errors/groups.h"

/* Columns are solved this many at a time, since a level's values then fill one line of cache. */
enum { NF_BLOCK = 8 };
typedef double nf_lanes __attribute__((vector_size(NF_BLOCK * sizeof(double))));

typedef struct nf_effects {
    size_t rows, sets, levels;      /* of all the sets together */
    nf_groups set[NF_MAX_ABSORBED]; /* the one with the most levels is first */
    size_t start[NF_MAX_ABSORBED];  /* of each one's levels among them all */
    const uint32_t *others;         /* the other sets' levels, for rows in the first set's order */
    const double *weights, *totals; /* of the rows in that order, and of the levels */
} nf_effects;

/* `labels` has a column for each set. */
nf_code nf_effects_prepare(nf_run *run, const double *const *labels, size_t sets, size_t rows,
                           nf_effects *effects);

/* `weights` may be NULL. */
nf_code nf_effects_weigh(nf_run *run, const double *weights, nf_effects *effects);

static inline size_t nf_level_of(const nf_effects *effects, size_t set, size_t row) {
    return effects->start[set] + effects->set[set].of[row];
}

/* Replaces each level's weighted sums of some columns by its effects on them. */
nf_code nf_effects_solve(nf_run *run, const nf_effects *effects, nf_lanes *levels);

#endif
