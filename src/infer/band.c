#include "infer/band.h"

#include "base/distributions.h"
#include "base/parallel.h"
#include "errors/distinct.h"

#include <float.h>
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
    const path *self = context;
    const nf_rows *rows = &self->job->rows;
    nf_range steps = nf_chunk(self->job->targets - 1, STEPS_PER_CHUNK, chunk);
    nf_run holders[2] = {*worker, *worker};
    holders[0].blocks = holders[1].blocks = NULL;
    nf_local_weights weights[2];
    double norm[2] = {NAN, NAN}, length = 0;
    nf_code code = NF_OK;
    for (size_t target = steps.begin; target <= steps.end && code == NF_OK; target++) {
        size_t now = target % 2;
        nf_release(&holders[now], NULL);
        code = nf_local_weigh(&holders[now], self->job, target, &weights[now]);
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
    self->length[chunk] = length;
    return code;
}

static nf_code measure_path(nf_run *run, const nf_local_job *job, double *length) {
    static const double NANOSECONDS_PER_ROW = 100;
    nf_block *mark = nf_mark(run);
    size_t chunks = nf_chunk_count(job->targets - 1, STEPS_PER_CHUNK);
    path self = {.job = job};
    NF_NEW(run, self.length, chunks);
    NF_TRY(
        nf_parallel(run, chunks, NANOSECONDS_PER_ROW * (double)job->rows.n, measure_chunk, &self));
    *length = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++)
        *length += self.length[chunk];
    nf_release(run, mark);
    return NF_OK;
}

/* Points a fraction of a window apart, from the least x to the greatest. Gives their number, and
 * only that if `points` is NULL. */
static size_t trace_path(const nf_rows *rows, const double *bandwidths, double *points) {
    static const double STEPS_PER_BANDWIDTH = 5;
    const double *x = rows->x;
    size_t count = 0;
    double origin = x[rows->n / 2], offset = x[0] - origin;
    for (size_t i = 1; i < rows->n; i++) {
        double step = fmax(bandwidths[i], x[i] - x[i - 1]) / STEPS_PER_BANDWIDTH;
        for (; offset < x[i] - origin; count++) {
            if (points)
                points[count] = fmax(x[i - 1], fmin(origin + offset, x[i]));
            offset = fmax(offset + step, nextafter(offset, INFINITY));
        }
    }
    if (points)
        points[count] = x[rows->n - 1];
    return count + 1;
}

nf_code nf_tube_length(nf_run *run, const nf_rows *rows, const nf_smoother *smoother, int deriv,
                       double *length) {
    nf_block *mark = nf_mark(run);
    double *bandwidths, *points;
    NF_NEW(run, bandwidths, rows->n);
    NF_TRY(nf_smoother_bandwidths(run, rows, smoother, rows->x, rows->n, bandwidths));
    NF_NEW(run, points, trace_path(rows, bandwidths, NULL));
    nf_local_job job = {*rows, .degree = smoother->degree, .deriv = deriv, .at = points,
                        .targets = trace_path(rows, bandwidths, points)};
    NF_TRY(nf_smoother_window(run, rows, smoother, points, job.targets, &job.window, NULL));
    NF_TRY(measure_path(run, &job, length));
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_tube_length_on_mesh(nf_run *run, const nf_roughness *model, const nf_smoother *smoother,
                               int deriv, double *length) {
    size_t count = model->mesh.count;
    double *x, *w, heaviest = 0;
    NF_NEW(run, x, count);
    NF_NEW(run, w, count);
    for (size_t i = 0; i < count; i++)
        heaviest = fmax(heaviest, model->weight[i]);
    for (size_t i = 0; i < count; i++)
        x[i] = model->mesh.nodes[i].offset, w[i] = fmax(DBL_MIN, model->weight[i] / heaviest);
    nf_smoother from_origin = *smoother;
    from_origin.bandwidth.origin = 0;
    return nf_tube_length(run, &(nf_rows){.n = count, .x = x, .w = w}, &from_origin, deriv, length);
}

/* Twice the expected Euler characteristic of where the field passes c (Adler and Taylor 2007). The
 * box's volume of each dimension j multiplies a Hermite polynomial of degree j - 1. */
static double escape_probability(const double *lengths, int axes, double c) {
    double volumes[NF_MAX_PREDICTORS + 1] = {1}, sum = 0, hermite = 1, before = 0;
    for (int axis = 0; axis < axes; axis++)
        for (int j = axis + 1; j > 0; j--)
            volumes[j] += volumes[j - 1] * lengths[axis];
    for (int j = 1; j <= axes; j++) {
        sum += volumes[j] * fmax(hermite, 0) / pow(2 * M_PI, (j - 1) / 2.0);
        double next = c * hermite - (j - 1) * before;
        before = hermite, hermite = next;
    }
    return sum / M_PI * exp(-c * c / 2) + 2 * nf_normal_tail(c);
}

double nf_band_tail(const double *lengths, int axes, double level) {
    double low = 0, high = 12;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        *(escape_probability(lengths, axes, middle) > 1 - level ? &low : &high) = middle;
    }
    return nf_normal_tail(high);
}
