/* Takes the windows, and the degree that each supports, from the least-squares engine. */
#include "quantile/solver.h"

#include "local/plan.h"
#include "local/survey.h"

nf_code nf_quantile_windows(nf_run *run, const nf_local_job *job, const nf_local_fits *fits,
                            nf_quantile_window **windows) {
    NF_NEW(run, *windows, job->targets);
    if (!job->targets)
        return NF_OK;
    const nf_block *mark = nf_mark(run);
    uint8_t *terms;
    nf_plan plan;
    nf_batch batch;
    NF_NEW(run, terms, job->targets);
    NF_TRY(nf_survey_windows(run, *job, fits, terms));
    NF_TRY(nf_plan_prepare(run, job, &(nf_local_fits){0}, &plan));
    NF_TRY(nf_batch_new(run, &plan, NF_MIN(job->targets, NF_BATCH), &batch));
    uint32_t middle = 0;
    for (size_t chunk = 0; chunk < nf_chunk_count(job->targets, NF_BATCH); chunk++) {
        nf_find_windows(&plan, nf_chunk(job->targets, NF_BATCH, chunk), &batch);
        for (size_t i = 0; i < batch.count; i++) {
            while (middle < job->rows.n && job->rows.x[middle] <= batch.at[i])
                middle++;
            bool flat = batch.flat[i] || batch.bandwidth[i] == 0;
            (*windows)[batch.first + i] =
                (nf_quantile_window){.at = batch.at[i],
                                     .bandwidth = batch.bandwidth[i],
                                     .begin = (uint32_t)batch.begin[i],
                                     .end = (uint32_t)NF_MAX(batch.begin[i], batch.end[i]),
                                     .middle = middle,
                                     .kernel = flat ? NF_UNIFORM : job->window.kernel,
                                     .degree = terms[batch.first + i] - 1};
        }
    }
    nf_release(run, mark);
    return NF_OK;
}
