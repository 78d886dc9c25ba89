#include "stream/buffer.h"

#include <stdlib.h>
#include <string.h>

enum { VECTOR_BYTES = 64 };

/* Not from nf_allocate, whose huge pages would give each of many groups megabytes. */
nf_code nf_buffer_reserve(nf_run *run, nf_buffer *buffer, size_t more) {
    if (buffer->count + more <= buffer->capacity)
        return NF_OK;
    nf_buffer grown = {.count = buffer->count,
                       .capacity = NF_MAX(buffer->count + more, 2 * buffer->capacity)};
    size_t bytes = grown.capacity * sizeof *grown.values;
    grown.block = malloc(bytes + VECTOR_BYTES);
    if (!grown.block)
        return nf_fail(run, NF_NO_MEMORY, "out of memory: %zu MB more were needed",
                       1 + bytes / 1000000);
    grown.values = (double *)(grown.block + (-(uintptr_t)grown.block & (VECTOR_BYTES - 1)));
    if (buffer->count)
        memcpy(grown.values, buffer->values, buffer->count * sizeof *grown.values);
    nf_buffer_free(buffer);
    *buffer = grown;
    return NF_OK;
}

nf_code nf_buffer_append(nf_run *run, nf_buffer *buffer, const void *values, size_t count) {
    if (count) {
        NF_TRY(nf_buffer_reserve(run, buffer, count));
        memcpy(buffer->values + buffer->count, values, count * sizeof *buffer->values);
        buffer->count += count;
    }
    return NF_OK;
}

void nf_buffer_free(nf_buffer *buffer) {
    free(buffer->block);
    *buffer = (nf_buffer){0};
}

nf_code nf_append_rows(nf_run *run, nf_buffer *buffer, const nf_rows *rows) {
    NF_TRY(nf_buffer_reserve(run, buffer, NF_ROW_LENGTH * rows->n));
    for (size_t i = 0; i < rows->n; i++, buffer->count += NF_ROW_LENGTH)
        memcpy(buffer->values + buffer->count, (double[]){rows->x[i], rows->y[i], rows->w[i]},
               NF_ROW_LENGTH * sizeof(double));
    return NF_OK;
}

nf_code nf_columns_of_rows(nf_run *run, const nf_buffer *buffer, nf_data *data) {
    size_t n = buffer->count / NF_ROW_LENGTH;
    double *columns = NULL;
    NF_NEW(run, columns, NF_ROW_LENGTH * n);
    for (size_t i = 0; i < NF_ROW_LENGTH * n; i++)
        columns[i % NF_ROW_LENGTH * n + i / NF_ROW_LENGTH] = buffer->values[i];
    *data = (nf_data){.rows = n, .x = columns, .y = columns + n, .weights = columns + 2 * n};
    return NF_OK;
}
