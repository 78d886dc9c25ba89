#include "smooth/order.h"

#include <string.h>

#include "base/frame.h"
#include "base/random.h"
#include "base/sort.h"

/* Rows that tie in this many columns are as good as the same. */
enum { MOST_KEYS = 24 };

typedef struct ordering {
    const double *keys[MOST_KEYS]; /* each settles the ties of those before it */
    size_t key_count;
    uint32_t *rows, *order; /* these and the next have a place for each row */
    double *values, *sorted;
} ordering;

static void shuffle(uint32_t *rows, size_t count, uint64_t seed) {
    nf_random random = {seed};
    for (; count > 1; count--) {
        size_t pick = (nf_random_bits(&random) >> 32) * count >> 32;
        uint32_t picked = rows[pick];
        rows[pick] = rows[count - 1];
        rows[count - 1] = picked;
    }
}

static nf_code sort_from_key(nf_run *run, const ordering *self, size_t key, size_t begin,
                             size_t end) {
    size_t count = end - begin;
    if (count < 2 || key == self->key_count)
        return NF_OK;
    uint32_t *rows = self->rows + begin;
    uint32_t *order = self->order + begin;
    NF_TRY(nf_gather(run, self->keys[key], rows, count, self->values));
    NF_TRY(nf_sort(run, self->values, count, self->sorted + begin, order));
    for (size_t i = 0; i < count; i++)
        order[i] = rows[order[i]];
    memcpy(rows, order, count * sizeof *rows);
    for (size_t next; begin < end; begin = next) {
        for (next = begin + 1; next < end && self->sorted[next] == self->sorted[begin];)
            next++;
        if (next == begin + 1)
            continue;
        NF_TRY(sort_from_key(run, self, key + 1, begin, next));
        /* Left in the order of y, a block of tied rows would be no fair sample of them. */
        if (key == 0)
            shuffle(self->rows + begin, next - begin, begin);
    }
    return NF_OK;
}

nf_code nf_order_rows(nf_run *run, const nf_data *data, const uint32_t **rows, size_t count) {
    ordering self = {0};
    for (size_t axis = 0; axis < data->predictors; axis++)
        self.keys[self.key_count++] = data->x + axis * data->rows;
    const double *others[] = {data->weights, data->trials, data->exposure, data->y, data->time};
    for (size_t i = 0; i < NF_COUNT(others); i++)
        if (others[i])
            self.keys[self.key_count++] = others[i];
    for (size_t index = 0; index < NF_DATA_COLUMNS; index++) {
        nf_data_column column = nf_data_column_at(data, index);
        for (size_t i = 0; i < column.width && self.key_count < MOST_KEYS; i++) {
            size_t known = 0;
            self.keys[self.key_count] = column.values + i * data->rows;
            while (self.keys[known] != self.keys[self.key_count])
                known++;
            self.key_count += known == self.key_count;
        }
    }
    NF_NEW(run, self.rows, count);
    for (size_t i = 0; i < count; i++)
        self.rows[i] = *rows ? (*rows)[i] : (uint32_t)i;
    *rows = self.rows;

    nf_block *mark = nf_mark(run);
    NF_NEW(run, self.order, count);
    NF_NEW(run, self.values, count);
    NF_NEW(run, self.sorted, count);
    NF_TRY(sort_from_key(run, &self, 0, 0, count));
    nf_release(run, mark);
    return NF_OK;
}
