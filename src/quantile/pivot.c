/* One step of the simplex method, which passes every vertex on its edge that still
 * lowers the objective (Barrodale and Roberts 1973). */
#include "quantile/solver.h"

#include "base/random.h"
#include "kernel/kernel.h"

#include <math.h>

/* A slope within this share of its terms' size is rounding error, and the edge is flat. */
static const double FLAT_SLOPE = 2e-11;

/* Of equal optima, the one that is lowest at this share of the window is taken, so the answer does
 * not depend on the path to it. It is irrational to stay off the rows of an even design. */
static const double TIE_BREAK_AT = 0.3819660112501051;

static void weigh_rows(nf_quantile_solver *solver, const nf_pool *pool) {
    if (solver->weighed_pool == pool)
        return;
    const nf_quantile_window *window = &solver->windows[solver->target];
    nf_quantile_rows rows =
        nf_pool_rows(pool, solver->x[window->begin], solver->x[window->end - 1]);
    solver->passes->weigh(window->kernel, -window->at, window->bandwidth, rows.x, rows.w,
                          rows.count, solver->weight);
    solver->passes->weigh(window->kernel, pool->low - window->at, window->bandwidth, pool->offset,
                          pool->mass, pool->nodes, solver->node_weight);
    solver->weighed_pool = pool;
    solver->weighed_rows = rows;
}

typedef struct edge {
    int row;          /* of the vertex; it leaves */
    double direction; /* +1 if the polynomial rises there */
    double slope;     /* of the objective */
} edge;

/* Its slope is 0 if no edge descends. */
static edge steepest_edge(const nf_quantile_solver *solver, const nf_edge_sums *sums) {
    const nf_quantile_window *window = &solver->windows[solver->target];
    const nf_vertex *vertex = &solver->vertex;
    double low = solver->x[window->begin], high = solver->x[window->end - 1], tau = solver->tau;
    double flat = FLAT_SLOPE * NF_MIN(tau, 1 - tau), steepest = 0;
    edge best = {0};
    for (int j = 0; j < vertex->terms; j++) {
        double own = vertex->x[j] < low || vertex->x[j] > high ? 0 : vertex->w[j];
        if (window->kernel != NF_UNIFORM)
            own *=
                nf_kernel_weight(window->kernel, (vertex->x[j] - window->at) / window->bandwidth);
        bool lifts = vertex->lagrange[j] > 0;
        for (int k = 0; k < vertex->terms; k++)
            lifts ^= k != j && vertex->x[k] - low > TIE_BREAK_AT * (high - low);
        double pull = sums->pull[j] - (lifts ? flat : -flat) * sums->size[j];
        edge found =
            pull > 0 ? (edge){j, 1, own * (1 - tau) - pull} : (edge){j, -1, own * tau + pull};
        if (found.slope < steepest * sums->size[j]) {
            steepest = found.slope / sums->size[j];
            best = found;
        }
    }
    return best;
}

/* Of the listed rows, the one at whose step the gains reach `needed`: a weighted quickselect.
 * False if they never do. */
static bool find_turn(const double *step, const double *gain, uint32_t *list, size_t count,
                      double needed, uint32_t *row) {
    enum { PICK_BITS = 21, PICK_MASK = (1 << PICK_BITS) - 1 };
    nf_random random = {count};
    bool found = false;
    while (count) {
        /* The turn is mostly among the first steps, so the least of three is a good divider. */
        uint64_t bits = nf_random_bits(&random);
        size_t pick = (bits & PICK_MASK) * count >> PICK_BITS;
        for (int tries = 1; tries < 3; tries++) {
            size_t other = ((bits >>= PICK_BITS) & PICK_MASK) * count >> PICK_BITS;
            pick = step[list[other]] < step[list[pick]] ? other : pick;
        }
        uint32_t divider = list[pick];
        list[pick] = list[--count];
        size_t before = 0;
        double gained = 0, limit = step[divider];
        for (size_t i = 0; i < count; i++) {
            uint32_t candidate = list[i];
            /* Alternating the ties keeps the halves even. */
            size_t earlier = (size_t)(step[candidate] < limit) | ((step[candidate] == limit) & i);
            list[i] = list[before];
            list[before] = candidate;
            before += earlier;
            gained += gain[candidate] * (double)(int)earlier;
        }
        if (gained + gain[divider] >= needed) {
            *row = divider;
            found = true;
            count = gained >= needed ? before : 0;
        } else {
            needed -= gained + gain[divider];
            list += before;
            count -= before;
        }
    }
    return found;
}

nf_pivot nf_quantile_pivot(nf_quantile_solver *solver, const nf_pool *pool, nf_vertex *next) {
    const nf_quantile_passes *passes = solver->passes;
    const nf_vertex *vertex = &solver->vertex;
    weigh_rows(solver, pool);
    const nf_quantile_rows *rows = &solver->weighed_rows;
    nf_edge_sums sums = {0};
    passes->residuals(vertex, rows, solver->residual);
    passes->add_edges(vertex, solver->tau, 0, rows->x, solver->weight, solver->residual,
                      rows->count, &sums);
    if (pool->nodes)
        passes->add_edges(vertex, solver->tau, pool->low, pool->offset, solver->node_weight, NULL,
                          pool->nodes, &sums);
    edge best = steepest_edge(solver, &sums);
    if (best.slope == 0)
        return NF_PIVOT_OPTIMAL;

    passes->crossings(vertex, best.row, best.direction, rows->x, solver->weight, solver->residual,
                      rows->count, solver->step, solver->gain);
    size_t count = passes->list_between(solver->step, rows->count, 0, INFINITY, 0, solver->list);
    uint32_t row = 0;
    if (!find_turn(solver->step, solver->gain, solver->list, count, -best.slope, &row))
        return NF_PIVOT_UNBOUNDED;
    *next = *vertex;
    next->x[best.row] = rows->x[row];
    next->y[best.row] = rows->y[row];
    next->w[best.row] = rows->w ? rows->w[row] : 1;
    next->jitter[best.row] = rows->jitter[row];
    nf_vertex_update(next, fabs(solver->residual[row]) > NF_LARGEST_TIE);
    return NF_PIVOT_FOUND;
}
