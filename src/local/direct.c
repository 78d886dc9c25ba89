/* Gathers the points of each window so that the direct fit is both exact and cheap.
 *
 * Stand-ins are accurate relative to the largest value that a polynomial takes across
 * their run. That fails when the polynomial is small on the rows and large in a gap
 * between them. So each fit measures how much it relies on each piece, and a piece
 * that it relies on too much is cut in two. Only pieces next to the few roots of the
 * basis can fail, which keeps their number logarithmic. */
#include "local/direct.h"

#include <math.h>

#include "base/sort.h"
#include "local/estimate.h"

enum {
    FEW_ROWS = 128,        /* a window this small is summed row by row */
    MOST_LOOSE = 96,       /* rows that the windows of a group may leave unshared */
    LEAST_TO_CONDENSE = 4, /* targets that repay condensing what they share */
    EVEN_SHARE = 2048, /* a run is even if each quarter of its width has this share of its rows */
    MOST_RUNS = 4096   /* never reached, unless weights underflow */
};

/* Relative errors of stand-in weights: from rows, and from a cell's long plain sums. */
static const double TREE_ROUNDING = 8 * DBL_EPSILON, CELL_ROUNDING = 1e-13;
/* What one piece may add to the relative error, well inside the promise of 1e-9. */
static const double PIECE_TOLERANCE = 1e-11;

typedef nf_group group;

static bool repeats_previous(const nf_batch *batch, size_t target) {
    return target > 0 && batch->at[target] == batch->at[target - 1] &&
           batch->bandwidth[target] == batch->bandwidth[target - 1];
}

static void copy_previous(const nf_plan *plan, nf_batch *batch, size_t target) {
    double *columns[] = {batch->leverage, batch->variance[0], batch->variance[1],
                         batch->fourth_power};
    for (size_t i = 0; i < NF_COUNT(columns); i++)
        columns[i][target] = columns[i][target - 1];
    for (size_t r = 0; r < plan->job.rows.responses; r++)
        batch->estimate[r * batch->stride + target] =
            batch->estimate[r * batch->stride + target - 1];
    batch->status[target] = batch->status[target - 1];
    batch->pending[target] = batch->pending[target - 1];
}

static group group_of_one(const nf_plan *plan, const nf_batch *batch, size_t target) {
    size_t begin = (size_t)batch->begin[target], end = (size_t)batch->end[target];
    size_t middle = plan->kinked ? (size_t)batch->middle[target] : begin;
    double widest = plan->job.window.kernel == NF_GAUSSIAN
                        ? NF_WIDEST_GAUSSIAN_PIECE * batch->bandwidth[target]
                        : INFINITY;
    return (group){target, target + 1, 1, begin, middle, middle, end, widest};
}

group nf_form_group(const nf_plan *plan, const nf_batch *batch, size_t first) {
    group all = group_of_one(plan, batch, first);
    size_t lowest = all.begin, highest = all.rows_end;
    for (; all.end < batch->count && batch->pending[all.end]; all.end++) {
        if (repeats_previous(batch, all.end))
            continue;
        group next = group_of_one(plan, batch, all.end);
        lowest = NF_MIN(lowest, next.begin);
        highest = NF_MAX(highest, next.rows_end);
        next = (group){first,
                       all.end,
                       all.distinct + 1,
                       NF_MAX(all.begin, next.begin),
                       NF_MIN(all.left_end, next.left_end),
                       NF_MAX(all.right_begin, next.right_begin),
                       NF_MIN(all.rows_end, next.rows_end),
                       NF_MIN(all.widest_piece, next.widest_piece)};
        if (!plan->kinked)
            next.left_end = next.right_begin = next.begin;
        size_t loose =
            (next.begin - lowest) + (next.right_begin - next.left_end) + (highest - next.rows_end);
        if (plan->of_cells || next.rows_end < next.begin + FEW_ROWS || loose > MOST_LOOSE ||
            next.left_end < next.begin || next.right_begin > next.rows_end)
            break;
        all = next;
    }
    return all;
}

static double width_of(const nf_plan *plan, nf_piece rows) {
    return plan->last_x[rows.end - 1] - plan->job.rows.x[rows.begin];
}

/* The first row past this fraction of the width, leaving a row on each side. */
static size_t row_at(const nf_plan *plan, nf_piece rows, double fraction) {
    const double *x = plan->job.rows.x + rows.begin;
    return rows.begin + 1 +
           nf_count_below(x + 1, rows.end - rows.begin - 2, x[0] + fraction * width_of(plan, rows));
}

static nf_code cut_runs(nf_run *run, nf_pieces *runs, size_t row) {
    size_t i = 0;
    while (runs->items[i].end <= row)
        i++;
    NF_TRY(nf_pieces_add(run, runs, (nf_piece){0}));
    for (size_t j = runs->count - 1; j > i; j--)
        runs->items[j] = runs->items[j - 1];
    runs->items[i].end = runs->items[i + 1].begin = row;
    return NF_OK;
}

