#ifndef NF_BASE_PARALLEL_H
#define NF_BASE_PARALLEL_H

#include "base/run.h"

/* Does one chunk. `worker` is a single-threaded run whose memory lasts until all chunks are done.
 */
typedef nf_code (*nf_task)(nf_run *worker, void *job, size_t chunk);

/* Runs chunks 0 to chunks - 1 in any order, with progress reports. Threads start
 * only if `nanoseconds`, a rough cost of the whole job, repays them. Callers cut
 * chunks without regard to the thread count, which keeps results bit-identical.
 * Of several failures, the earliest chunk's is returned. */
nf_code nf_parallel(nf_run *run, size_t chunks, double nanoseconds, nf_task task, void *job);

/* Chunk number `index` of `total` items cut into pieces of `size`. */
typedef struct nf_range {
    size_t begin, end;
} nf_range;

static inline size_t nf_chunk_count(size_t total, size_t size) {
    return (total + size - 1) / size;
}

static inline nf_range nf_chunk(size_t total, size_t size, size_t index) {
    return (nf_range){index * size, NF_MIN(total, (index + 1) * size)};
}

#endif
