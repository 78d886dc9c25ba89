#include "local/survey.h"

/* Keeps the targets whose status is `reduced`, and records the others' terms. `open` lists the
 * job's targets among the first job's. */
static void keep_reduced(nf_local_job *job, const nf_local_fits *fits, uint32_t *open, double *at,
                         double *bandwidths, uint8_t *terms) {
    size_t kept = 0;
    for (size_t i = 0; i < job->targets; i++) {
        int32_t status = fits->status[fits->slot ? fits->slot[i] : i];
        terms[open[i]] = status & (NF_EMPTY | NF_REDUCED) ? 0 : (uint8_t)(job->degree + 1);
        if (!(status & NF_REDUCED))
            continue;
        at[kept] = job->at[i];
        if (job->window.bandwidths)
            bandwidths[kept] = job->window.bandwidths[i];
        open[kept++] = open[i];
    }
    job->targets = kept;
    job->at = at;
    job->window.bandwidths = job->window.bandwidths ? bandwidths : NULL;
}

nf_code nf_survey_windows(nf_run *run, nf_local_job job, const nf_local_fits *fits,
                          uint8_t *terms) {
    nf_block *mark = nf_mark(run);
    uint32_t *open;
    double *at;
    NF_NEW(run, open, 2 * job.targets);
    NF_NEW(run, at, 2 * job.targets);
    double *bandwidths = at + job.targets;
    nf_local_fits later = {.status = (int32_t *)open + job.targets};
    nf_local_fits survey = {.slot = fits->slot,
                            .bandwidth = fits->bandwidth,
                            .count = fits->count,
                            .status = fits->status};
    NF_TRY(nf_ensure_status(run, job.targets, &survey));
    for (size_t i = 0; i < job.targets; i++)
        open[i] = (uint32_t)i;
    job.rows.responses = 0;
    for (; job.targets && job.degree >= job.deriv; job.degree--, survey = later) {
        NF_TRY(nf_local_fit(run, &job, &survey));
        keep_reduced(&job, &survey, open, at, bandwidths, terms);
    }
    nf_release(run, mark);
    return NF_OK;
}