/* Where to cut a run that is too wide or too uneven to condense; 0 if it is neither. */
static size_t uneven_at(const nf_plan *plan, nf_piece rows, double widest) {
    size_t count = rows.end - rows.begin;
    if (count <= plan->tree.stand_ins || width_of(plan, rows) == 0)
        return 0;
    size_t half = row_at(plan, rows, 0.5);
    if (width_of(plan, rows) > widest)
        return half;
    size_t quarter = row_at(plan, rows, 0.25), three_quarters = row_at(plan, rows, 0.75);
    size_t least = NF_MIN(NF_MIN(quarter - rows.begin, half - quarter),
                          NF_MIN(three_quarters - half, rows.end - three_quarters));
    return least * EVEN_SHARE < count ? half : 0;
}

nf_code nf_cut_shared_rows(nf_run *run, const nf_plan *plan, const group *all, nf_pieces *runs) {
    enum { MOST_EARLY_CUTS = 96 };
    runs->count = 0;
    if (all->begin < all->left_end)
        NF_TRY(nf_pieces_add(run, runs, (nf_piece){all->begin, all->left_end, 0}));
    if (all->right_begin < all->rows_end)
        NF_TRY(nf_pieces_add(run, runs, (nf_piece){all->right_begin, all->rows_end, 0}));
    for (size_t i = 0; all->distinct >= LEAST_TO_CONDENSE && i < runs->count;) {
        size_t row =
            runs->count < MOST_EARLY_CUTS ? uneven_at(plan, runs->items[i], all->widest_piece) : 0;
        if (row)
            NF_TRY(cut_runs(run, runs, row));
        else
            i++;
    }
    return NF_OK;
}

static nf_code gather_shared_rows(nf_run *run, const nf_plan *plan, const group *all,
                                  nf_direct_space *space) {
    nf_points *points = &space->points;
    points->count = space->pieces.count = 0;
    points->centre = all->begin;
    for (size_t i = 0; i < space->runs.count; i++) {
        nf_piece rows = space->runs.items[i];
        if (all->distinct >= LEAST_TO_CONDENSE && width_of(plan, rows) <= all->widest_piece)
            NF_TRY(nf_gather_condensed(run, plan, points, rows.begin, rows.end, &space->pieces));
        else
            NF_TRY(nf_gather_rows(run, plan, points, rows.begin, rows.end, all->widest_piece,
                                  &space->pieces));
    }
    return NF_OK;
}

static nf_code gather_own_rows(nf_run *run, const nf_plan *plan, const group *all,
                               const nf_batch *batch, size_t target, nf_points *points) {
    const nf_piece own[] = {{(size_t)batch->begin[target], all->begin, 0},
                            {all->left_end, all->right_begin, 0},
                            {all->rows_end, (size_t)batch->end[target], 0}};
    for (size_t i = 0; i < NF_COUNT(own); i++)
        NF_TRY(nf_gather_rows(run, plan, points, own[i].begin, own[i].end, INFINITY, NULL));
    return NF_OK;
}

nf_code nf_gather_window(nf_run *run, const nf_plan *plan, const group *all, const nf_batch *batch,
                         size_t target, nf_direct_space *space, size_t *shared) {
    if (!*shared) {
        NF_TRY(gather_shared_rows(run, plan, all, space));
        *shared = space->points.count;
    }
    space->points.count = *shared;
    return gather_own_rows(run, plan, all, batch, target, &space->points);
}

nf_code nf_halve_piece(nf_run *run, const nf_plan *plan, nf_direct_space *space, nf_piece piece) {
    return cut_runs(run, &space->runs, row_at(plan, piece, 0.5));
}

/* The relative error of following the Gaussian by `terms` terms over a half-width,
 * `distance` bandwidths out: its j-th derivative grows about as (distance + √j)^j. */
static double gaussian_remainder(double distance, double half_width, int terms) {
    double step = (distance + sqrt(terms)) * half_width / 2, power = 2;
    for (int j = 0; j < terms; j++)
        power *= step;
    return power / nf_factorial(terms);
}

static double distance_of(const nf_plan *plan, const nf_window *window, nf_piece piece) {
    return NF_MAX(window->at - plan->job.rows.x[piece.begin],
                  plan->last_x[piece.end - 1] - window->at) /
           window->scale;
}

static bool is_reliable(const nf_plan *plan, const nf_points *points, const nf_window *window,
                        const nf_basis *basis, nf_piece piece) {
    enum { GAUSSIAN_TERMS = 14 };
    double width = width_of(plan, piece);
    if (width == 0)
        return true;
    double error = plan->of_cells ? CELL_ROUNDING : TREE_ROUNDING;
    if (window->kernel == NF_GAUSSIAN)
        error += gaussian_remainder(distance_of(plan, window, piece), width / window->scale / 2,
                                    GAUSSIAN_TERMS);
    return error * plan->routines->influence(points, basis, piece.point, plan->tree.stand_ins) <=
           PIECE_TOLERANCE;
}

