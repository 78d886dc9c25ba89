/* Drives the engine: plans a job, and shares its targets out in batches. */
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "base/parallel.h"
#include "local/direct.h"
#include "local/estimate.h"

enum {
    LEAF_ROWS = 128,
    LEAST_FOR_TREE = 1024, /* rows in the largest window */
    SMALL_BATCH = 128      /* lets threads share a grid */
};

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

static bool has_large_windows(const nf_plan *plan) {
    const nf_local_job *job = &plan->job;
    if (job->rows.n <= LEAST_FOR_TREE)
        return false;
    if (job->window.neighbors)
        return true; /* ties can make any of them large */
    double widest = job->window.bandwidth;
    for (size_t i = 0; job->window.bandwidths && i < job->targets; i++)
        widest = NF_MAX(widest, job->window.bandwidths[i]);
    const double *x = job->rows.x;
    for (size_t i = 0; i + LEAST_FOR_TREE < job->rows.n; i += LEAF_ROWS)
        if (x[i + LEAST_FOR_TREE] - x[i] <= 2 * plan->shape.reach * widest)
            return true;
    return false;
}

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
        batch->end[i] -= batch->begin[i];
    scatter_integers(fits->count, batch->end, slot, first, count);
}

static bool wants_only_windows(const nf_local_fits *fits) {
    return !(fits->estimate || fits->status || fits->leverage || fits->variance[0] ||
             fits->variance[1] || fits->fourth_power || fits->flagged);
}

static nf_code solve_batch(nf_run *worker, fit_job *job, worker_space *space) {
    const nf_plan *plan = job->plan;
    nf_batch *batch = &space->batch;
    if (plan->wants_fourth_power)
        memset(batch->pending, 1, batch->count * sizeof *batch->pending);
    else
        NF_TRY(plan->routines->fit_by_moments(worker, plan, batch, &space->direct.points,
                                              &space->tiles));
    NF_TRY(nf_fit_directly(worker, plan, batch, &space->direct));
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
    if (!wants_only_windows(job->fits))
        NF_TRY(solve_batch(worker, job, space));
    write_batch(plan, batch, job->fits);
    return NF_OK;
}

static nf_code fit_responses(nf_run *run, const nf_local_job *job, const nf_local_fits *fits) {
    nf_block *mark = nf_mark(run);
    nf_plan plan;
    NF_TRY(nf_plan_prepare(run, job, fits, &plan));
    NF_TRY(nf_tree_prepare(run, &plan, 0));
    if (!wants_only_windows(fits) && has_large_windows(&plan)) {
        NF_TRY(nf_tree_allocate(run, &plan, LEAF_ROWS));
        NF_TRY(nf_tree_build(run, &plan));
    }
    size_t size = job->targets >= 2 * (size_t)NF_BATCH ? NF_BATCH : SMALL_BATCH;
    fit_job shared = {&plan, fits, size, 0};
    /* A target costs some 8 ns a channel, and up to a microsecond if it stands alone. */
    double rows_apart = (double)job->rows.n / (double)job->targets;
    double each = plan.wants_fourth_power ? 500 : 8 + fmin(3 * rows_apart, 500);
    NF_TRY(nf_parallel(run, nf_chunk_count(job->targets, size),
                       each * (double)(job->targets * plan.channel_count), fit_batch, &shared));
    if (fits->flagged)
        *fits->flagged = shared.flagged;
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_local_fit(nf_run *run, const nf_local_job *job, const nf_local_fits *fits) {
    if (!job->targets)
        return NF_OK;
    nf_local_job turn = *job;
    turn.rows.responses = NF_MIN(job->rows.responses, NF_MOST_RESPONSES);
    NF_TRY(fit_responses(run, &turn, fits));
    for (size_t done = NF_MOST_RESPONSES; fits->estimate && done < job->rows.responses;
         done += NF_MOST_RESPONSES) {
        turn.rows.y = job->rows.y + done * job->rows.n;
        turn.rows.responses = NF_MIN(job->rows.responses - done, NF_MOST_RESPONSES);
        nf_local_fits estimates = {.slot = fits->slot,
                                   .stride = fits->stride,
                                   .estimate = fits->estimate + done * fits->stride};
        NF_TRY(fit_responses(run, &turn, &estimates));
    }
    return NF_OK;
}

nf_code nf_local_weigh(nf_run *run, const nf_local_job *job, size_t target,
                       nf_local_weights *weights) {
    nf_plan plan;
    nf_batch batch;
    NF_TRY(nf_plan_prepare(run, job, &(nf_local_fits){0}, &plan));
    NF_TRY(nf_batch_new(run, &plan, 1, &batch));
    batch.first = target;
    batch.count = 1;
    plan.routines->find_windows(&plan, &batch);
    batch.pending[0] = true;
    /* Without a tree, the points of a single target are its rows in their order. */
    nf_direct_space space = {0};
    size_t begin = (size_t)batch.begin[0], count = (size_t)batch.end[0] - begin;
    NF_TRY(nf_points_reserve(run, &plan, &space.points, count));
    NF_TRY(nf_fit_directly(run, &plan, &batch, &space));
    double *values = nf_unit_weights(&plan, &space.points);
    double unit = nf_derivative_unit(job->deriv, batch.bandwidth[0]);
    bool blank = isnan(batch.leverage[0]);
    for (size_t i = 0; i < count; i++)
        values[i] = blank ? NAN : values[i] * space.points.values[i] * unit;
    *weights =
        (nf_local_weights){begin, begin + count, values, batch.bandwidth[0], batch.status[0]};
    return NF_OK;
}
