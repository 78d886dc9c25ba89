#include "density/histogram.h"

#include <math.h>
#include <string.h>

#include "base/scan.h"

enum {
    LEAST_ROWS = 20000, /* fewer are sorted as quickly */
    MOST_PARTS = 2048,
    FULL_SHARE = 128, /* a cell is full with more than one row in so many */
    CELLS_PER_BANDWIDTH = 20,
    MOST_PASSES = 6
};

/* Has no parts if a double cannot hold the scale. The greatest x falls just inside the last. */
static nf_division divide(double least, double greatest, size_t first, size_t parts) {
    double scale = ((double)parts - 1e-6) / (greatest - least);
    return (nf_division){least, scale, (uint32_t)first, isnormal(scale) ? (uint32_t)parts : 0};
}

/* 0 for a cell that is to stay as it is. */
static size_t parts_needed(const nf_histogram *histogram, const nf_profile *bandwidth,
                           size_t cell) {
    /* Enough that few parts need parts again. */
    static const double TO_SPARE = 16, TO_SPARE_IN_WIDTH = 2;
    const nf_cell_tally *tally = &histogram->tallies[cell];
    if (histogram->divisions[cell].parts || !(tally->greatest > tally->least))
        return 0;
    double excess = (double)tally->rows * FULL_SHARE / (double)histogram->data->rows;
    if (bandwidth) {
        double at_ends[2];
        nf_profile_at(bandwidth, (double[]){tally->least, tally->greatest}, 2, at_ends);
        excess =
            CELLS_PER_BANDWIDTH * (tally->greatest - tally->least) / NF_MIN(at_ends[0], at_ends[1]);
    }
    /* The two points of two rows are those rows. */
    return excess > 1 && tally->rows > 2
               ? (size_t)fmin(ceil((bandwidth ? TO_SPARE_IN_WIDTH : TO_SPARE) * excess), MOST_PARTS)
               : 0;
}

static nf_code add_cells(nf_run *run, nf_histogram *histogram, size_t added) {
    size_t before = histogram->count;
    nf_division *divisions;
    nf_cell_tally *tallies;
    NF_NEW(run, divisions, before + added);
    NF_NEW(run, tallies, before + added);
    for (size_t cell = 0; cell < before; cell++)
        divisions[cell] = histogram->divisions[cell], tallies[cell] = histogram->tallies[cell];
    memset(divisions + before, 0, added * sizeof *divisions);
    histogram->divisions = divisions, histogram->tallies = tallies, histogram->count += added;
    return NF_OK;
}

static nf_code tally_from(nf_run *run, const nf_histogram *histogram, size_t first) {
    nf_tally_job job = {histogram->data,
                        histogram->has_missing,
                        histogram->weight_scale,
                        histogram->root,
                        histogram->divisions,
                        {first, histogram->count},
                        NULL};
    /* A division's parts come after it, so one sweep from the last cell marks all the ways down. */
    uint8_t *wanted;
    NF_NEW(run, wanted, histogram->count);
    for (size_t cell = histogram->count; cell-- > 0;) {
        const nf_division *division = &histogram->divisions[cell];
        wanted[cell] = cell >= first ? NF_TALLIED : 0;
        for (size_t part = 0; part < division->parts && !wanted[cell]; part++)
            wanted[cell] = wanted[division->first + part] ? NF_PASSED_THROUGH : 0;
    }
    job.wanted = wanted;
    return nf_tally_cells(run, &job, histogram->tallies + first);
}

static nf_code refine(nf_run *run, nf_histogram *histogram, const nf_profile *bandwidth,
                      bool *changed) {
    for (int passes = 1; histogram->count; passes++) {
        size_t before = histogram->count, added = 0;
        for (size_t cell = 0; cell < before; cell++)
            added += parts_needed(histogram, bandwidth, cell);
        if (!added)
            break;
        *changed = true;
        if (passes == MOST_PASSES || before + added > histogram->data->rows / 4) {
            histogram->count = 0;
            break;
        }
        NF_TRY(add_cells(run, histogram, added));
        for (size_t cell = 0, next = before; cell < before; cell++) {
            const nf_cell_tally *tally = &histogram->tallies[cell];
            size_t parts = parts_needed(histogram, bandwidth, cell);
            if (parts)
                histogram->divisions[cell] = divide(tally->least, tally->greatest, next, parts);
            next += parts;
        }
        NF_TRY(tally_from(run, histogram, before));
    }
    return NF_OK;
}

/* Whatever is wrong with the rows is left for the sort to name. */
nf_code nf_histogram_build(nf_run *run, const nf_data *data, nf_histogram *histogram) {
    *histogram = (nf_histogram){.data = data};
    if (data->rows < LEAST_ROWS)
        return NF_OK;
    nf_scan x, weights = {1, 1, .finite = true};
    NF_TRY(nf_scan_column(run, data->x, data->rows, &x));
    if (data->weights)
        NF_TRY(nf_scan_column(run, data->weights, data->rows, &weights));
    histogram->has_missing = !x.finite, histogram->weight_scale = 1 / weights.greatest;
    histogram->root = divide(x.least, x.greatest, 0, MOST_PARTS);
    if (!histogram->root.parts || weights.least < 0 || !isnormal(histogram->weight_scale))
        return NF_OK;
    NF_TRY(add_cells(run, histogram, MOST_PARTS));
    NF_TRY(tally_from(run, histogram, 0));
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
        if (histogram->divisions[cell].parts || !(tally->powers[0] > 0))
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
