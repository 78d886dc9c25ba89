#include "base/lookup.h"

#include <math.h>

enum { SLOTS_PER_CUT = 32, MOST_SLOTS = 1 << 19 };

nf_code nf_lookup_prepare(nf_run *run, double *cuts, size_t count, double least, double greatest,
                          nf_lookup *lookup) {
    size_t slot_count = NF_MIN(SLOTS_PER_CUT * count, MOST_SLOTS) + 1;
    int32_t *slots = NULL;
    NF_NEW(run, slots, slot_count + 1);
    cuts[count] = INFINITY;
    *lookup = (nf_lookup){
        cuts, count, least, (double)slot_count / (greatest - least), (double)(slot_count - 1),
        slots};
    size_t slot = 0;
    for (size_t cut = 0; cut <= count; cut++) {
        size_t own = cut < count ? (size_t)nf_lookup_slot(lookup, cuts[cut]) : slot_count;
        while (slot < own)
            slots[slot++] = (int32_t)cut;
        if (slot == own)
            slots[slot++] = ~(int32_t)cut;
    }
    return NF_OK;
}
