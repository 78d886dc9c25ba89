/* tr A² = 2 tr A - n + ‖B‖², where B = I - A.
 *
 * Only ‖B‖² needs the smoother's matrix, and it is about as large as tr L. Their ratio hardly
 * changes when the rows are thinned, so many rows take it from a few. */
#include "base/parallel.h"
#include "loess/statistics.h"
#include "surface/fitter.h"

#include <math.h>
#include <string.h>

enum { ROWS_PER_CHUNK = 8, NEIGHBORS_PER_TERM = 8 };

/* The rows of I - L. */
typedef struct residual_maker {
    nf_surface_job job;
    size_t n, stride;
    double *matrix, *ones;
    nf_range *support; /* of each row */
    double *overlap;   /* for each chunk: its share of tr A² */
} residual_maker;

static nf_code thin_rows(nf_run *run, const nf_loess_model *model, residual_maker *self) {
    uint32_t *rows;
    NF_NEW(run, rows, self->n);
    for (size_t i = 0; i < self->n; i++)
        rows[i] = (uint32_t)nf_loess_source(model, (2 * i + 1) * model->n / (2 * self->n));
    nf_surface_job *job = &self->job;
    *job = model->surface;
    size_t neighbors = job->window.neighbors;
    size_t enough =
        NEIGHBORS_PER_TERM * (size_t)NF_TERM_COUNT((int)model->data->predictors, job->degree);
    job->window.neighbors = NF_MAX((size_t)((double)neighbors * (double)self->n / (double)model->n),
                                   NF_MIN(neighbors, enough));
    return nf_cloud_prepare(run, model->data, (nf_kept){rows, self->n}, job->window.unit,
                            &job->rows);
}

static nf_code weigh_rows(nf_run *worker, void *context, size_t chunk) {
    const residual_maker *self = context;
    nf_range range = nf_chunk(self->n, ROWS_PER_CHUNK, chunk);
    nf_fitter *fitter;
    NF_TRY(nf_fitter_of(worker, &self->job, false, &fitter));
    for (size_t i = range.begin; i < range.end; i++) {
        double at[NF_AXES], *row = self->matrix + i * self->stride;
        nf_point_fit fit;
        nf_kd_point(&self->job.rows.tree, i, at);
        nf_find_window(fitter, at, &fit);
        NF_TRY(nf_fit_orthogonal(fitter, false, &fit));
        const nf_gathered *window = &fitter->rows;
        memset(row, 0, self->stride * sizeof *row);
        for (size_t k = 0; k < window->count; k++)
            row[(int64_t)window->row[k]] = -fitter->weights[k];
        row[i] += 1;
        self->support[i] = (nf_range){(size_t)window->row[0] / NF_OVERREAD * NF_OVERREAD,
                                      (size_t)window->row[window->count - 1] + 1};
    }
    return NF_OK;
}

static nf_code multiply_rows(nf_run *worker, void *context, size_t chunk) {
    const residual_maker *self = context;
    const nf_surface_loops *loops = nf_choose_surface_loops(worker);
    nf_range range = nf_chunk(self->n, ROWS_PER_CHUNK, chunk);
    double sum = 0;
    for (size_t j = range.begin; j < self->n; j++) {
        for (size_t i = range.begin; i < range.end && i <= j; i++) {
            size_t begin = NF_MAX(self->support[i].begin, self->support[j].begin);
            size_t end = NF_MIN(self->support[i].end, self->support[j].end);
            double product = begin >= end
                                 ? 0
                                 : loops->dot(self->ones, self->matrix + i * self->stride + begin,
                                              self->matrix + j * self->stride + begin, end - begin);
            sum += (i == j ? 1 : 2) * product * product;
        }
    }
    self->overlap[chunk] = sum;
    return NF_OK;
}

nf_code nf_loess_two_delta(nf_run *run, const nf_loess_model *model, size_t most_rows,
                           nf_loess_statistics *statistics) {
    nf_block *mark = nf_mark(run);
    size_t n = NF_MIN(model->n, most_rows), chunks = nf_chunk_count(n, ROWS_PER_CHUNK);
    residual_maker self = {.n = n, .stride = nf_chunk_count(n, NF_OVERREAD) * NF_OVERREAD};
    NF_TRY(thin_rows(run, model, &self));
    NF_NEW(run, self.matrix, n * self.stride);
    NF_NEW(run, self.ones, self.stride);
    NF_NEW(run, self.support, n);
    NF_NEW(run, self.overlap, chunks);
    for (size_t i = 0; i < self.stride; i++)
        self.ones[i] = 1;
    double entries = (double)n * (double)self.job.window.neighbors;
    NF_TRY(nf_parallel(run, chunks, 10 * entries, weigh_rows, &self));
    NF_TRY(nf_parallel(run, chunks, 0.05 * entries * (double)n, multiply_rows, &self));

    double trace = 0, squares = (double)n;
    for (size_t chunk = 0; chunk < chunks; chunk++)
        squares += self.overlap[chunk];
    for (size_t i = 0; i < n; i++) {
        const double *row = self.matrix + i * self.stride;
        trace += 1 - row[i];
        squares -= 2 * nf_choose_surface_loops(run)->dot(self.ones, row, row, n);
    }
    nf_release(run, mark);
    double rows = (double)model->n, one_delta = statistics->one_delta;
    /* No estimate may give more degrees of freedom than there are rows. */
    statistics->two_delta = fmax(2 * one_delta - rows + squares * statistics->trace / trace,
                                 one_delta * one_delta / rows);
    return NF_OK;
}
