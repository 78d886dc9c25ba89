/* Pools the rows that are surely above or below the fit (after Portnoy and Koenker 1997).
 *
 * The simplex method needs only Σ w ψ K L of those rows, and K L is a polynomial between the
 * kernel's kinks. So over a cell that no target's kink falls in, masses at Chebyshev nodes
 * give that sum exactly for every target. */
#include "quantile/solver.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "kernel/kernel.h"

#include <math.h>

/* The band holds about 1/8 of the rows, and so do the stretches where the kinks fall. */
enum { FREE_SHARE = 8, BAND_SAMPLE = 48, FEWEST_ROWS_TO_POOL = 128 };

/* The Gaussian is a polynomial of 22 terms, to rounding, over this many bandwidths. */
static const double GAUSSIAN_CELL = 2.25;
enum { GAUSSIAN_TERMS = 22 };

static nf_range rows_between(const nf_quantile_rows *rows, double low, double high) {
    return (nf_range){nf_count_below(rows->x, rows->count, low),
                      nf_count_up_to(rows->x, rows->count, high)};
}

nf_quantile_rows nf_pool_rows(const nf_pool *pool, double low, double high) {
    const nf_quantile_rows *own = &pool->rows;
    nf_range range = rows_between(own, low, high);
    return (nf_quantile_rows){range.end - range.begin, own->x + range.begin, own->y + range.begin,
                              own->jitter + range.begin, own->w ? own->w + range.begin : NULL};
}

/* Neighbouring targets, by the sample's rows. */
typedef struct group {
    size_t end;
    nf_range covered, common; /* in any of their windows, and in all */
    nf_range middle;          /* from the first target to the last, where K has a kink at 0 */
    double least_bandwidth;
} group;

static bool has_kink(nf_kernel kernel) {
    return NF_KERNEL_SHAPES[kernel].inner % 2;
}

/* As many targets as leave at most `loose` rows out of the cells. */
static group gather_targets(const nf_quantile_solver *solver, size_t end, size_t loose) {
    const nf_quantile_window *first = &solver->windows[solver->target];
    group found = {.end = solver->target + 1,
                   .covered = {first->begin, first->end},
                   .common = {first->begin, first->end},
                   .middle = {first->middle, first->middle},
                   .least_bandwidth = first->bandwidth};
    while (found.end < end) {
        const nf_quantile_window *next = &solver->windows[found.end];
        group wider = {
            .end = found.end + 1,
            .covered = {NF_MIN(found.covered.begin, next->begin),
                        NF_MAX(found.covered.end, next->end)},
            .common = {NF_MAX(found.common.begin, next->begin),
                       NF_MIN(found.common.end, next->end)},
            .middle = {first->middle, has_kink(first->kernel) ? next->middle : first->middle},
            .least_bandwidth = NF_MIN(found.least_bandwidth, next->bandwidth)};
        size_t outside = (wider.common.begin - wider.covered.begin) +
                         (wider.covered.end - wider.common.end) +
                         (wider.middle.end - wider.middle.begin);
        if (next->degree != first->degree || next->kernel != first->kernel ||
            wider.common.begin >= wider.common.end || outside > loose)
            break;
        found = wider;
    }
    return found;
}

typedef struct cell {
    double low, high;
} cell;

/* Ascending, each from one row's x to another's. Every cell of a parent pool lies within them. */
static size_t cut_cells(const nf_quantile_solver *solver, const group *targets, cell *cells) {
    const double *x = solver->x;
    nf_range common = targets->common;
    nf_kernel kernel = solver->windows[solver->target].kernel;
    size_t count = 0;
    if (has_kink(kernel)) {
        size_t left_end = NF_MIN(targets->middle.begin, common.end);
        size_t right_begin = NF_MAX(targets->middle.end, common.begin);
        if (common.begin < left_end)
            cells[count++] = (cell){x[common.begin], x[left_end - 1]};
        if (right_begin < common.end)
            cells[count++] = (cell){x[right_begin], x[common.end - 1]};
        return count;
    }
    double low = x[common.begin], high = x[common.end - 1];
    double pieces =
        kernel == NF_GAUSSIAN ? (high - low) / GAUSSIAN_CELL / targets->least_bandwidth : 1;
    count = (size_t)NF_MAX(1, NF_MIN(NF_MOST_CELLS, ceil(pieces)));
    for (size_t i = 0; i < count; i++)
        cells[i] =
            (cell){i ? cells[i - 1].high : low,
                   i + 1 < count ? low + (high - low) * (double)(i + 1) / (double)count : high};
    return count;
}

static int nodes_per_cell(const nf_quantile_window *window) {
    const nf_kernel_shape *shape = &NF_KERNEL_SHAPES[window->kernel];
    return window->degree + (shape->inner ? shape->inner * shape->outer + 1 : GAUSSIAN_TERMS);
}

static void prepare_nodes(nf_quantile_solver *solver, int nodes) {
    if (solver->cell_nodes == nodes)
        return;
    solver->cell_nodes = nodes;
    for (int j = 0; j < nodes; j++)
        for (int k = 0; k < NF_MAX(nodes, 2); k++)
            solver->chebyshev[j][k] = cos(M_PI * k * (nodes - j - 0.5) / nodes);
}

