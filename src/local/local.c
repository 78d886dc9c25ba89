/* The engine's entry points for sorted rows. */
#include <math.h>

#include "local/boxes.h"
#include "local/direct.h"
#include "local/driver.h"
#include "local/estimate.h"

static nf_code fit_responses(nf_run *run, const nf_local_job *job, const nf_local_fits *fits) {
    nf_block *mark = nf_mark(run);
    nf_plan plan;
    NF_TRY(nf_plan_prepare(run, job, fits, &plan));
    NF_TRY(nf_tree_prepare(run, &plan, 0));
    if (!nf_wants_only_windows(fits) && nf_boxes_suit(&plan))
        NF_TRY(nf_boxes_build(run, &plan));
    NF_TRY(nf_fit_plan(run, &plan, fits));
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

nf_code nf_ensure_status(nf_run *run, size_t targets, nf_local_fits *fits) {
    if (fits->status)
        return NF_OK;
    size_t slots = targets;
    for (size_t i = 0; fits->slot && i < targets; i++)
        slots = NF_MAX(slots, (size_t)fits->slot[i] + 1);
    NF_NEW(run, fits->status, slots);
    return NF_OK;
}

nf_code nf_local_weigh(nf_run *run, const nf_local_job *job, size_t target,
                       nf_local_weights *weights) {
    nf_plan plan;
    nf_batch batch;
    NF_TRY(nf_plan_prepare(run, job, &(nf_local_fits){0}, &plan));
    NF_TRY(nf_batch_new(run, &plan, 1, &batch));
    nf_find_windows(&plan, (nf_range){target, target + 1}, &batch);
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
