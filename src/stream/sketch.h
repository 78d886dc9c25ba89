/* A sample of the distinct x that does not depend on the order or the split of the
 * rows: those whose hashes are least (a bottom-k sketch). */
#ifndef NF_STREAM_SKETCH_H
#define NF_STREAM_SKETCH_H

#include <string.h>

#include "base/random.h"
#include "stream/buffer.h"

enum { NF_SKETCH_SIZE = 16384, NF_SKETCH_MEMORY = 1024 };

/* From 1 to 2^53, so that it sorts as a double and is never an empty memory. */
static inline uint64_t nf_hash_of(double x) {
    nf_random mixer;
    x += 0.0;
    memcpy(&mixer.state, &x, sizeof x);
    return (nf_random_bits(&mixer) >> 11) + 1;
}

/* What one call remembers, so that most rows cost one hash. It starts as {0}. */
typedef struct nf_sketch_filter {
    uint64_t excess; /* how far below the greatest hash the sketch now ends */
    uint64_t seen[NF_SKETCH_MEMORY];
} nf_sketch_filter;

/* The sketch holds candidates until it is settled. */
nf_code nf_sketch_add(nf_run *run, nf_buffer *sketch, nf_sketch_filter *filter,
                      const nf_rows *rows);

/* Leaves at most NF_SKETCH_SIZE distinct x, in the order of their hashes. */
nf_code nf_sketch_settle(nf_run *run, nf_buffer *sketch);

#endif