/* Appends the masses that have these Chebyshev moments. */
static void add_masses(const nf_quantile_solver *solver, cell span, const double *moments,
                       nf_pool *pool) {
    int nodes = solver->cell_nodes;
    double share = 2.0 / nodes;
    for (int j = 0; j < nodes; j++) {
        double sum = moments[0] / 2;
        for (int k = 1; k < nodes; k++)
            sum += moments[k] * solver->chebyshev[j][k];
        pool->offset[pool->nodes] =
            (span.low - pool->low) + (span.high - span.low) * (1 + solver->chebyshev[j][1]) / 2;
        pool->mass[pool->nodes++] = share * sum;
    }
}

static double choose_band(const double *residual, size_t count) {
    double sizes[BAND_SAMPLE];
    for (size_t i = 0; i < BAND_SAMPLE; i++)
        sizes[i] = fabs(residual[(2 * i + 1) * count / (2 * (size_t)BAND_SAMPLE)]);
    return nf_select(sizes, BAND_SAMPLE, BAND_SAMPLE / FREE_SHARE);
}

static void keep_rows(const nf_quantile_rows *from, const uint32_t *list, size_t count,
                      nf_pool *pool) {
    double *x = pool->storage, *y = x + count, *jitter = y + count, *w = jitter + count;
    for (size_t i = 0; i < count; i++) {
        x[i] = from->x[list[i]];
        y[i] = from->y[list[i]];
        jitter[i] = from->jitter[list[i]];
    }
    for (size_t i = 0; from->w && i < count; i++)
        w[i] = from->w[list[i]];
    pool->rows = (nf_quantile_rows){count, x, y, jitter, from->w ? w : NULL};
}

/* Turns the cell's rows outside the band, and the parent's masses before `boundary`, into masses.
 */
static void pool_cell(const nf_quantile_solver *solver, const nf_quantile_rows *rows,
                      nf_range inside, cell span, double boundary, size_t *inherited,
                      nf_pool *pool) {
    const nf_pool *parent = pool->parent;
    double moments[NF_MOST_CELL_NODES] = {0}, half = (span.high - span.low) / 2;
    solver->passes->add_moments(solver->tau, pool->band, span.low, half, rows->x + inside.begin,
                                rows->w ? rows->w + inside.begin : NULL,
                                solver->residual + inside.begin, inside.end - inside.begin,
                                solver->cell_nodes, moments);
    size_t first = *inherited;
    while (*inherited < parent->nodes && parent->offset[*inherited] <= boundary)
        ++*inherited;
    if (*inherited > first)
        solver->passes->add_moments(0, 0, span.low - parent->low, half, parent->offset + first,
                                    parent->mass + first, NULL, *inherited - first,
                                    solver->cell_nodes, moments);
    add_masses(solver, span, moments, pool);
}

bool nf_pool_shrink(nf_quantile_solver *solver, const nf_pool *parent, nf_pool *pool) {
    const nf_quantile_window *window = &solver->windows[solver->target];
    size_t size = NF_MIN(parent->rows.count, (size_t)(window->end - window->begin));
    if (size < FEWEST_ROWS_TO_POOL + 2 * parent->nodes)
        return false;
    group targets =
        gather_targets(solver, NF_MIN(parent->end, solver->target + size), size / FREE_SHARE);
    pool->parent = parent;
    pool->first = solver->target;
    pool->end = targets.end;
    pool->low = solver->x[targets.covered.begin];
    pool->high = solver->x[targets.covered.end - 1];
    nf_quantile_rows rows = nf_pool_rows(parent, pool->low, pool->high);
    cell cells[NF_MOST_CELLS];
    size_t cell_count = cut_cells(solver, &targets, cells);
    if (rows.count < BAND_SAMPLE + 2 * cell_count * (size_t)nodes_per_cell(window))
        return false;

    prepare_nodes(solver, nodes_per_cell(window));
    solver->weighed_pool = NULL;
    solver->passes->residuals(&solver->vertex, &rows, solver->residual);
    pool->centre = solver->vertex;
    pool->band = choose_band(solver->residual, rows.count);
    pool->nodes = 0;
    size_t done = 0, kept = 0, inherited = 0;
    for (size_t i = 0; i < cell_count; i++) {
        nf_range inside = rows_between(&rows, cells[i].low, cells[i].high);
        inside.begin = NF_MAX(inside.begin, done);
        while (done < inside.begin)
            solver->list[kept++] = (uint32_t)done++;
        kept +=
            solver->passes->list_between(solver->residual + done, inside.end - done, -pool->band,
                                         pool->band, (uint32_t)done, solver->list + kept);
        done = inside.end;
        double boundary = i + 1 < cell_count ? (cells[i].high - parent->low) +
                                                   (cells[i + 1].low - cells[i].high) / 2
                                             : INFINITY;
        pool_cell(solver, &rows, inside, cells[i], boundary, &inherited, pool);
    }
    while (done < rows.count)
        solver->list[kept++] = (uint32_t)done++;
    if (!(pool->band > 0) || kept > NF_MIN(pool->capacity, size / 2))
        return false;
    keep_rows(&rows, solver->list, kept, pool);
    return true;
}
