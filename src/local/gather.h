/* Gathers the points of neighbouring windows, condensing the rows that they share only once. */
#ifndef NF_LOCAL_GATHER_H
#define NF_LOCAL_GATHER_H

#include "local/tree.h"

/* Scratch that lasts between calls; it starts as {0}. */
typedef struct nf_direct_space {
    nf_points points;
    nf_pieces runs;   /* the rows that a group of windows shares, as they are cut up */
    nf_pieces pieces; /* those that were replaced by quadrature nodes */
} nf_direct_space;

/* Consecutive targets, and the rows that their windows all hold. Rows from
 * `left_end` to `right_begin` are on different sides of different targets. */
typedef struct nf_group {
    size_t first, end, distinct;
    size_t begin, left_end, right_begin, rows_end;
    double widest_piece;
} nf_group;

/* Takes as many pending targets from `first` on as share nearly all their rows. */
nf_group nf_form_group(const nf_plan *plan, const nf_batch *batch, size_t first);

/* The first cut of what the group shares. */
nf_code nf_cut_shared_rows(nf_run *run, const nf_plan *plan, const nf_group *group,
                           nf_pieces *runs);

/* `shared` is how many of the points stand for the shared rows; 0 if they have to be gathered,
 * as at the start of a group and after a cut. */
nf_code nf_gather_window(nf_run *run, const nf_plan *plan, const nf_group *group,
                         const nf_batch *batch, size_t target, nf_direct_space *space,
                         size_t *shared);

nf_code nf_halve_piece(nf_run *run, const nf_plan *plan, nf_direct_space *space, nf_piece piece);

static inline bool nf_repeats_previous(const nf_batch *batch, size_t target) {
    return target > 0 && batch->at[target] == batch->at[target - 1] &&
           batch->bandwidth[target] == batch->bandwidth[target - 1];
}

static inline double nf_piece_width(const nf_plan *plan, nf_piece rows) {
    return plan->last_x[rows.end - 1] - plan->job.rows.x[rows.begin];
}

#endif
