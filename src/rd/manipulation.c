#include "rd/manipulation.h"

#include "base/distributions.h"
#include "base/sort.h"
#include "rd/columns.h"
#include "rd/density_bandwidth.h"
#include "rd/histogram.h"

#include <math.h>

enum { DEGREE = NF_DENSITY_DEGREE + 1, CURVE_POINTS = 25 };

/* With fewer rows or clusters in a window, the normal is a poor guide to the statistic. */
enum { FEW_ROWS = NF_DENSITY_SPARE_X + DEGREE, FEW_CLUSTERS = 10 };

/* Over the nearest quarter of its rows, a sound fit misses by this many standard errors in about
 * one sample of a hundred: it has followed those rows. */
static const double MOST_MISS = 1.25;
enum { NEAREST_PART = 4 };

typedef struct test {
    nf_result *result;
    nf_rd_population population;
    nf_side_density fits[NF_SIDES];
    double critical;
} test;

/* `offsets` are from the cutoff, one for each row of the table. */
static nf_code add_densities(nf_run *run, const test *done, nf_table *table,
                             const double *offsets) {
    static const char *const NAMES[] = {"estimate", "se", "lower", "upper"};
    double *column[NF_COUNT(NAMES)];
    /* Like slopes, densities are per unit of x. */
    NF_TRY(
        nf_rd_add_columns(run, done->result, table, NAMES, NF_COUNT(NAMES), NF_UNIT_SLOPE, column));
    for (size_t i = 0; i < table->rows; i++) {
        const nf_side_density *fit = &done->fits[i >= table->rows / NF_SIDES];
        double density = nf_side_density_at(fit, offsets[i], 0);
        double se = sqrt(nf_side_density_variance(fit, offsets[i])), margin = done->critical * se;
        double cells[] = {density, se, density - margin, density + margin};
        for (size_t j = 0; j < NF_COUNT(NAMES); j++)
            column[j][i] = cells[j] / done->population.unit;
    }
    return NF_OK;
}

static nf_code add_sides(nf_run *run, const test *done) {
    nf_table *table;
    double *bandwidth;
    int32_t *count, *rows;
    NF_TRY(nf_rd_add_sided_table(run, done->result, "density", 1, 1, &table));
    NF_TRY(add_densities(run, done, table, (double[NF_SIDES]){0}));
    NF_TRY(nf_add_reals(run, done->result, table, "bandwidth", 1, &bandwidth));
    NF_TRY(nf_add_integers(run, done->result, table, "count", 1, &count));
    NF_TRY(nf_add_integers(run, done->result, table, "rows", 1, &rows));
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        bandwidth[side] = done->fits[side].bandwidth;
        count[side] = (int32_t)nf_range_size(done->fits[side].rows);
        rows[side] = (int32_t)nf_range_size(done->population.design->rows[side]);
    }
    return NF_OK;
}

/* From the cutoff to the edge of the window or of the data. */
static nf_code add_curves(nf_run *run, const test *done) {
    const nf_rd_design *design = done->population.design;
    nf_table *table;
    double *x, offsets[NF_SIDES * CURVE_POINTS];
    NF_TRY(nf_rd_add_sided_table(run, done->result, "density_curves", CURVE_POINTS, CURVE_POINTS,
                                 &table));
    NF_TRY(nf_add_reals(run, done->result, table, "x", 1, &x));
    for (int i = 0; i < NF_SIDES * CURVE_POINTS; i++) {
        nf_side side = i < CURVE_POINTS ? NF_LEFT : NF_RIGHT;
        int step = i - CURVE_POINTS + (side == NF_LEFT);
        offsets[i] = fmin(done->fits[side].bandwidth, nf_rd_extent(design, side)) *
                     ((double)step / (CURVE_POINTS - 1));
        x[i] = design->cutoff + offsets[i];
    }
    return add_densities(run, done, table, offsets);
}

static nf_code note_thin_side(nf_run *run, const test *done, const nf_side_density *fit) {
    const nf_rd_design *design = done->population.design;
    size_t rows = nf_range_size(fit->rows), clusters = FEW_CLUSTERS;
    if (!fit->determined)
        return nf_add_notice(run, done->result, NF_NOTICE_THIN_DATA,
                             "there is no manipulation test: to the %s of the cutoff, the x are "
                             "too few or too tightly bunched for a density (%zu distinct)",
                             NF_SIDE_NAMES[fit->side],
                             nf_rd_count_distinct(design, fit->rows, rows));
    if (design->cluster)
        NF_TRY(nf_rd_count_clusters(run, design, fit->rows, &clusters));
    if (rows >= FEW_ROWS && clusters >= FEW_CLUSTERS)
        return NF_OK;
    return nf_add_notice(run, done->result, NF_NOTICE_THIN_DATA,
                         "the %s side's density rests on only %zu %s, so the manipulation test "
                         "is unreliable",
                         NF_SIDE_NAMES[fit->side], rows < FEW_ROWS ? rows : clusters,
                         rows < FEW_ROWS ? "rows" : "clusters");
}

