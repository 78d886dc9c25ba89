/* Finds which of many intervals a number lies in, usually by one look at a table. */
#ifndef NF_BASE_LOOKUP_H
#define NF_BASE_LOOKUP_H

#include "base/sort.h"

/* Interval i runs from cuts[i - 1] up to, but not including, cuts[i]. */
typedef struct nf_lookup {
    const double *cuts; /* distinct, ascending, and followed by INFINITY */
    size_t count;
    double origin, scale, last_slot;
    /* The interval at the start of each even step, complemented if the step holds a cut. */
    const int32_t *slots;
} nf_lookup;

/* `cuts` has room for one more. Look-ups are quickest from `least` to `greatest`. */
nf_code nf_lookup_prepare(nf_run *run, double *cuts, size_t count, double least, double greatest,
                          nf_lookup *lookup);

static inline int32_t nf_lookup_slot(const nf_lookup *lookup, double x) {
    double place = (x - lookup->origin) * lookup->scale;
    place = place > 0 ? place : 0;
    return (int32_t)(place < lookup->last_slot ? place : lookup->last_slot);
}

/* The number of cuts at or below x, which is in `slot`. */
static inline size_t nf_lookup_in(const nf_lookup *lookup, int32_t slot, double x) {
    int32_t entry = lookup->slots[slot], next = lookup->slots[slot + 1];
    if (__builtin_expect(entry >= 0, 1))
        return (size_t)entry;
    size_t first = ~(uint32_t)entry, end = next < 0 ? ~(uint32_t)next : (uint32_t)next;
    size_t found = first + nf_count_below(lookup->cuts + first, end - first, x);
    return found + (lookup->cuts[found] <= x);
}

static inline size_t nf_lookup_find(const nf_lookup *lookup, double x) {
    return nf_lookup_in(lookup, nf_lookup_slot(lookup, x), x);
}

#endif
