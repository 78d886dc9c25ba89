/* Carries one vertex along the targets, through a stack of ever smaller pools. */
#include "quantile/solver.h"

#include "base/parallel.h"
#include "base/random.h"
#include "base/sort.h"
#include "smooth/targets.h"

#include <math.h>

/* The first, some thousands of ε, lets rows on one exact polynomial be seen as such. Residuals
 * close to the slack count as 0 from one vertex and not from the next, which can make the method
 * circle. It then takes the next slack. */
static const double SLACKS[] = {0x1p-40, 0x1p-47, 0x1p-35, 0x1p-54, 0x1p-30, 0x1p-25};
enum { MOST_PIVOTS = 4096 };

/* Each pool has at most half the rows of its parent. */
enum { MOST_POOLS = 24 };

/* Every chunk starts afresh, which costs as much as some ten targets. */
enum { MOST_CHUNKS = 32, LEAST_CHUNK = 50 };

/* A fresh start takes its heights from this many rows. */
enum { START_ROWS = 31 };

typedef struct quantile_job {
    const nf_local_job *local;
    const nf_quantile_window *windows;
    const nf_local_fits *fits;
    double tau;
    const double *jitter;
    size_t chunk_size, widest;
} quantile_job;

typedef struct walker {
    const quantile_job *job;
    nf_quantile_solver solver;
    nf_pool pools[MOST_POOLS];
    size_t pool_count;
    size_t circles; /* at this target */
    int pivots;     /* since the last circle */
    double marked;  /* the fingerprint of a vertex passed at this target */
    size_t work;    /* rows visited since the last report */
} walker;

static nf_code make_walker(nf_run *run, const quantile_job *job, walker **made) {
    const nf_rows *rows = &job->local->rows;
    walker *self;
    NF_NEW(run, self, 1);
    self->job = job;
    self->work = 0;
    nf_quantile_solver *solver = &self->solver;
    solver->passes = NF_CHOOSE(run, &nf_quantile_passes);
    solver->windows = job->windows;
    solver->x = rows->x;
    solver->tau = job->tau;
    solver->cell_nodes = 0;
    size_t room = NF_MIN(rows->n, 2 * job->widest) + NF_PASS_PADDING;
    NF_NEW(run, solver->weight, room);
    NF_NEW(run, solver->residual, room);
    NF_NEW(run, solver->step, room);
    NF_NEW(run, solver->gain, room);
    NF_NEW(run, solver->list, room);
    self->pools[0] = (nf_pool){.rows = {rows->n, rows->x, rows->y, job->jitter, rows->w}};
    self->pool_count = 1;
    for (size_t capacity = job->widest / 2; capacity > 8 && self->pool_count < MOST_POOLS;
         capacity /= 2) {
        nf_pool *pool = &self->pools[self->pool_count++];
        pool->capacity = capacity;
        NF_NEW(run, pool->storage, 4 * capacity);
    }
    *made = self;
    return NF_OK;
}

static bool vertex_suits(const nf_quantile_solver *solver, const nf_quantile_window *window) {
    double low = solver->x[window->begin], high = solver->x[window->end - 1];
    bool suits = solver->vertex.terms == window->degree + 1;
    for (int j = 0; suits && j < solver->vertex.terms; j++)
        suits = fabs(solver->vertex.x[j] - (low + (high - low) / 2)) <= high - low;
    return suits;
}

/* Through rough quantiles of y at Chebyshev's points of the window. */
static void start_afresh(walker *self, const nf_quantile_window *window) {
    const nf_rows *rows = &self->job->local->rows;
    size_t count = window->end - window->begin, taken = NF_MIN(count, (size_t)START_ROWS);
    double low = rows->x[window->begin], width = rows->x[window->end - 1] - low;
    nf_vertex *vertex = &self->solver.vertex;
    *vertex = (nf_vertex){
        .terms = window->degree + 1, .scale = width > 0 ? 1 / width : 1, .slack = SLACKS[0]};
    for (int j = 0; j < vertex->terms; j++) {
        vertex->x[j] = low + width * (1 - cos(M_PI * (j + 0.5) / vertex->terms)) / 2;
        /* The window may hold little more than `terms` numbers. */
        if (j && vertex->x[j] <= vertex->x[j - 1])
            vertex->x[j] = nextafter(vertex->x[j - 1], INFINITY);
        size_t row = nf_count_below(rows->x + window->begin, count, vertex->x[j]);
        size_t first = window->begin + NF_MIN(row - NF_MIN(row, taken / 2), count - taken);
        double nearby[START_ROWS];
        for (size_t i = 0; i < taken; i++)
            nearby[i] = rows->y[first + i];
        vertex->y[j] =
            nf_select(nearby, taken, (size_t)(self->job->tau * (double)(taken - 1) + 0.5));
    }
    nf_vertex_update(vertex, true);
}

static bool same_window(const nf_quantile_window *a, const nf_quantile_window *b) {
    return a->at == b->at && a->bandwidth == b->bandwidth;
}

