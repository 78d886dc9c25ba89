#include "local/gather.h"

#include <math.h>

#include "base/sort.h"

enum {
    FEW_ROWS = 128,        /* a window this small is summed row by row */
    MOST_LOOSE = 96,       /* rows that the windows of a group may leave unshared */
    LEAST_TO_CONDENSE = 4, /* targets that repay condensing what they share */
    EVEN_SHARE = 2048 /* a run is even if each quarter of its width has this share of its rows */
};

static nf_group group_of_one(const nf_plan *plan, const nf_batch *batch, size_t target) {
    size_t begin = (size_t)batch->begin[target], end = (size_t)batch->end[target];
    size_t middle = plan->kinked ? (size_t)batch->middle[target] : begin;
    double widest = plan->job.window.kernel == NF_GAUSSIAN
                        ? NF_WIDEST_GAUSSIAN_PIECE * batch->bandwidth[target]
                        : INFINITY;
    return (nf_group){target, target + 1, 1, begin, middle, middle, end, widest};
}

nf_group nf_form_group(const nf_plan *plan, const nf_batch *batch, size_t first) {
    nf_group group = group_of_one(plan, batch, first);
    size_t lowest = group.begin, highest = group.rows_end;
    for (; group.end < batch->count && batch->pending[group.end]; group.end++) {
        if (nf_repeats_previous(batch, group.end))
            continue;
        nf_group next = group_of_one(plan, batch, group.end);
        lowest = NF_MIN(lowest, next.begin);
        highest = NF_MAX(highest, next.rows_end);
        next = (nf_group){first,
                          group.end,
                          group.distinct + 1,
                          NF_MAX(group.begin, next.begin),
                          NF_MIN(group.left_end, next.left_end),
                          NF_MAX(group.right_begin, next.right_begin),
                          NF_MIN(group.rows_end, next.rows_end),
                          NF_MIN(group.widest_piece, next.widest_piece)};
        if (!plan->kinked)
            next.left_end = next.right_begin = next.begin;
        size_t loose =
            (next.begin - lowest) + (next.right_begin - next.left_end) + (highest - next.rows_end);
        if (plan->of_cells || next.rows_end < next.begin + FEW_ROWS || loose > MOST_LOOSE ||
            next.left_end < next.begin || next.right_begin > next.rows_end)
            break;
        group = next;
    }
    return group;
}

/* The first row past this fraction of the width, leaving a row on each side. */
static size_t row_at(const nf_plan *plan, nf_piece rows, double fraction) {
    const double *x = plan->job.rows.x + rows.begin;
    return rows.begin + 1 +
           nf_count_below(x + 1, rows.end - rows.begin - 2,
                          x[0] + fraction * nf_piece_width(plan, rows));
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
    if (count <= plan->tree.quadrature_nodes || nf_piece_width(plan, rows) == 0)
        return 0;
    size_t half = row_at(plan, rows, 0.5);
    if (nf_piece_width(plan, rows) > widest)
        return half;
    size_t quarter = row_at(plan, rows, 0.25), three_quarters = row_at(plan, rows, 0.75);
    size_t least = NF_MIN(NF_MIN(quarter - rows.begin, half - quarter),
                          NF_MIN(three_quarters - half, rows.end - three_quarters));
    return least * EVEN_SHARE < count ? half : 0;
}

nf_code nf_cut_shared_rows(nf_run *run, const nf_plan *plan, const nf_group *group,
                           nf_pieces *runs) {
    enum { MOST_EARLY_CUTS = 96 };
    runs->count = 0;
    if (group->begin < group->left_end)
        NF_TRY(nf_pieces_add(run, runs, (nf_piece){group->begin, group->left_end, 0}));
    if (group->right_begin < group->rows_end)
        NF_TRY(nf_pieces_add(run, runs, (nf_piece){group->right_begin, group->rows_end, 0}));
    for (size_t i = 0; group->distinct >= LEAST_TO_CONDENSE && i < runs->count;) {
        size_t row = runs->count < MOST_EARLY_CUTS
                         ? uneven_at(plan, runs->items[i], group->widest_piece)
                         : 0;
        if (row)
            NF_TRY(cut_runs(run, runs, row));
        else
            i++;
    }
    return NF_OK;
}

static nf_code gather_shared_rows(nf_run *run, const nf_plan *plan, const nf_group *group,
                                  nf_direct_space *space) {
    nf_points *points = &space->points;
    points->count = space->pieces.count = 0;
    points->centre = group->begin;
    for (size_t i = 0; i < space->runs.count; i++) {
        nf_piece rows = space->runs.items[i];
        if (group->distinct >= LEAST_TO_CONDENSE &&
            nf_piece_width(plan, rows) <= group->widest_piece)
            NF_TRY(nf_gather_condensed(run, plan, points, rows.begin, rows.end, &space->pieces));
        else
            NF_TRY(nf_gather_rows(run, plan, points, rows.begin, rows.end, group->widest_piece,
                                  &space->pieces));
    }
    return NF_OK;
}

static nf_code gather_own_rows(nf_run *run, const nf_plan *plan, const nf_group *group,
                               const nf_batch *batch, size_t target, nf_points *points) {
    const nf_piece own[] = {{(size_t)batch->begin[target], group->begin, 0},
                            {group->left_end, group->right_begin, 0},
                            {group->rows_end, (size_t)batch->end[target], 0}};
    for (size_t i = 0; i < NF_COUNT(own); i++)
        NF_TRY(nf_gather_rows(run, plan, points, own[i].begin, own[i].end, INFINITY, NULL));
    return NF_OK;
}

nf_code nf_gather_window(nf_run *run, const nf_plan *plan, const nf_group *group,
                         const nf_batch *batch, size_t target, nf_direct_space *space,
                         size_t *shared) {
    if (!*shared) {
        NF_TRY(gather_shared_rows(run, plan, group, space));
        *shared = space->points.count;
    }
    space->points.count = *shared;
    return gather_own_rows(run, plan, group, batch, target, &space->points);
}

nf_code nf_halve_piece(nf_run *run, const nf_plan *plan, nf_direct_space *space, nf_piece piece) {
    return cut_runs(run, &space->runs, row_at(plan, piece, 0.5));
}
