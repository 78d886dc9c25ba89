/* Numbers distinct pieces of text from 0, in the order in which they first come. */
#ifndef CLI_READ_LABELS_H
#define CLI_READ_LABELS_H

#include "support/text.h"

typedef struct labels {
    GPtrArray *in_order;
    GHashTable *numbers;
    GStringChunk *text;
} labels;

labels new_labels(void);

size_t number_of_label(labels *set, const char *label);

/* Frees the hash table, which is most of the memory. No label can be numbered afterwards. */
void finish_labels(labels *set);

/* The numbers of some labels, each of which has a part in each of `count` lists, in ascending
 * order: numbers by value, and then text by code point. */
size_t *sorted_order(GPtrArray *const *parts, size_t count);

static inline size_t label_count(const labels *set) {
    return set->in_order->len;
}

static inline const char *label_at(const labels *set, size_t number) {
    return g_ptr_array_index(set->in_order, number);
}

#endif