/* Cuts each piece that the fit relies on too much, and counts them. A single cell cannot be cut. */
static nf_code refine(nf_run *run, const nf_plan *plan, const nf_window *window,
                      const nf_basis *basis, nf_direct_space *space, size_t *cuts, bool *stuck) {
    *cuts = 0;
    for (size_t i = 0; i < space->pieces.count && space->runs.count < MOST_RUNS; i++) {
        nf_piece piece = space->pieces.items[i];
        if (is_reliable(plan, &space->points, window, basis, piece))
            continue;
        if (piece.end - piece.begin == 1) {
            *stuck = true;
            continue;
        }
        NF_TRY(nf_halve_piece(run, plan, space, piece));
        ++*cuts;
    }
    return NF_OK;
}

/* A cell's sums leave at least six terms to the kernel, and what they leave out
 * matters as much as the basis varies within one cell. Nor do they tell how many
 * distinct x a cell holds, so the Gram matrix has to prove that there are enough. */
static bool cells_suffice(const nf_plan *plan, const nf_direct_space *space,
                          const nf_window *window, const nf_basis *basis) {

    static const double SIXTH_TERM_OF_COMPACT_KERNELS = 81.0 / 32; /* at most, from the tricube */
    const nf_points *points = &space->points;
    double half_width = nf_widest_cell(window->kernel) / 2, neglected = 0, mass = 0;
    for (size_t i = 0; i < space->pieces.count; i++) {
        nf_piece piece = space->pieces.items[i];
        double kernel_mass = 0, own = points->mass[piece.point];
        for (size_t k = 0; k < plan->tree.stand_ins; k++)
            kernel_mass += own * fabs(points->work[piece.point + k]);
        mass += kernel_mass;
        neglected += CELL_ROUNDING * kernel_mass;
        if (window->kernel == NF_GAUSSIAN)
            neglected += kernel_mass * gaussian_remainder(distance_of(plan, window, piece),
                                                          half_width, NF_CELL_KERNEL_TERMS);
        else if (plan->shape.inner * plan->shape.outer >= NF_CELL_KERNEL_TERMS)
            neglected += own * (double)plan->tree.stand_ins * SIXTH_TERM_OF_COMPACT_KERNELS *
                         pow(half_width, NF_CELL_KERNEL_TERMS);
    }
    int degree = basis->terms - 1;
    double top = basis->inverse_diagonal[degree];
    double if_too_few = NF_SAME_X * NF_SAME_X * pow(2 * plan->shape.reach, 2 * degree) * mass;
    return top > 0 && neglected * pow(half_width, 2 * degree) * top <= PIECE_TOLERANCE &&
           (degree == 0 || if_too_few * top < 1);
}

static nf_code fit_target(nf_run *run, const nf_plan *plan, const group *all, nf_batch *batch,
                          size_t target, nf_direct_space *space, size_t *shared) {
    int terms = plan->job.degree + 1;
    if (!plan->of_cells)
        terms = nf_distinct_x(plan->job.rows.x + batch->begin[target],
                              (size_t)(batch->end[target] - batch->begin[target]),
                              batch->bandwidth[target], terms);
    if (terms <= plan->job.deriv) {
        nf_blank_target(plan, batch, target, NF_REDUCED);
        return NF_OK;
    }
    nf_window window = nf_window_of(plan, batch, target);
    nf_basis basis;
    bool stuck = false;
    do {
        NF_TRY(nf_gather_window(run, plan, all, batch, target, space, shared));
        nf_factor_window(plan, &space->points, &window, terms, &basis);
        size_t cuts = 0;
        stuck = false;
        NF_TRY(refine(run, plan, &window, &basis, space, &cuts, &stuck));
        if (cuts)
            *shared = 0;
    } while (!*shared);
    nf_estimate_target(plan, &space->points, &window, &basis, batch, target);
    if (plan->of_cells) {
        /* Cells hold no squared weights, so with weights Σℓ² is only bounded above. */
        bool status_unknown =
            batch->status[target] & (NF_REDUCED | (plan->cells_are_weighted ? NF_UNSTABLE : 0));
        batch->pending[target] =
            stuck || status_unknown || !cells_suffice(plan, space, &window, &basis);
    }
    return NF_OK;
}

nf_code nf_fit_directly(nf_run *run, const nf_plan *plan, nf_batch *batch, nf_direct_space *space) {
    for (size_t first = 0; first < batch->count;) {
        if (!batch->pending[first]) {
            first++;
            continue;
        }
        if (batch->begin[first] >= batch->end[first]) {
            batch->pending[first] = false;
            nf_blank_target(plan, batch, first++, NF_EMPTY);
            continue;
        }
        group all = nf_form_group(plan, batch, first);
        NF_TRY(nf_cut_shared_rows(run, plan, &all, &space->runs));
        size_t shared = 0;
        for (size_t target = first; target < all.end; target++) {
            batch->pending[target] = false;
            if (target > first && repeats_previous(batch, target))
                copy_previous(plan, batch, target);
            else
                NF_TRY(fit_target(run, plan, &all, batch, target, space, &shared));
        }
        first = all.end;
    }
    return NF_OK;
}
