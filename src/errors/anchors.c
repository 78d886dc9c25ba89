#include "errors/anchors.h"

#include <math.h>

#include "base/parallel.h"

enum { ANCHORS_PER_BANDWIDTH = 6, ANCHORS_PER_CHUNK = 8 };

/* Every target is an anchor while their windows hold no more rows than this in all. */
static const double AFFORDABLE_ROWS = 2e7;

typedef struct anchors {
    const nf_local_job *job;
    const nf_window_measure *how;
    size_t count;
    uint32_t *target;
    double (*found)[NF_MEASURES];
} anchors;

static nf_code measure_chunk(nf_run *worker, void *job, size_t chunk) {
    const anchors *self = job;
    if (self->how->prepare && !worker->scratch)
        NF_TRY(self->how->prepare(worker, self->how->context));
    nf_range range = nf_chunk(self->count, ANCHORS_PER_CHUNK, chunk);
    for (size_t anchor = range.begin; anchor < range.end; anchor++) {
        nf_block *mark = nf_mark(worker);
        nf_local_weights weights;
        NF_TRY(nf_local_weigh(worker, self->job, self->target[anchor], &weights));
        NF_TRY(self->how->measure(worker, self->how->context, self->target[anchor], &weights,
                                  self->found[anchor]));
        nf_release(worker, mark);
    }
    return NF_OK;
}

/* Gives the rows in the anchors' windows. */
static double place_anchors(const nf_local_job *job, const nf_local_fits *fits, anchors *self) {
    double every_window = 0, work = 0;
    for (size_t i = 0; i < job->targets; i++)
        every_window += fits->count[i];
    int per_bandwidth = NF_MAX(self->how->per_bandwidth, ANCHORS_PER_BANDWIDTH);
    size_t last = job->targets;
    while (last > 0 && isnan(fits->variance[0][last - 1]))
        last--;
    for (size_t i = 0; i < last; i++) {
        if (isnan(fits->variance[0][i]))
            continue;
        if (every_window > AFFORDABLE_ROWS && self->count > 0 && i + 1 < last) {
            double moved = job->at[i] - job->at[self->target[self->count - 1]];
            if (moved * per_bandwidth <= fits->bandwidth[i])
                continue;
        }
        self->target[self->count++] = (uint32_t)i;
        work += fits->count[i];
    }
    return work;
}

static void interpolate(const anchors *self, const double *variance,
                        double *measures[NF_MEASURES]) {
    const double *at = self->job->at;
    for (size_t i = 0, before = 0; i < self->job->targets; i++) {
        for (size_t k = 0; k < NF_MEASURES; k++)
            measures[k][i] = NAN;
        if (isnan(variance[i]))
            continue;
        if (before + 1 < self->count && self->target[before + 1] == i)
            before++;
        double moved = at[i] - at[self->target[before]];
        size_t after = before + (moved > 0);
        double share = moved > 0 ? moved / (at[self->target[after]] - at[self->target[before]]) : 0;
        const double *a = self->found[before], *b = self->found[after];
        for (size_t k = 0; k < NF_MEASURES; k++)
            measures[k][i] = a[k] + share * (b[k] - a[k]);
    }
}

nf_code nf_measure_windows(nf_run *run, const nf_local_job *job, const nf_window_measure *how,
                           double *variances[NF_MOST_VARIANCES], double *measures[NF_MEASURES]) {
    static const double NANOSECONDS_PER_ROW = 15;
    for (size_t k = 0; k < NF_MEASURES; k++)
        NF_NEW(run, measures[k], job->targets);
    nf_block *mark = nf_mark(run);
    nf_local_job bare = *job;
    bare.rows.responses = 0;
    nf_local_fits fits = {.variance = {variances[0], variances[1]}};
    NF_NEW(run, fits.count, job->targets);
    NF_NEW(run, fits.bandwidth, job->targets);
    NF_TRY(nf_local_fit(run, &bare, &fits));

    anchors self = {.job = job, .how = how};
    NF_NEW(run, self.target, job->targets);
    double work = place_anchors(job, &fits, &self);
    NF_NEW(run, self.found, self.count);
    NF_TRY(nf_parallel(run, nf_chunk_count(self.count, ANCHORS_PER_CHUNK),
                       work * NANOSECONDS_PER_ROW, measure_chunk, &self));
    interpolate(&self, variances[0], measures);
    nf_release(run, mark);
    return NF_OK;
}
