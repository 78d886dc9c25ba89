#include <string.h>

#include "base/parallel.h"
#include "base/sort.h"

enum { CHUNK = 65536, AHEAD = 48 };

typedef struct gather_job {
    const double *from;
    const uint32_t *order;
    size_t count;
    double *to;
} gather_job;

static nf_code gather_chunk(nf_run *worker, void *context, size_t chunk) {
    (void)worker;
    const gather_job job = *(gather_job *)context;
    nf_range range = nf_chunk(job.count, CHUNK, chunk);
    if (!job.order)
        memcpy(job.to + range.begin, job.from + range.begin,
               (range.end - range.begin) * sizeof *job.to);
    for (size_t i = range.begin; job.order && i < range.end; i++) {
        __builtin_prefetch(job.from + job.order[i + AHEAD < range.end ? i + AHEAD : i]);
        job.to[i] = job.from[job.order[i]];
    }
    return NF_OK;
}

nf_code nf_gather(nf_run *run, const double *from, const uint32_t *order, size_t count,
                  double *to) {
    gather_job job = {from, order, count, to};
    return nf_parallel(run, nf_chunk_count(count, CHUNK), 2.0 * (double)count, gather_chunk, &job);
}
