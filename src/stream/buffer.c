#include "stream/buffer.h"

#include <string.h>

nf_code nf_buffer_reserve(nf_run *run, nf_buffer *buffer, size_t more) {
    if (buffer->count + more <= buffer->capacity)
        return NF_OK;
    nf_run owner = {0};
    nf_buffer grown = {.count = buffer->count,
                       .capacity = NF_MAX(buffer->count + more, 2 * buffer->capacity)};
    grown.values = nf_allocate(&owner, grown.capacity, sizeof *grown.values);
    if (!grown.values) {
        run->error = owner.error;
        return NF_NO_MEMORY;
    }
    grown.block = owner.blocks;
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
    nf_release(&(nf_run){.blocks = buffer->block}, NULL);
    *buffer = (nf_buffer){0};
}
