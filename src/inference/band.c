#include "inference/band.h"

#include "base/distributions.h"
#include "base/parallel.h"
#include "variance/sites.h"

#include <math.h>

enum { STEPS_PER_CHUNK = 32 };

typedef struct path {
    const nf_local_job *job;
    double *length; /* of each chunk */
} path;

/* Σ ℓ ℓ' / w: the covariance of two estimates. */
static double covariance(const nf_rows *rows, const nf_local_weights *a,
                         const nf_local_weights *b) {
    double sum = 0;
    for (size_t row = NF_MAX(a->begin, b->begin); row < NF_MIN(a->end, b->end); row++) {
        double product = a->values[row - a->begin] * b->values[row - b->begin];
        sum += rows->w ? product / rows->w[row] : product;
    }
    return sum;
}

static nf_code measure_chunk(nf_run *worker, void *context, size_t chunk) {
    const path *all = context;
    const nf_rows *rows = &all->job->rows;
    nf_range steps = nf_chunk(all->job->targets - 1, STEPS_PER_CHUNK, chunk);
    nf_run holders[2] = {*worker, *worker};
    holders[0].blocks = holders[1].blocks = NULL;
    nf_local_weights weights[2];
    double norm[2] = {NAN, NAN}, length = 0;
    nf_code code = NF_OK;
    for (size_t target = steps.begin; target <= steps.end && code == NF_OK; target++) {
        size_t now = target % 2;
        nf_release(&holders[now], NULL);
        code = nf_local_weigh(&holders[now], all->job, target, &weights[now]);
        if (code != NF_OK) {
            worker->error = holders[now].error;
            break;
        }
        norm[now] = sqrt(covariance(rows, &weights[now], &weights[now]));
        if (norm[0] > 0 && norm[1] > 0)
            length +=
                acos(fmax(-1, fmin(1, covariance(rows, weights, weights + 1) / norm[0] / norm[1])));
    }
    nf_release(&holders[0], NULL);
    nf_release(&holders[1], NULL);
    all->length[chunk] = length;
    return code;
}

nf_code nf_tube_length(nf_run *run, const nf_local_job *job, double *length) {
    static const double NANOSECONDS_PER_ROW = 100;
    nf_block *mark = nf_mark(run);
    size_t chunks = nf_chunk_count(job->targets - 1, STEPS_PER_CHUNK);
    path all = {.job = job};
    NF_NEW(run, all.length, chunks);
    NF_TRY(
        nf_parallel(run, chunks, NANOSECONDS_PER_ROW * (double)job->rows.n, measure_chunk, &all));
    *length = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++)
        *length += all.length[chunk];
    nf_release(run, mark);
    return NF_OK;
}

/* Solves (length / π) exp(-c² / 2) + 2 P(Z > c) = 1 - level by bisection. */
double nf_band_tail(double length, double level) {
    double low = 0, high = 12;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        double escape = length / M_PI * exp(-middle * middle / 2) + 2 * nf_normal_tail(middle);
        *(escape > 1 - level ? &low : &high) = middle;
    }
    return nf_normal_tail(high);
}
