#include "stream/sketch.h"

#include "base/sort.h"

nf_code nf_sketch_settle(nf_run *run, nf_buffer *sketch) {
    nf_block *mark = nf_mark(run);
    size_t count = sketch->count;
    double *hashes = NULL, *sorted = NULL;
    uint32_t *order = NULL;
    NF_NEW(run, hashes, count);
    NF_NEW(run, sorted, count);
    NF_NEW(run, order, count);
    for (size_t i = 0; i < count; i++)
        hashes[i] = (double)nf_hash_of(sketch->values[i]);
    NF_TRY(nf_sort(run, hashes, count, sorted, order));
    NF_TRY(nf_gather(run, sketch->values, order, count, hashes));
    sketch->count = 0;
    for (size_t i = 0; i < count && sketch->count < NF_SKETCH_SIZE; i++)
        if (i == 0 || sorted[i] > sorted[i - 1])
            sketch->values[sketch->count++] = hashes[i] + 0.0;
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_sketch_add(nf_run *run, nf_buffer *sketch, nf_sketch_filter *filter,
                      const nf_rows *rows) {
    NF_TRY(nf_buffer_reserve(run, sketch, rows->n));
    for (size_t i = 0; i < rows->n; i++) {
        uint64_t hash = nf_hash_of(rows->x[i]), *seen = &filter->seen[hash % NF_SKETCH_MEMORY];
        if (hash <= ~filter->excess && hash != *seen) {
            *seen = hash;
            sketch->values[sketch->count++] = rows->x[i];
        }
    }
    if (sketch->count < 2 * (size_t)NF_SKETCH_SIZE)
        return NF_OK;
    NF_TRY(nf_sketch_settle(run, sketch));
    if (sketch->count == NF_SKETCH_SIZE)
        filter->excess = ~nf_hash_of(sketch->values[NF_SKETCH_SIZE - 1]);
    return NF_OK;
}
