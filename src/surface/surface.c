#include "surface/surface.h"

#include "base/parallel.h"
#include "kernel/kernel.h"
#include "surface/fitter.h"
#include "surface/interpolate.h"

#include <math.h>

enum { PROBES = 16, FEWEST_PER_CHUNK = 8, MOST_PER_CHUNK = 256 };

/* A chunk is to be long beside its first search, which has no hint, and short beside a report. */
static const double NANOSECONDS_PER_CHUNK = 1e5;

typedef struct exact_job {
    const nf_surface_job *job;
    const nf_surface_targets *targets;
    const nf_surface_fits *fits;
    size_t chunk_size;
} exact_job;

static nf_code fit_chunk(nf_run *worker, void *context, size_t chunk) {
    const exact_job *self = context;
    nf_range range = nf_chunk(self->targets->tree.n, self->chunk_size, chunk);
    nf_fitter *fitter;
    NF_TRY(nf_fitter_of(worker, self->job, nf_wants_spread(self->fits), &fitter));
    return nf_fit_targets(fitter, self->targets, range.begin, range.end, self->fits);
}

static void place_probe(const nf_kd_tree *tree, size_t probe, double at[NF_AXES]) {
    nf_kd_point(tree, (2 * probe + 1) * tree->n / (2 * (size_t)PROBES), at);
}

nf_code nf_window_radii(nf_run *run, const nf_kd_tree *rows, const nf_ball_rule *rule,
                        const nf_kd_tree *points, double **radii) {
    NF_TRY(nf_padded_column(run, points->n, radii));
    nf_block *mark = nf_mark(run);
    nf_surface_job job = {.rows.tree = *rows, .window = *rule};
    nf_fitter *fitter;
    NF_TRY(nf_fitter_new(run, &job, &fitter));
    for (size_t i = 0; i < points->n; i++) {
        double at[NF_AXES];
        nf_point_fit fit;
        nf_kd_point(points, i, at);
        nf_find_window(fitter, at, &fit);
        (*radii)[i] = fit.field[NF_RADIUS];
    }
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_typical_rows(nf_run *run, const nf_surface_job *job, double *rows) {
    const nf_ball_rule *rule = &job->window;
    const nf_kd_tree *tree = &job->rows.tree;
    *rows = (double)rule->neighbors;
    if (rule->radius == 0 && !rule->log_radius)
        return NF_OK;
    nf_block *mark = nf_mark(run);
    nf_fitter *fitter;
    NF_TRY(nf_fitter_new(run, job, &fitter));
    double sum = 0;
    for (size_t probe = 0; probe < PROBES; probe++) {
        place_probe(tree, probe, fitter->ball.centre.at);
        double radius = nf_least_radius(fitter, fitter->ball.centre.at);
        sum += fmax(*rows, (double)nf_rows_within(fitter, radius / rule->stretch));
    }
    *rows = sum / PROBES;
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_surface_cost(nf_run *run, const nf_surface_job *job, double *nanoseconds) {
    int axes = job->rows.tree.axes, moments = NF_TERM_COUNT(axes, 2 * job->degree);
    nf_surface_job whole = *job;
    whole.window.stretch = 1 / NF_KERNEL_SHAPES[job->window.kernel].reach;
    if (job->window.radius == 0)
        whole.window.neighbors =
            (size_t)fmin((double)job->rows.tree.n,
                         (double)job->window.neighbors / pow(whole.window.stretch, axes));
    double rows = 0;
    NF_TRY(nf_typical_rows(run, &whole, &rows));
    *nanoseconds = (rows + 100 * axes * axes) * (20 + moments) / 50;
    return NF_OK;
}

nf_code nf_surface_fit(nf_run *run, const nf_surface_job *job, const nf_surface_targets *targets,
                       nf_surface_fits *fits) {
    size_t count = targets->tree.n;
    double each = 0;
    fits->interpolated = fits->checked = 0, fits->worst_error = 0;
    NF_TRY(nf_surface_cost(run, job, &each));
    if (job->tolerance > 0)
        return nf_surface_interpolate(run, job, targets, each, fits);
    size_t size = (size_t)fmin(MOST_PER_CHUNK, FEWEST_PER_CHUNK + NANOSECONDS_PER_CHUNK / each);
    exact_job self = {job, targets, fits, size};
    return nf_parallel(run, nf_chunk_count(count, size), each * (double)count, fit_chunk, &self);
}

nf_code nf_want_fields(nf_run *run, nf_surface_fits *fits, int first, int width, size_t targets) {
    for (int field = first; field < first + width; field++)
        NF_TRY(nf_padded_column(run, targets, &fits->field[field]));
    return NF_OK;
}

double nf_radius_ratio(nf_kernel kernel) {
    return NF_KERNEL_SHAPES[NF_EPANECHNIKOV].deviation / NF_KERNEL_SHAPES[kernel].deviation;
}
