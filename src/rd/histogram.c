#include "rd/histogram.h"

#include "base/sort.h"
#include "rd/columns.h"

#include <math.h>

enum { MOST_BINS = 25 }; /* on a side */

/* A value of a discrete x that is within this share of a step of a bin's edge lies on it. */
static const double EDGE_TOLERANCE = 1e-6;

/* The least distance between two distinct x. */
static double least_step(const double *x, nf_range rows) {
    double step = INFINITY;
    for (size_t i = rows.begin + 1; i < rows.end; i++)
        step = x[i] > x[i - 1] ? NF_MIN(step, x[i] - x[i - 1]) : step;
    return isinf(step) ? 0 : step;
}

typedef struct bin_grid {
    double width, step;
    size_t bins[NF_SIDES];
} bin_grid;

/* The width is a whole number of steps: otherwise the bins of a discrete x would hold unequal
 * numbers of its values, and look like a comb. A bin that the data end in would look too low. */
static bin_grid lay_bins(const nf_rd_design *design, double bandwidth) {
    double extent[] = {nf_rd_extent(design, NF_LEFT), nf_rd_extent(design, NF_RIGHT)};
    double reach = fmin(2 * bandwidth, fmax(extent[NF_LEFT], extent[NF_RIGHT]));
    nf_range shown = {nf_count_below(design->x, design->n, design->cutoff - reach),
                      nf_count_up_to(design->x, design->n, design->cutoff + reach)};
    double wanted = fmin(MOST_BINS, ceil(sqrt((double)nf_range_size(shown)) / 2));
    bin_grid grid = {.width = reach / fmax(wanted, 1)};
    if (design->distinct[NF_LEFT] + design->distinct[NF_RIGHT] < design->n)
        grid.step = least_step(design->x, shown);
    if (grid.step > EDGE_TOLERANCE * grid.width)
        grid.width = grid.step * ceil(grid.width / grid.step - EDGE_TOLERANCE);
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        double span = fmin(reach, extent[side] + (side == NF_RIGHT ? grid.step : 0));
        grid.bins[side] = (size_t)fmax(1, floor(span / grid.width + EDGE_TOLERANCE));
    }
    return grid;
}

static size_t rows_below(const nf_rd_design *design, const bin_grid *grid, double edge) {
    return edge == design->cutoff
               ? design->rows[NF_LEFT].end
               : nf_count_below(design->x, design->n, edge - EDGE_TOLERANCE * grid->step);
}

nf_code nf_rd_add_histogram(nf_run *run, nf_result *result, const nf_rd_population *population,
                            double bandwidth) {
    const nf_rd_design *design = population->design;
    bin_grid grid = lay_bins(design, bandwidth);
    nf_table *table;
    double *x, *density;
    int32_t *count;
    NF_TRY(nf_rd_add_sided_table(run, result, "density_bins", grid.bins[NF_LEFT],
                                 grid.bins[NF_RIGHT], &table));
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    NF_TRY(nf_rd_add_columns(run, result, table, &(const char *){"estimate"}, 1, NF_UNIT_SLOPE,
                             &density));
    NF_TRY(nf_add_integers(run, result, table, "count", 1, &count));
    for (size_t bin = 0; bin < table->rows; bin++) {
        double place = (double)bin - (double)grid.bins[NF_LEFT];
        nf_range rows = {rows_below(design, &grid, design->cutoff + place * grid.width),
                         rows_below(design, &grid, design->cutoff + (place + 1) * grid.width)};
        x[bin] = design->cutoff + (place + 0.5) * grid.width;
        density[bin] = nf_rd_weight_of(design, rows) / population->weight / grid.width;
        count[bin] = (int32_t)nf_range_size(rows);
    }
    return NF_OK;
}
