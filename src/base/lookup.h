/* Finds which of many intervals a number lies in, usually without a branch. */
#ifndef NF_BASE_LOOKUP_H
#define NF_BASE_LOOKUP_H

#include "base/sort.h"

/* Interval i runs from cuts[i - 1] up to, but not including, cuts[i]. */
typedef struct nf_lookup {
    const double *cuts; /* distinct, ascending, and followed by INFINITY */
    size_t count;
    double origin, scale, last_slot;
    const uint32_t *slots; /* the first interval that each even step can hold */
} nf_lookup;

/* `cuts` has room for one more. Look-ups are quickest from `least` to `greatest`. */
nf_code nf_lookup_prepare(nf_run *run, double *cuts, size_t count, double least, double greatest,
                          nf_lookup *lookup);

static inline int32_t nf_lookup_slot(const nf_lookup *lookup, double x) {
    double place = (x - lookup->origin) * lookup->scale;
    place = place > 0 ? place : 0;
    return (int32_t)(place < lookup->last_slot ? place : lookup->last_slot);
}

/* The number of cuts at or below a finite x, which is in `slot`. */
static inline size_t nf_lookup_in(const nf_lookup *lookup, int32_t slot, double x) {
    const double *cuts = lookup->cuts;
    size_t found = lookup->slots[slot];
    found += cuts[found] <= x;
    found += cuts[found] <= x;
    if (__builtin_expect(cuts[found] <= x, 0)) {
        found += nf_count_below(cuts + found, lookup->slots[slot + 1] - found, x);
        found += cuts[found] <= x;
    }
    return found;
}

static inline size_t nf_lookup_find(const nf_lookup *lookup, double x) {
    return nf_lookup_in(lookup, nf_lookup_slot(lookup, x), x);
}

#endif
