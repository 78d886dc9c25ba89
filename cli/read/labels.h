/* Numbers distinct pieces of text from 0, in the order in which they first come. */
#ifndef CLI_READ_LABELS_H
#define CLI_READ_LABELS_H

#include <stdint.h>

#include "support/text.h"

/* Starts zeroed. */
typedef struct labels {
    size_t count;
    buffer text;     /* each label, and a NUL */
    size_t *starts;  /* of each in the text */
    uint32_t *slots; /* a hash table of label numbers plus 1 */
    size_t slot_count;
} labels;

size_t number_of_label(labels *set, const char *label);

static inline const char *label_at(const labels *set, size_t number) {
    return set->text.bytes + set->starts[number];
}

#endif