/* Also for the targets that repeat this one. */
static void finish_target(walker *self, size_t end, bool converged) {
    const quantile_job *job = self->job;
    nf_quantile_solver *solver = &self->solver;
    const nf_quantile_window *window = &job->windows[solver->target];
    double estimate = window->degree < 0
                          ? NAN
                          : nf_vertex_derivative(&solver->vertex, window->at, job->local->deriv);
    do {
        size_t slot = nf_fit_slot(job->fits, solver->target);
        job->fits->estimate[slot] = estimate;
        if (!converged && job->fits->status)
            job->fits->status[slot] |= NF_UNCONVERGED;
    } while (++solver->target < end && same_window(window, &job->windows[solver->target]));
    solver->weighed_pool = NULL;
    self->pivots = 0;
    if (self->circles) {
        self->circles = 0;
        solver->vertex.slack = SLACKS[0];
        nf_vertex_update(&solver->vertex, true);
    }
}

/* Moves to `next`, and notices circling by Brent's method. False if it is time to give up. */
static bool move_to(walker *self, const nf_vertex *next) {
    nf_vertex *vertex = &self->solver.vertex;
    *vertex = *next;
    double fingerprint = 0;
    for (int j = 0; j < vertex->terms; j++)
        fingerprint += vertex->jitter[j];
    if (self->pivots && fingerprint == self->marked) {
        if (++self->circles == NF_COUNT(SLACKS))
            return false;
        vertex->slack = SLACKS[self->circles];
        nf_vertex_update(vertex, true);
        self->pivots = 0;
    }
    self->pivots++;
    if (!(self->pivots & (self->pivots - 1)))
        self->marked = fingerprint;
    return self->pivots < MOST_PIVOTS;
}

/* Whether the pools up to `depth` all still hold at this vertex. The sample always does. */
static bool pools_hold(const walker *self, size_t depth, const nf_vertex *vertex) {
    for (const nf_pool *pool = self->pools + depth; pool > self->pools; pool--)
        if (!(nf_vertex_distance(vertex, &pool->centre, pool->low, pool->high) < pool->band))
            return false;
    return true;
}

/* One pivot in the pool at `depth`. Gives the depth to go on at, which is one less if the pivot
 * would leave a band. With more rows to stop it, the step is mostly far shorter there. */
static size_t take_step(walker *self, size_t depth) {
    const nf_pool *pool = &self->pools[depth];
    nf_vertex next;
    nf_pivot outcome = nf_quantile_pivot(&self->solver, pool, &next);
    self->work += self->solver.weighed_rows.count;
    if (outcome == NF_PIVOT_UNBOUNDED && depth)
        return depth - 1;
    if (outcome == NF_PIVOT_FOUND) {
        if (!pools_hold(self, depth, &next))
            return depth - 1;
        if (move_to(self, &next))
            return depth;
    }
    finish_target(self, pool->end, outcome == NF_PIVOT_OPTIMAL);
    return depth;
}

static nf_code walk(nf_run *run, walker *self) {
    enum { ROWS_BETWEEN_REPORTS = 1 << 20 };
    nf_quantile_solver *solver = &self->solver;
    size_t depth = 0;
    bool escaped = false; /* then this depth must pivot before rows are pooled again */
    while (solver->target < self->pools[0].end) {
        while (solver->target >= self->pools[depth].end)
            depth--;
        const nf_quantile_window *window = &solver->windows[solver->target];
        if (window->degree < 0) {
            finish_target(self, self->pools[0].end, true);
            continue;
        }
        if (!depth && !self->pivots && !vertex_suits(solver, window))
            start_afresh(self, window);
        while (!escaped && depth + 1 < self->pool_count &&
               nf_pool_shrink(solver, &self->pools[depth], &self->pools[depth + 1]))
            depth++;
        size_t next = take_step(self, depth);
        /* A pool that has served earlier targets is merely stale, and a new one may do. */
        escaped = next < depth && self->pools[next + 1].first == solver->target;
        depth = next;
        if (self->work > ROWS_BETWEEN_REPORTS) {
            self->work = 0;
            NF_TRY(nf_report(run, 0));
        }
    }
    return NF_OK;
}

static nf_code fit_chunk(nf_run *worker, void *context, size_t chunk) {
    const quantile_job *job = context;
    walker *self = worker->scratch;
    if (!self)
        NF_TRY(make_walker(worker, job, &self));
    worker->scratch = self;
    nf_range targets = nf_chunk(job->local->targets, job->chunk_size, chunk);
    self->solver.target = targets.begin;
    self->solver.vertex = (nf_vertex){0};
    self->solver.weighed_pool = NULL;
    self->pools[0].end = targets.end;
    self->pivots = 0;
    self->circles = 0;
    return walk(worker, self);
}

nf_code nf_quantile_fit(nf_run *run, const nf_local_job *job, double tau,
                        const nf_local_fits *fits) {
    const nf_block *mark = nf_mark(run);
    nf_quantile_window *windows;
    NF_TRY(nf_quantile_windows(run, job, fits, &windows));
    double *jitter;
    NF_NEW(run, jitter, job->rows.n);
    nf_random random = {0};
    for (size_t i = 0; i < job->rows.n; i++)
        jitter[i] = nf_random_uniform(&random);
    quantile_job shared = {
        job, windows, fits,
        tau, jitter,  .chunk_size = NF_MAX(LEAST_CHUNK, nf_chunk_count(job->targets, MOST_CHUNKS))};
    for (size_t i = 0; i < job->targets; i++)
        shared.widest = NF_MAX(shared.widest, windows[i].end - windows[i].begin);
    double nanoseconds = (double)job->targets * (500 + 2 * (double)shared.widest);
    NF_TRY(nf_parallel(run, nf_chunk_count(job->targets, shared.chunk_size), nanoseconds, fit_chunk,
                       &shared));
    nf_release(run, mark);
    return NF_OK;
}