/* The bandwidths start from a normal reference, which a long tail or a spike misleads. The fit then
 * misses the mean density of the rows nearest the cutoff. */
static bool misses_nearest_rows(const nf_rd_population *population, const nf_side_density *fit) {
    const nf_rd_design *design = population->design;
    size_t rows = nf_range_size(fit->rows) / NEAREST_PART;
    if (rows < FEW_ROWS)
        return false;
    const double *x =
        design->x + (fit->side == NF_LEFT ? fit->rows.end - 1 - rows : fit->rows.begin);
    nf_range between = {nf_count_up_to(design->x, design->n, x[0]),
                        nf_count_up_to(design->x, design->n, x[rows])};
    double fitted = nf_side_density_at(fit, x[rows] - design->cutoff, -1) -
                    nf_side_density_at(fit, x[0] - design->cutoff, -1);
    double share = nf_rd_weight_of(design, between) / population->weight;
    double se = sqrt(nf_side_density_variance(fit, 0)) * ((x[rows] - x[0]) / population->unit);
    double count_se = share / sqrt((double)nf_range_size(between));
    return fabs(share - fitted) > MOST_MISS * hypot(se, count_se);
}

static nf_code note_poor_fit(nf_run *run, const test *done) {
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++)
        if (misses_nearest_rows(&done->population, &done->fits[side]))
            return nf_add_notice(run, done->result, NF_NOTICE_OVERSMOOTHED,
                                 "the %s side's density does not follow the rows nearest the "
                                 "cutoff, so the manipulation test is unreliable: look at its plot "
                                 "for a spike, and transform an x that has a long tail",
                                 NF_SIDE_NAMES[side]);
    return NF_OK;
}

static nf_code add_verdict(nf_run *run, const test *done) {
    const nf_side_density *left = &done->fits[NF_LEFT], *right = &done->fits[NF_RIGHT];
    double variance = nf_side_density_variance(left, 0) + nf_side_density_variance(right, 0) -
                      2 * nf_side_density_covariance(&done->population, done->fits);
    double z = (nf_side_density_at(right, 0, 0) - nf_side_density_at(left, 0, 0)) / sqrt(variance);
    NF_TRY(nf_add_number(run, done->result, "density_z", z));
    NF_TRY(nf_add_number(run, done->result, "density_p_value", 2 * nf_normal_tail(fabs(z))));
    NF_TRY(note_thin_side(run, done, left));
    NF_TRY(note_thin_side(run, done, right));
    return note_poor_fit(run, done);
}

/* Who has an outcome may itself change at the cutoff, and that is not sorting. */
static nf_code restore_dropped_rows(nf_run *run, const nf_data *data, const nf_options *options,
                                    nf_rd_design *design) {
    if (design->n == data->rows)
        return NF_OK;
    nf_data running = {.rows = data->rows,
                       .x = data->x,
                       .predictors = data->predictors,
                       .weights = data->weights,
                       .cluster = data->cluster};
    return nf_rd_prepare(run, &running, options, design);
}

nf_code nf_rd_add_manipulation(nf_run *run, nf_result *result, const nf_data *data,
                               const nf_options *options, const nf_rd_design *design) {
    const nf_block *mark = nf_mark(run);
    nf_rd_design everyone = *design;
    test done = {result, .critical = -nf_normal_quantile((1 - options->level) / 2)};
    double bandwidths[NF_SIDES];
    NF_TRY(restore_dropped_rows(run, data, options, &everyone));
    NF_TRY(nf_rd_population_of(run, &everyone, &done.population));
    NF_TRY(nf_rd_density_bandwidths(run, &done.population, bandwidths));
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        done.fits[side] = nf_side_density_fit(&done.population, side, bandwidths[side], DEGREE);
        NF_TRY(nf_side_density_jackknife(run, &done.population, &done.fits[side]));
    }
    NF_TRY(add_verdict(run, &done));
    NF_TRY(add_sides(run, &done));
    NF_TRY(add_curves(run, &done));
    NF_TRY(nf_rd_add_histogram(run, result, &done.population,
                               fmax(bandwidths[NF_LEFT], bandwidths[NF_RIGHT])));
    nf_release(run, mark);
    return NF_OK;
}
