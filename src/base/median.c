/* The median size of a long column, without copying it: a sample brackets the
 * median, and one pass collects the few values inside the bracket. */
#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "base/sort.h"

enum {
    SAMPLES = 4096,
    MARGIN = 128, /* four standard deviations of the median's rank in the sample */
    LEAST_TO_SAMPLE = 4 * SAMPLES,
    SHARES = 32,
    ROOM = 8 /* a share may collect one value in this many: twice what is expected */
};

typedef struct bracket {
    const double *values;
    size_t count, share, room;
    double low, high;
    double *inside;
    size_t below[SHARES], collected[SHARES];
} bracket;

static nf_code collect_share(nf_run *worker, void *context, size_t share) {
    (void)worker;
    bracket *job = context;
    nf_range range = nf_chunk(job->count, job->share, share);
    double low = job->low, high = job->high, *inside = job->inside + share * job->room;
    size_t below = 0, collected = 0, room = job->room;
    for (size_t i = range.begin; i < range.end && collected < room; i++) {
        double size = fabs(job->values[i]);
        inside[collected] = size;
        below += size < low;
        collected += (size >= low) & (size <= high);
    }
    job->below[share] = below;
    job->collected[share] = collected;
    return NF_OK;
}

/* Leaves the median NaN if the bracket missed it or overflowed. */
static nf_code median_from_bracket(nf_run *run, const double *values, size_t count,
                                   double *median) {
    bracket job = {.values = values, .count = count, .share = nf_chunk_count(count, SHARES)};
    job.room = job.share / ROOM;
    NF_NEW(run, job.inside, SHARES * job.room + SAMPLES);
    nf_random random = {count};
    for (size_t i = 0; i < SAMPLES; i++)
        job.inside[i] = fabs(values[nf_random_bits(&random) % count]);
    job.high = nf_select(job.inside, SAMPLES, SAMPLES / 2 + MARGIN);
    job.low = nf_select(job.inside, SAMPLES / 2 + MARGIN, SAMPLES / 2 - MARGIN);
    NF_TRY(nf_parallel(run, SHARES, (double)count, collect_share, &job));
    size_t below = 0, collected = 0;
    for (size_t share = 0; share < SHARES; share++) {
        if (job.collected[share] == job.room)
            return NF_OK;
        memmove(job.inside + collected, job.inside + share * job.room,
                job.collected[share] * sizeof *job.inside);
        below += job.below[share];
        collected += job.collected[share];
    }
    if (below < count / 2 && count / 2 < below + collected) {
        size_t rank = count / 2 - below;
        double upper = nf_select(job.inside, collected, rank);
        *median = count % 2 ? upper : nf_select(job.inside, rank, rank - 1) / 2 + upper / 2;
    }
    return NF_OK;
}

nf_code nf_median_size(nf_run *run, const double *values, size_t count, double *median) {
    nf_block *mark = nf_mark(run);
    *median = NAN;
    if (count >= LEAST_TO_SAMPLE)
        NF_TRY(median_from_bracket(run, values, count, median));
    if (isnan(*median)) {
        double *sizes = NULL;
        NF_NEW(run, sizes, count);
        for (size_t i = 0; i < count; i++)
            sizes[i] = fabs(values[i]);
        *median = nf_median(sizes, count);
    }
    nf_release(run, mark);
    return NF_OK;
}
