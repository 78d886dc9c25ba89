/* Shares a plan's targets out in batches, and writes their results. */
#include "local/driver.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "local/direct.h"

enum { SMALL_BATCH = 128 }; /* lets threads share a grid */

typedef struct fit_job {
    const nf_plan *plan;
    const nf_local_fits *fits;
    size_t batch_size;
    atomic_size_t flagged;
} fit_job;

typedef struct worker_space {
    nf_batch batch;
    nf_direct_space direct;
    nf_tile_space *tiles;
} worker_space;

#define SCATTER(to, from, slot, first, count)                                                      \
    do {                                                                                           \
        if ((to) && (slot))                                                                        \
            for (size_t i = 0; i < (count); i++)                                                   \
                (to)[(slot)[(first) + i]] = (from)[i];                                             \
        else if (to)                                                                               \
            memcpy((to) + (first), from, (count) * sizeof *(to));                                  \
    } while (0)

static void scatter_reals(double *to, const double *from, const uint32_t *slot, size_t first,
                          size_t count) {
    SCATTER(to, from, slot, first, count);
}

static void scatter_integers(int32_t *to, const int32_t *from, const uint32_t *slot, size_t first,
                             size_t count) {
    SCATTER(to, from, slot, first, count);
}

static int32_t rows_between(const nf_plan *plan, int32_t begin, int32_t end) {
    if (!plan->of_cells)
        return end - begin;
    return (int32_t)NF_MIN(plan->rows_before[end] - plan->rows_before[begin], INT32_MAX);
}

static void write_batch(const nf_plan *plan, nf_batch *batch, const nf_local_fits *fits) {
    const uint32_t *slot = fits->slot;
    size_t first = batch->first, count = batch->count;
    for (size_t i = 0; fits->subtract_from && i < count; i++)
        batch->estimate[i] =
            fits->subtract_from[slot ? slot[first + i] : first + i] - batch->estimate[i];
    for (size_t r = 0; r < plan->job.rows.responses; r++)
        scatter_reals(fits->estimate + r * fits->stride, batch->estimate + r * batch->stride, slot,
                      first, count);
    for (size_t v = 0; v < NF_MOST_VARIANCES; v++)
        scatter_reals(fits->variance[v], batch->variance[v], slot, first, count);
    scatter_reals(fits->bandwidth, batch->bandwidth, slot, first, count);
    scatter_reals(fits->leverage, batch->leverage, slot, first, count);
    scatter_reals(fits->fourth_power, batch->fourth_power, slot, first, count);
    scatter_integers(fits->first_row, batch->begin, slot, first, count);
    scatter_integers(fits->status, batch->status, slot, first, count);
    for (size_t i = 0; fits->count && i < count; i++)
        batch->end[i] = rows_between(plan, batch->begin[i], batch->end[i]);
    scatter_integers(fits->count, batch->end, slot, first, count);
}

bool nf_wants_only_windows(const nf_local_fits *fits) {
    return !(fits->estimate || fits->status || fits->leverage || fits->variance[0] ||
             fits->variance[1] || fits->fourth_power || fits->flagged);
}

static bool is_direct(const nf_plan *plan) {
    return plan->wants_fourth_power || plan->of_cells;
}

static nf_code solve_batch(nf_run *worker, fit_job *job, worker_space *space) {
    const nf_plan *plan = job->plan;
    nf_batch *batch = &space->batch;
    if (is_direct(plan))
        memset(batch->pending, 1, batch->count * sizeof *batch->pending);
    else
        NF_TRY(plan->routines->fit_by_moments(worker, plan, batch, &space->direct.points,
                                              &space->tiles));
    NF_TRY(nf_fit_directly(worker, plan, batch, &space->direct));
    for (size_t i = 0; plan->of_cells && i < batch->count; i++)
        batch->status[i] |= batch->pending[i] ? NF_UNCONVERGED : 0;
    size_t flagged = 0;
    for (size_t i = 0; job->fits->flagged && i < batch->count; i++)
        flagged += batch->status[i] != 0;
    if (flagged)
        atomic_fetch_add(&job->flagged, flagged);
    return NF_OK;
}

static nf_code fit_batch(nf_run *worker, void *context, size_t chunk) {
    fit_job *job = context;
    const nf_plan *plan = job->plan;
    worker_space *space = worker->scratch;
    if (!space) {
        NF_NEW(worker, space, 1);
        *space = (worker_space){0};
        NF_TRY(nf_batch_new(worker, plan, job->batch_size, &space->batch));
        worker->scratch = space;
    }
    nf_batch *batch = &space->batch;
    nf_range targets = nf_chunk(plan->job.targets, job->batch_size, chunk);
    batch->first = targets.begin;
    batch->count = targets.end - targets.begin;
    plan->routines->find_windows(plan, batch);
    if (!nf_wants_only_windows(job->fits))
        NF_TRY(solve_batch(worker, job, space));
    write_batch(plan, batch, job->fits);
    return NF_OK;
}

nf_code nf_fit_plan(nf_run *run, const nf_plan *plan, const nf_local_fits *fits) {
    const nf_local_job *job = &plan->job;
    size_t size = job->targets >= 2 * (size_t)NF_BATCH ? NF_BATCH : SMALL_BATCH;
    fit_job shared = {plan, fits, size, 0};
    /* A target costs some 8 ns a channel, and up to a microsecond if it stands alone. */
    double rows_apart = (double)job->rows.n / (double)job->targets;
    double each = is_direct(plan) ? 500 : 8 + fmin(3 * rows_apart, 500);
    NF_TRY(nf_parallel(run, nf_chunk_count(job->targets, size),
                       each * (double)(job->targets * plan->channel_count), fit_batch, &shared));
    if (fits->flagged)
        *fits->flagged = shared.flagged;
    return NF_OK;
}
