/* The likelihood rises without end along any polynomial that is at least 0 at each success and at
 * most 0 at each failure (Albert and Anderson 1984). Only the zero polynomial can be so if it needs
 * as many roots as it has terms. */
#include "likelihood/overlap.h"

#include "base/sort.h"
#include "local/plan.h"

nf_code nf_outcomes_index(nf_run *run, const nf_counts *counts, nf_outcomes *outcomes) {
    const nf_rows *rows = &counts->rows;
    double most = counts->family == NF_BINOMIAL ? 1 : INFINITY;
    uint32_t *failures, *successes, failure = (uint32_t)rows->n, success = failure;
    NF_NEW(run, failures, rows->n + 1);
    NF_NEW(run, successes, rows->n + 1);
    failures[rows->n] = successes[rows->n] = failure;
    for (uint32_t row = failure; row-- > 0;) {
        /* Arithmetic, since a branch on the outcomes could not be predicted. */
        failures[row] = failure -= (failure - row) * (rows->y[row] < most);
        successes[row] = success -= (success - row) * (rows->y[row] > 0);
    }
    *outcomes = (nf_outcomes){rows->x, {failures, successes}};
    return NF_OK;
}

typedef struct stretch {
    const nf_outcomes *outcomes;
    size_t begin, end;
    double same; /* x this close count as one */
} stretch;

static size_t next_distinct(const stretch *rows, size_t row) {
    const double *x = rows->outcomes->x;
    if (row + 1 == rows->end || x[row + 1] - x[row] > rows->same)
        return row + 1;
    return row + nf_count_up_to(x + row, rows->end - row, x[row] + rows->same);
}

/* True if the outcome changes `roots` times along distinct x, starting from the one given. */
static bool alternates(const stretch *rows, int outcome, int roots) {
    size_t row = rows->outcomes->next[outcome][rows->begin];
    for (; roots > 0 && row < rows->end; roots--) {
        outcome = !outcome;
        row = rows->outcomes->next[outcome][next_distinct(rows, row)];
    }
    return row < rows->end;
}

/* True if each of the first `roots` distinct x has both outcomes. */
static bool starts_mixed(const stretch *rows, int roots) {
    const uint32_t *const *next = rows->outcomes->next;
    for (size_t row = rows->begin; roots > 0 && row < rows->end; roots--) {
        size_t last = NF_MAX(next[0][row], next[1][row]);
        row = next_distinct(rows, row);
        if (last >= row)
            return false;
    }
    return roots == 0;
}

nf_overlap nf_overlap_of(const nf_outcomes *outcomes, size_t begin, size_t end, int terms,
                         double bandwidth) {
    if (outcomes->next[1][begin] >= end)
        return NF_NO_SUCCESS;
    if (outcomes->next[0][begin] >= end)
        return NF_NO_FAILURE;
    stretch rows = {outcomes, begin, end, NF_SAME_X * bandwidth};
    return alternates(&rows, 0, terms) || alternates(&rows, 1, terms) || starts_mixed(&rows, terms)
               ? NF_OVERLAPPING
               : NF_SEPARATED;
}
