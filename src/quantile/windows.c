/* Takes the windows, and the degree that each supports, from the least-squares engine. */
#include "quantile/solver.h"

#include "local/plan.h"
#include "smooth/targets.h"

static nf_code find_rows(nf_run *run, const nf_local_job *job, nf_quantile_window *windows) {
    nf_plan plan;
    nf_batch batch;
    NF_TRY(nf_plan_prepare(run, job, &(nf_local_fits){0}, &plan));
    NF_TRY(nf_batch_new(run, &plan, NF_MIN(job->targets, NF_BATCH), &batch));
    uint32_t middle = 0;
    for (batch.first = 0; batch.first < job->targets; batch.first += batch.count) {
        batch.count = NF_MIN(job->targets - batch.first, NF_BATCH);
        plan.routines->find_windows(&plan, &batch);
        for (size_t i = 0; i < batch.count; i++) {
            while (middle < job->rows.n && job->rows.x[middle] <= batch.at[i])
                middle++;
            bool flat = batch.flat[i] || batch.bandwidth[i] == 0;
            windows[batch.first + i] =
                (nf_quantile_window){.at = batch.at[i],
                                     .bandwidth = batch.bandwidth[i],
                                     .begin = (uint32_t)batch.begin[i],
                                     .end = (uint32_t)NF_MAX(batch.begin[i], batch.end[i]),
                                     .middle = middle,
                                     .kernel = flat ? NF_UNIFORM : job->window.kernel,
                                     .degree = -1};
        }
    }
    return NF_OK;
}

/* Tries lower and lower degrees on the targets that are `reduced`. It overwrites `status`. */
static nf_code find_degrees(nf_run *run, nf_local_job job, int32_t *status,
                            nf_quantile_window *windows) {
    uint32_t *open;
    double *at, *bandwidths;
    NF_NEW(run, open, job.targets);
    NF_NEW(run, at, job.targets);
    NF_NEW(run, bandwidths, job.targets);
    for (bool first = true;; first = false) {
        size_t reduced = 0;
        for (size_t i = 0; i < job.targets; i++) {
            uint32_t target = first ? (uint32_t)i : open[i];
            if (status[i] & NF_REDUCED) {
                at[reduced] = windows[target].at;
                bandwidths[reduced] = windows[target].bandwidth;
                open[reduced++] = target;
            } else if (!(status[i] & NF_EMPTY)) {
                windows[target].degree = job.degree;
            }
        }
        if (!reduced || job.degree-- == job.deriv)
            return NF_OK;
        job.targets = reduced;
        job.at = at;
        job.window.bandwidths = job.window.bandwidths ? bandwidths : NULL;
        NF_TRY(nf_local_fit(run, &job, &(nf_local_fits){.status = status}));
    }
}

nf_code nf_quantile_windows(nf_run *run, const nf_local_job *job, const nf_local_fits *fits,
                            nf_quantile_window **windows) {
    NF_NEW(run, *windows, job->targets);
    if (!job->targets)
        return NF_OK;
    const nf_block *mark = nf_mark(run);
    nf_local_job design = *job;
    design.rows.responses = 0;
    int32_t *status;
    NF_NEW(run, status, job->targets);
    NF_TRY(find_rows(run, &design, *windows));
    NF_TRY(nf_local_fit(run, &design, &(nf_local_fits){.status = status}));
    for (size_t i = 0; i < job->targets; i++) {
        const nf_quantile_window *window = &(*windows)[i];
        size_t slot = nf_fit_slot(fits, i);
        if (fits->status)
            fits->status[slot] = status[i];
        if (fits->bandwidth)
            fits->bandwidth[slot] = window->bandwidth;
        if (fits->count)
            fits->count[slot] = (int32_t)(window->end - window->begin);
    }
    NF_TRY(find_degrees(run, design, status, *windows));
    nf_release(run, mark);
    return NF_OK;
}
