#include "read/labels.h"

/* FNV-1a, with its high bits folded into the low ones that choose a slot. */
static size_t hash_of(const char *text) {
    uint64_t hash = 0xCBF29CE484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3;
    return (size_t)(hash ^ hash >> 32);
}

static uint32_t *slot_for(const labels *set, const char *label) {
    for (size_t at = hash_of(label);; at++) {
        uint32_t *slot = &set->slots[at & (set->slot_count - 1)];
        if (*slot == 0 || same(label_at(set, *slot - 1), label))
            return slot;
    }
}

static void grow_slots(labels *set) {
    release(set->slots);
    set->slot_count = MAX(2 * set->slot_count, (size_t)64);
    NEW(set->slots, set->slot_count);
    for (size_t number = 0; number < set->count; number++)
        *slot_for(set, label_at(set, number)) = (uint32_t)number + 1;
}

size_t number_of_label(labels *set, const char *label) {
    if (2 * set->count >= set->slot_count)
        grow_slots(set);
    uint32_t *slot = slot_for(set, label);
    if (*slot == 0) {
        PUSH(set->starts, set->count, set->text.length);
        buffer_add(&set->text, label, strlen(label) + 1);
        *slot = (uint32_t)set->count;
    }
    return *slot - 1;
}
