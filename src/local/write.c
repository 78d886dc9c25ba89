#include "local/write.h"

#include <string.h>

enum { FILL_CHUNK = 1 << 17 };

static nf_usual_values find_usual(const nf_plan *plan, const nf_local_fits *fits) {
    const nf_window_rule *rule = &plan->job.window;
    if (!fits->slot || fits->stride != plan->job.targets)
        return (nf_usual_values){0};
    bool counted =
        rule->neighbors && rule->kernel != NF_GAUSSIAN && rule->ruler == plan->job.rows.x;
    return (nf_usual_values){true, rule->neighbors || rule->bandwidths ? 0 : rule->bandwidth,
                             counted ? (int32_t)rule->neighbors - (rule->kernel != NF_UNIFORM) : 0};
}

typedef struct filling {
    const nf_local_fits *fits;
    nf_usual_values usual;
} filling;

static void repeat(void *to, const void *value, size_t size, size_t count) {
    memcpy(to, value, size);
    for (size_t done = 1; done < count; done += NF_MIN(done, NF_BATCH))
        memcpy((char *)to + done * size, to, NF_MIN(NF_MIN(done, NF_BATCH), count - done) * size);
}

static nf_code fill_usual(nf_run *worker, void *context, size_t chunk) {
    (void)worker;
    const filling *job = context;
    const nf_local_fits fits = *job->fits;
    const nf_usual_values usual = job->usual;
    nf_range range = nf_chunk(fits.stride, FILL_CHUNK, chunk);
    if (fits.status)
        memset(fits.status + range.begin, 0, (range.end - range.begin) * sizeof *fits.status);
    if (fits.count && usual.count)
        repeat(fits.count + range.begin, &usual.count, sizeof usual.count, range.end - range.begin);
    if (fits.bandwidth && usual.bandwidth > 0)
        repeat(fits.bandwidth + range.begin, &usual.bandwidth, sizeof usual.bandwidth,
               range.end - range.begin);
    return NF_OK;
}

nf_code nf_write_usual_values(nf_run *run, const nf_plan *plan, const nf_local_fits *fits,
                              nf_usual_values *usual) {
    *usual = find_usual(plan, fits);
    if (!usual->filled)
        return NF_OK;
    return nf_parallel(run, nf_chunk_count(fits->stride, FILL_CHUNK), (double)fits->stride,
                       fill_usual, &(filling){fits, *usual});
}

/* Stores wait in line for their cache lines, unless those were asked for ahead. */
static inline void scatter(void *to, const void *from, size_t size, const uint32_t *slot,
                           const nf_batch *batch) {
    enum { AHEAD = 24 };
    size_t count = batch->count;
    if (to && !slot)
        memcpy((char *)to + batch->first * size, from, count * size);
    if (!to || !slot)
        return;
    slot += batch->first;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch((char *)to + slot[i + AHEAD < count ? i + AHEAD : i] * size, 1);
        memcpy((char *)to + slot[i] * size, (const char *)from + i * size, size);
    }
}

static void scatter_reals(double *to, const double *from, const uint32_t *slot,
                          const nf_batch *batch) {
    scatter(to, from, sizeof *to, slot, batch);
}

/* `usual` is NULL unless the column holds it already. */
static void scatter_integers(int32_t *to, const int32_t *from, const uint32_t *slot,
                             const nf_batch *batch, const int32_t *usual) {
    if (!usual || !nf_all_are(*usual, from, batch->count))
        scatter(to, from, sizeof *to, slot, batch);
}

typedef uint32_t quartet __attribute__((vector_size(4 * sizeof(uint32_t))));

/* Leaves each window's number of rows in `end`, which has room for whole vectors. */
static void count_rows(const nf_plan *plan, nf_batch *batch) {
    const int32_t *begin = batch->begin;
    int32_t *end = batch->end;
    for (size_t i = 0; plan->of_cells && i < batch->count; i++)
        end[i] =
            (int32_t)NF_MIN(plan->rows_before[end[i]] - plan->rows_before[begin[i]], INT32_MAX);
    for (size_t i = 0, count = plan->of_cells ? 0 : batch->count; i < count; i += 4) {
        quartet first, last;
        memcpy(&first, begin + i, sizeof first), memcpy(&last, end + i, sizeof last);
        last -= first;
        memcpy(end + i, &last, sizeof last);
    }
}

void nf_write_batch(const nf_plan *plan, nf_batch *batch, const nf_local_fits *fits,
                    nf_usual_values usual) {
    const uint32_t *slot = fits->slot;
    size_t first = batch->first, count = batch->count;
    for (size_t i = 0; fits->subtract_from && i < count; i++)
        batch->estimate[i] =
            fits->subtract_from[slot ? slot[first + i] : first + i] - batch->estimate[i];
    for (size_t r = 0; r < plan->job.rows.responses; r++)
        scatter_reals(fits->estimate + r * fits->stride, batch->estimate + r * batch->stride, slot,
                      batch);
    for (size_t v = 0; v < NF_MOST_VARIANCES; v++)
        scatter_reals(fits->variance[v], batch->variance[v], slot, batch);
    if (usual.bandwidth == 0)
        scatter_reals(fits->bandwidth, batch->bandwidth, slot, batch);
    scatter_reals(fits->leverage, batch->leverage, slot, batch);
    scatter_integers(fits->first_row, batch->begin, slot, batch, NULL);
    scatter_integers(fits->status, batch->status, slot, batch, usual.filled ? &(int32_t){0} : NULL);
    if (fits->count)
        count_rows(plan, batch);
    scatter_integers(fits->count, batch->end, slot, batch, usual.count ? &usual.count : NULL);
}
