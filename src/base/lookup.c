#include "base/lookup.h"

#include <math.h>

enum { SLOTS_PER_CUT = 2 };

nf_code nf_lookup_prepare(nf_run *run, double *cuts, size_t count, double least, double greatest,
                          nf_lookup *lookup) {
    size_t slot_count = SLOTS_PER_CUT * count + 1;
    uint32_t *slots = NULL;
    NF_NEW(run, slots, slot_count + 1);
    cuts[count] = INFINITY;
    *lookup = (nf_lookup){
        cuts, count, least, (double)slot_count / (greatest - least), (double)(slot_count - 1),
        slots};
    for (size_t slot = 0, cut = 0; slot <= slot_count; slot++) {
        while (cut < count && (size_t)nf_lookup_slot(lookup, cuts[cut]) < slot)
            cut++;
        slots[slot] = (uint32_t)cut;
    }
    return NF_OK;
}
