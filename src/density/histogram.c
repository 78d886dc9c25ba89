#include "density/histogram.h"

#include <float.h>
#include <string.h>

#include "base/parallel.h"
#include "base/scan.h"
#include "smooth/sample.h"

enum {
    LEAST_ROWS = 20000, /* fewer are sorted as quickly */
    MOST_PARTS = 2048,
    FULL_SHARE = 128, /* a cell is full with more than one row in so many */
    CELLS_PER_BANDWIDTH = 32,
    MOST_PASSES = 6,
    SHARES = 16,
    ROWS_PER_CELL = 128 /* repay clearing and merging a share's table */
};

static const nf_cell_tally NO_ROWS = {.greatest = -INFINITY, .least = INFINITY};

static inline void add_row(const nf_histogram *histogram, nf_cell_tally *tallies, double x,
                           double w) {
    const nf_division *within = &histogram->root;
    double place;
    uint32_t cell;
    do {
        place = (x - within->least) * within->scale;
        int32_t part = (int32_t)place;
        place -= part, cell = within->first + (uint32_t)part;
        within = &histogram->divisions[cell];
    } while (within->parts);
    nf_cell_tally *tally = &tallies[cell];
    double first = w * place, second = first * place;
    tally->powers[0] += w, tally->powers[1] += first;
    tally->powers[2] += second, tally->powers[3] += second * place;
    tally->rows += 1, tally->squared_weight += w * w;
    tally->greatest = NF_MAX(x, tally->greatest);
    if (x <= tally->least)
        tally->at_least = x < tally->least ? 1 : tally->at_least + 1, tally->least = x;
}

static void merge(nf_cell_tally *into, const nf_cell_tally *from) {
    for (size_t j = 0; j < NF_COUNT(into->powers); j++)
        into->powers[j] += from->powers[j];
    into->rows += from->rows, into->squared_weight += from->squared_weight;
    into->greatest = NF_MAX(into->greatest, from->greatest);
    if (from->least <= into->least)
        into->at_least = from->at_least + (from->least < into->least ? 0 : into->at_least);
    into->least = NF_MIN(into->least, from->least);
}

typedef struct pass {
    const nf_histogram *histogram;
    size_t share;
    nf_cell_tally *tables[SHARES];
} pass;

static nf_code tally_share(nf_run *worker, void *context, size_t share) {
    (void)worker;
    const pass *job = context;
    const nf_histogram histogram = *job->histogram;
    const double *x = histogram.data->x, *w = histogram.data->weights;
    nf_cell_tally *tallies = job->tables[share];
    for (size_t cell = 0; cell < histogram.count; cell++)
        tallies[cell] = NO_ROWS;
    nf_range rows = nf_chunk(histogram.data->rows, job->share, share);
    for (size_t row = rows.begin; !w && row < rows.end; row++)
        if (!isnan(x[row]))
            add_row(&histogram, tallies, x[row], 1);
    for (size_t row = rows.begin; w && row < rows.end; row++)
        if (!isnan(x[row]) && w[row] > 0)
            add_row(&histogram, tallies, x[row], w[row] * histogram.weight_scale);
    return NF_OK;
}

static nf_code tally_rows(nf_run *run, nf_histogram *histogram) {
    size_t rows = histogram->data->rows, cells = histogram->count;
    size_t shares = NF_MAX(2, NF_MIN(SHARES, rows / (ROWS_PER_CELL * cells)) / 2 * 2);
    pass job = {histogram, .share = nf_chunk_count(rows, shares)};
    NF_NEW(run, histogram->tallies, cells);
    nf_block *mark = nf_mark(run);
    job.tables[0] = histogram->tallies;
    for (size_t i = 1; i < shares; i++)
        NF_NEW(run, job.tables[i], cells);
    NF_TRY(nf_parallel(run, shares, 2 * (double)rows, tally_share, &job));
    for (size_t i = 1; i < shares; i++)
        for (size_t cell = 0; cell < cells; cell++)
            merge(&histogram->tallies[cell], &job.tables[i][cell]);
    nf_release(run, mark);
    return NF_OK;
}

/* Has no parts if a double cannot hold the scale. The greatest x falls just inside the last. */
static nf_division divide(double least, double greatest, size_t first, size_t parts) {
    double scale = ((double)parts - 1e-6) / (greatest - least);
    return (nf_division){least, scale, (uint32_t)first, isnormal(scale) ? (uint32_t)parts : 0};
}

/* 0 for a cell that is to stay whole. */
static size_t parts_needed(const nf_histogram *histogram, const nf_profile *bandwidth,
                           const nf_cell_tally *tally) {
    /* Enough that few parts need parts again. */
    static const double TO_SPARE = 16, TO_SPARE_IN_WIDTH = 1.25;
    if (!(tally->greatest > tally->least))
        return 0;
    double excess = tally->rows * FULL_SHARE / (double)histogram->data->rows, spare = TO_SPARE;
    if (bandwidth) {
        double at_ends[2];
        nf_profile_at(bandwidth, (double[]){tally->least, tally->greatest}, 2, at_ends);
        excess =
            CELLS_PER_BANDWIDTH * (tally->greatest - tally->least) / NF_MIN(at_ends[0], at_ends[1]);
        spare = TO_SPARE_IN_WIDTH;
    }
    return excess > 1 ? (size_t)fmin(ceil(spare * excess), MOST_PARTS) : 0;
}

