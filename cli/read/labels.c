#include "read/labels.h"

enum { TEXT_BLOCK_BYTES = 64 << 10 };

labels new_labels(void) {
    return (labels){g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal),
                    g_string_chunk_new(TEXT_BLOCK_BYTES)};
}

size_t number_of_label(labels *set, const char *label) {
    void *number;
    if (!g_hash_table_lookup_extended(set->numbers, label, NULL, &number)) {
        char *copy = g_string_chunk_insert(set->text, label);
        number = GSIZE_TO_POINTER(label_count(set));
        g_hash_table_insert(set->numbers, copy, number);
        g_ptr_array_add(set->in_order, copy);
    }
    return GPOINTER_TO_SIZE(number);
}

void finish_labels(labels *set) {
    g_clear_pointer(&set->numbers, g_hash_table_unref);
}
