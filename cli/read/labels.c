#include "read/labels.h"

#include "read/numbers.h"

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

static int compare_texts(const char *a, const char *b) {
    double first, second;
    bool a_is_number = read_number(span_of(a), DECIMAL_PLAIN, &first);
    bool b_is_number = read_number(span_of(b), DECIMAL_PLAIN, &second);
    if (a_is_number != b_is_number)
        return b_is_number - a_is_number;
    return a_is_number && first != second ? (first > second) - (first < second) : strcmp(a, b);
}

static gint compare_labels(gconstpointer a, gconstpointer b, gpointer part) {
    void *const *texts = ((GPtrArray *)part)->pdata;
    return compare_texts(texts[*(const size_t *)a], texts[*(const size_t *)b]);
}

size_t *sorted_order(GPtrArray *const *parts, size_t count) {
    size_t *order = allocate(parts[0]->len, sizeof *order);
    for (size_t i = 0; i < parts[0]->len; i++)
        order[i] = i;
    /* The sort is stable, so the first part has the last word. */
    while (count--)
        g_qsort_with_data(order, (gint)parts[0]->len, sizeof *order, compare_labels, parts[count]);
    return order;
}