static nf_code refine(nf_run *run, nf_histogram *histogram, const nf_profile *bandwidth,
                      bool *changed) {
    for (int passes = 1; histogram->count; passes++) {
        size_t before = histogram->count, count = before;
        for (size_t cell = 0; cell < before; cell++)
            count += parts_needed(histogram, bandwidth, &histogram->tallies[cell]);
        if (count == before)
            break;
        *changed = true, histogram->count = 0;
        if (passes == MOST_PASSES || count > histogram->data->rows / 4)
            break;
        nf_division *divisions;
        NF_NEW(run, divisions, count);
        memcpy(divisions, histogram->divisions, before * sizeof *divisions);
        memset(divisions + before, 0, (count - before) * sizeof *divisions);
        for (size_t cell = 0, next = before; cell < before; cell++) {
            const nf_cell_tally *tally = &histogram->tallies[cell];
            size_t parts = parts_needed(histogram, bandwidth, tally);
            if (parts)
                divisions[cell] = divide(tally->least, tally->greatest, next, parts);
            next += parts;
        }
        histogram->divisions = divisions, histogram->count = count;
        NF_TRY(tally_rows(run, histogram));
    }
    return NF_OK;
}

/* Whatever is wrong with the rows is left for the sort to name. */
nf_code nf_histogram_build(nf_run *run, const nf_data *data, nf_histogram *histogram) {
    *histogram = (nf_histogram){data, .weight_scale = 1};
    if (data->rows < LEAST_ROWS)
        return NF_OK;
    nf_scan x, weights = {1, 1, .finite = true};
    NF_TRY(nf_scan_column(run, data->x, data->rows, &x));
    if (data->weights)
        NF_TRY(nf_scan_column(run, data->weights, data->rows, &weights));
    histogram->weight_scale = 1 / weights.greatest;
    histogram->root = divide(x.least, x.greatest, 0, MOST_PARTS);
    if (!histogram->root.parts || weights.least < 0 || !isnormal(histogram->weight_scale))
        return NF_OK;
    histogram->count = MOST_PARTS;
    NF_NEW(run, histogram->divisions, histogram->count);
    memset(histogram->divisions, 0, histogram->count * sizeof *histogram->divisions);
    NF_TRY(tally_rows(run, histogram));
    double kept = 0;
    for (size_t cell = 0; cell < histogram->count; cell++)
        kept += histogram->tallies[cell].rows;
    if (kept < LEAST_ROWS)
        histogram->count = 0;
    return refine(run, histogram, NULL, &(bool){false});
}

nf_code nf_histogram_resolve(nf_run *run, nf_histogram *histogram, const nf_profile *bandwidth,
                             bool *changed) {
    *changed = false;
    return refine(run, histogram, bandwidth, changed);
}

typedef struct listing {
    nf_clumps *clumps;
    double *x, *w;
} listing;

static void add_point(listing *list, double x, double w) {
    size_t point = list->clumps->points.n++;
    list->x[point] = x, list->w[point] = w;
}

/* Gauss's rule for the cell's own rows: two points that have their first three moments. */
static void add_points(listing *list, const nf_cell_tally *tally, double start, double width) {
    static const double LEAST_VARIANCE = 1e-8;
    double w = tally->powers[0], mean = tally->powers[1] / w, second = tally->powers[2] / w;
    double variance = second - mean * mean, centre = start + mean * width;
    if (tally->least == tally->greatest || !(variance > LEAST_VARIANCE)) {
        add_point(list, fmin(fmax(centre, tally->least), tally->greatest), w);
        return;
    }
    double lean = (tally->powers[3] / w - mean * (second + 2 * variance)) / variance / 2;
    double reach = sqrt(variance + lean * lean);
    for (int side = -1; side <= 1; side += 2)
        add_point(list,
                  fmin(fmax(centre + (lean + side * reach) * width, tally->least), tally->greatest),
                  w * fmax(0, reach - side * lean) / (2 * reach));
}

/* It goes no deeper than there were passes. NOLINTNEXTLINE(misc-no-recursion) */
static void list_parts(const nf_histogram *histogram, const nf_division *division, listing *list) {
    for (size_t part = 0; part < division->parts; part++) {
        size_t cell = division->first + part;
        const nf_cell_tally *tally = &histogram->tallies[cell];
        list_parts(histogram, &histogram->divisions[cell], list);
        if (!(tally->powers[0] > 0))
            continue;
        list->clumps->items[list->clumps->count++] =
            (nf_clump){tally->least,
                       tally->greatest,
                       .rows = tally->rows,
                       .weight = tally->powers[0],
                       .squared_weight = tally->squared_weight,
                       .tied = tally->at_least};
        add_points(list, tally, division->least + (double)part / division->scale,
                   1 / division->scale);
    }
}

nf_code nf_clumps_of_histogram(nf_run *run, const nf_histogram *histogram, nf_clumps *clumps) {
    listing list = {.clumps = clumps};
    NF_NEW(run, list.x, 2 * histogram->count);
    NF_NEW(run, list.w, 2 * histogram->count);
    *clumps = (nf_clumps){.points = {.x = list.x, .w = list.w}};
    NF_NEW(run, clumps->items, histogram->count);
    list_parts(histogram, &histogram->root, &list);
    nf_total_clumps(clumps);
    return NF_OK;
}
