#include "smooth/reweigh.h"

#include <math.h>

#include "base/memo.h"
#include "smooth/bisquare.h"

enum { CHUNK = 32768, COLUMNS = 2 + NF_MOST_VARIANCES };

typedef struct reweighing {
    const double *residuals, *prior;
    double scale;
    nf_range rows;
    size_t *start; /* each chunk's count of kept rows, then its place among them */
    const double *from[COLUMNS];
    double *to[COLUMNS], *weights;
    int32_t *rank; /* NULL unless the rows are the whole ruler */
} reweighing;

static nf_range rows_of(const reweighing *job, size_t chunk) {
    nf_range range = nf_chunk(job->rows.end - job->rows.begin, CHUNK, chunk);
    return (nf_range){job->rows.begin + range.begin, job->rows.begin + range.end};
}

/* Whether the bisquare is positive, without its division. */
static bool is_kept(double residual, double scale) {
    return (fabs(residual) < scale) | (residual == 0);
}

static nf_code count_kept(nf_run *worker, void *context, size_t chunk) {
    (void)worker;
    const reweighing *job = context;
    nf_range range = rows_of(job, chunk);
    size_t kept = 0;
    for (size_t row = range.begin; row < range.end; row++)
        kept += is_kept(job->residuals[row], job->scale);
    job->start[chunk] = kept;
    return NF_OK;
}

static nf_code copy_kept(nf_run *worker, void *context, size_t chunk) {
    (void)worker;
    const reweighing job = *(reweighing *)context;
    nf_range range = rows_of(&job, chunk);
    for (size_t row = range.begin, next = job.start[chunk]; row < range.end; row++) {
        if (job.rank)
            job.rank[row] = (int32_t)next;
        if (!is_kept(job.residuals[row], job.scale))
            continue;
        job.weights[next] =
            nf_bisquare(job.residuals[row], job.scale) * (job.prior ? job.prior[row] : 1);
        job.to[0][next] = job.from[0][row];
        job.to[1][next] = job.from[1][row];
        for (size_t column = 2; column < COLUMNS; column++)
            if (job.from[column])
                job.to[column][next] = job.from[column][row];
        next++;
    }
    return NF_OK;
}

nf_code nf_reweigh(nf_run *run, const double *residuals, double scale, nf_range rows,
                   nf_local_job *job) {
    reweighing work = {
        residuals, job->rows.w, scale, rows,
        .from = {job->rows.x, job->rows.y, job->row_variance[0], job->row_variance[1]}};
    size_t count = rows.end - rows.begin, chunks = nf_chunk_count(count, CHUNK), kept = 0;
    NF_NEW(run, work.start, chunks);
    NF_TRY(nf_parallel(run, chunks, 0.5 * (double)count, count_kept, &work));
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        kept += work.start[chunk];
        work.start[chunk] = kept - work.start[chunk];
    }
    NF_NEW(run, work.weights, kept);
    for (size_t column = 0; column < COLUMNS; column++)
        if (work.from[column])
            NF_NEW(run, work.to[column], kept);
    if (!job->window.ruler && count == job->rows.n) {
        NF_NEW(run, work.rank, count + 1);
        work.rank[count] = (int32_t)kept;
    }
    NF_TRY(nf_parallel(run, chunks, 3.0 * (double)count, copy_kept, &work));

    if (!job->window.ruler) {
        job->window.ruler = job->rows.x;
        job->window.ruler_count = job->rows.n;
    }
    job->rows = (nf_rows){.n = kept,
                          .x = work.to[0],
                          .w = work.weights,
                          .y = work.to[1],
                          .responses = 1,
                          .rank = work.rank};
    job->row_variance[0] = work.to[2];
    job->row_variance[1] = work.to[3];
    return NF_OK;
}

typedef struct request {
    const double *residuals;
    double scale;
    const nf_local_job *job;
} request;

static nf_code derive_rows(nf_run *run, const void *context, void *job) {
    const request *asked = context;
    *(nf_local_job *)job = *asked->job;
    return nf_reweigh(run, asked->residuals, asked->scale, (nf_range){0, asked->job->rows.n}, job);
}

nf_code nf_reweigh_all(nf_run *run, const double *residuals, double scale, nf_local_job *job) {
    nf_derivation how = {derive_rows,
                         &(request){residuals, scale, job},
                         {residuals, job->rows.y, job->row_variance[0], job->row_variance[1]},
                         {scale}};
    nf_local_job kept; /* whose targets may be those of an earlier prediction */
    NF_TRY(nf_derive(run, &how, &kept, sizeof kept));
    job->window.ruler = kept.window.ruler, job->window.ruler_count = kept.window.ruler_count;
    job->rows = kept.rows;
    job->row_variance[0] = kept.row_variance[0], job->row_variance[1] = kept.row_variance[1];
    return NF_OK;
}
