#include "density/tally.h"

#include <math.h>

enum {
    BLOCK = 256,
    MOST_SHARES = 16,
    ROWS_PER_CELL = 128 /* repay clearing and merging a share's table */
};

/* Rows on their way down the tree. They are sorted out by counting and not by branching, since
 * which way a row goes cannot be foreseen. */
typedef struct rows_in_cells {
    size_t count;
    double x[BLOCK], w[BLOCK], place[BLOCK];
    uint32_t cell[BLOCK];
} rows_in_cells;

static inline void put(rows_in_cells *rows, size_t i, const nf_division *within, double x) {
    double place = (x - within->least) * within->scale;
    int32_t part = (int32_t)place;
    rows->x[i] = x, rows->place[i] = place - part, rows->cell[i] = within->first + (uint32_t)part;
}

static void enter(const nf_tally_job *job, nf_range range, rows_in_cells *rows) {
    const double *x = job->data->x + range.begin, *w = job->data->weights;
    const nf_division root = job->root;
    size_t count = 0, given = range.end - range.begin;
    if (w || job->has_missing) {
        for (size_t i = 0; i < given; i++) {
            double weight = w ? w[range.begin + i] * job->weight_scale : 1;
            rows->x[count] = x[i], rows->w[count] = weight;
            count += !isnan(x[i]) && (!w || w[range.begin + i] > 0);
        }
        x = rows->x, given = count;
    }
    /* The analyser does not see that a count grows by 1 at most, here or in descend. */
    for (size_t i = 0; i < given; i++)
        put(rows, i, &root, x[i]); // NOLINT(clang-analyzer-core.CallAndMessage)
    rows->count = given;
}

static inline void add_row(nf_cell_tally *tally, double x, double s, double w) {
    typedef double pair __attribute__((vector_size(2 * sizeof(double)), may_alias));
    pair *powers = (pair *)tally->powers, low = {w, w * s};
    powers[0] += low, powers[1] += low * (s * s);
    tally->rows++;
    tally->greatest = NF_MAX(x, tally->greatest);
    if (x <= tally->least)
        tally->at_least = x < tally->least ? 1 : tally->at_least + 1, tally->least = x;
}

/* `chosen` lists the rows; NULL stands for the first `count`. */
static inline __attribute__((always_inline)) void add_rows(const nf_tally_job *job,
                                                           const rows_in_cells *rows,
                                                           const uint16_t *chosen, size_t count,
                                                           nf_cell_tally *tallies) {
    size_t first = job->cells.begin;
    for (size_t k = 0; !job->data->weights && k < count; k++) {
        size_t i = chosen ? chosen[k] : k;
        add_row(&tallies[rows->cell[i] - first], rows->x[i], rows->place[i], 1);
    }
    for (size_t k = 0; job->data->weights && k < count; k++) {
        size_t i = chosen ? chosen[k] : k;
        nf_cell_tally *tally = &tallies[rows->cell[i] - first];
        add_row(tally, rows->x[i], rows->place[i], rows->w[i]);
        tally->squared_weight += rows->w[i] * rows->w[i];
    }
}

/* Adds the rows that have arrived, and takes those that have not one level down. */
static void descend(const nf_tally_job *job, rows_in_cells *rows, nf_cell_tally *tallies) {
    uint16_t arrived[BLOCK], passing[BLOCK];
    size_t arrivals = 0, count = 0, given = rows->count;
    const uint8_t *wanted = job->wanted;
    for (size_t i = 0; i < given; i++) {
        size_t want = wanted[rows->cell[i]];
        arrived[arrivals] = passing[count] = (uint16_t)i;
        arrivals += want & NF_TALLIED, count += want / NF_PASSED_THROUGH;
    }
    add_rows(job, rows, arrived, arrivals, tallies);
    const nf_division *divisions = job->divisions;
    for (size_t k = 0; k < count; k++) // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.*)
        put(rows, k, &divisions[rows->cell[passing[k]]], rows->x[passing[k]]);
    for (size_t k = 0; job->data->weights && k < count; k++)
        rows->w[k] = rows->w[passing[k]];
    rows->count = count;
}

typedef struct pass {
    const nf_tally_job *job;
    size_t share;
    nf_cell_tally *tables[MOST_SHARES];
} pass;

static nf_code tally_share(nf_run *worker, void *context, size_t share) {
    (void)worker;
    const pass *whole = context;
    const nf_tally_job *job = whole->job;
    nf_cell_tally *tallies = whole->tables[share];
    size_t cells = job->cells.end - job->cells.begin;
    for (size_t cell = 0; cell < cells; cell++)
        tallies[cell] = (nf_cell_tally){.greatest = -INFINITY, .least = INFINITY};
    nf_range range = nf_chunk(job->data->rows, whole->share, share);
    for (size_t row = range.begin; row < range.end; row += BLOCK) {
        rows_in_cells rows;
        enter(job, (nf_range){row, NF_MIN(row + BLOCK, range.end)}, &rows);
        if (job->cells.begin == 0)
            add_rows(job, &rows, NULL, rows.count, tallies);
        while (job->cells.begin > 0 && rows.count)
            descend(job, &rows, tallies);
    }
    for (size_t cell = 0; !job->data->weights && cell < cells; cell++)
        tallies[cell].squared_weight = tallies[cell].rows;
    return NF_OK;
}

static void merge(nf_cell_tally *into, const nf_cell_tally *from) {
    for (size_t j = 0; j < NF_COUNT(into->powers); j++)
        into->powers[j] += from->powers[j];
    into->rows += from->rows, into->squared_weight += from->squared_weight;
    into->greatest = NF_MAX(into->greatest, from->greatest);
    into->at_least = (into->least <= from->least ? into->at_least : 0) +
                     (from->least <= into->least ? from->at_least : 0);
    into->least = NF_MIN(into->least, from->least);
}

nf_code nf_tally_cells(nf_run *run, const nf_tally_job *job, nf_cell_tally *tallies) {
    size_t rows = job->data->rows, cells = job->cells.end - job->cells.begin;
    size_t shares = NF_MAX(2, NF_MIN(MOST_SHARES, rows / (ROWS_PER_CELL * cells)) / 2 * 2);
    pass whole = {job, nf_chunk_count(rows, shares), {tallies}};
    nf_block *mark = nf_mark(run);
    for (size_t i = 1; i < shares; i++)
        NF_NEW(run, whole.tables[i], cells);
    NF_TRY(nf_parallel(run, shares, 2 * (double)rows, tally_share, &whole));
    for (size_t i = 1; i < shares; i++)
        for (size_t cell = 0; cell < cells; cell++)
            merge(&tallies[cell], &whole.tables[i][cell]);
    nf_release(run, mark);
    return NF_OK;
}
