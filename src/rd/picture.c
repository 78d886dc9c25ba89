#include "rd/picture.h"

#include "base/sort.h"

#include <math.h>

/* More bins than this on a side are more points than a plot can show apart. */
enum { MOST_CHOSEN_BINS = 100, CURVE_POINTS = 50 };

/* As many even bins as make their means vary about as much as y does
 * (Calonico, Cattaneo and Titiunik 2015). `y` is centred near the cutoff. */
static size_t mimicking_bins(const nf_rd_design *design, nf_side side, const double *y) {
    const double *x = design->x + design->rows[side].begin;
    size_t count = nf_range_size(design->rows[side]);
    double sum = y[0], squares = y[0] * y[0], roughness = 0;
    for (size_t i = 1; i < count; i++) {
        sum += y[i];
        squares += y[i] * y[i];
        roughness += (x[i] - x[i - 1]) * (y[i] - y[i - 1]) * (y[i] - y[i - 1]);
    }
    double spread = (squares - sum * sum / (double)count) / (double)(count - 1);
    double noise = roughness / (2 * nf_rd_extent(design, side)), n = (double)design->n;
    return (size_t)fmax(1, fmin(MOST_CHOSEN_BINS, ceil(spread / noise * n / pow(log(n), 2))));
}

typedef struct bin {
    nf_side side;
    size_t count;
    double x, y;
} bin;

/* Appends the bins that hold rows. */
static void fill_bins(const nf_rd_design *design, nf_side side, const double *y, size_t wanted,
                      bin *bins, size_t *filled) {
    const double *x = design->x + design->rows[side].begin;
    const double *w = design->w ? design->w + design->rows[side].begin : NULL;
    size_t count = nf_range_size(design->rows[side]);
    double start = side == NF_LEFT ? x[0] : design->cutoff;
    double width = nf_rd_extent(design, side) / (double)wanted;
    for (size_t index = 1, begin = 0; index <= wanted; index++) {
        size_t end =
            index == wanted ? count : nf_count_below(x, count, start + width * (double)index);
        if (end == begin)
            continue;
        double total = 0, sum_x = 0, sum_y = 0;
        for (size_t i = begin; i < end; i++) {
            double weight = w ? w[i] : 1;
            total += weight;
            sum_x += weight * (x[i] - x[begin]);
            sum_y += weight * y[i];
        }
        bins[(*filled)++] = (bin){side, end - begin, x[begin] + sum_x / total, sum_y / total};
        begin = end;
    }
}

static nf_code add_bins(nf_run *run, nf_result *result, const nf_rd_design *design,
                        double *const *y, double level, int given) {
    size_t wanted[NF_SIDES], filled = 0;
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++)
        wanted[side] = given == NF_UNSET ? mimicking_bins(design, side, y[side]) : (size_t)given;
    bin *bins;
    NF_NEW(run, bins, wanted[NF_LEFT] + wanted[NF_RIGHT]);
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++)
        fill_bins(design, side, y[side], wanted[side], bins, &filled);

    nf_table *table;
    const char **sides;
    double *mean_x, *mean_y;
    int32_t *count;
    NF_TRY(nf_add_table(run, result, "bins", filled, &table));
    NF_TRY(nf_add_texts(run, result, table, "side", &sides));
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &mean_x));
    NF_TRY(nf_add_reals(run, result, table, "y", 1, &mean_y));
    NF_TRY(nf_add_integers(run, result, table, "count", 1, &count));
    for (size_t i = 0; i < filled; i++) {
        sides[i] = NF_SIDE_NAMES[bins[i].side];
        mean_x[i] = bins[i].x;
        mean_y[i] = level + bins[i].y;
        count[i] = (int32_t)bins[i].count;
    }
    return NF_OK;
}

/* From the cutoff to the edge of the window or of the data. It overwrites `y`. */
static void trace_curve(const nf_rd_design *design, const nf_rd_polynomial *fit, double bandwidth,
                        double *y, double level, double *x, double *curve) {
    double powers[NF_ORTHOGONAL_TERMS], reach = fmin(bandwidth, nf_rd_extent(design, fit->side));
    nf_orthogonal_remove(&fit->basis, y + (fit->rows.begin - design->rows[fit->side].begin),
                         powers);
    for (int i = 0; i < CURVE_POINTS; i++) {
        int step = fit->side == NF_LEFT ? i - (CURVE_POINTS - 1) : i;
        double offset = reach * ((double)step / (CURVE_POINTS - 1)), value = 0;
        for (size_t k = fit->basis.terms; k-- > 0;)
            value = value * (offset / fit->unit) + powers[k];
        x[i] = design->cutoff + offset;
        curve[i] = level + value;
    }
}

nf_code nf_rd_add_picture(nf_run *run, nf_result *result, const nf_rd_design *design,
                          const nf_rd_estimate *estimate, int bins, double coverage) {
    (void)coverage;
    double *y[NF_SIDES], level = estimate->adjustment.centre[0];
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++)
        NF_TRY(nf_rd_response(run, design, &estimate->adjustment, (nf_rd_mix){1, 0},
                              design->rows[side], &y[side]));
    NF_TRY(add_bins(run, result, design, y, level, bins));

    nf_table *table;
    const char **sides;
    double *x, *curve;
    NF_TRY(nf_add_table(run, result, "curves", (size_t)NF_SIDES * CURVE_POINTS, &table));
    NF_TRY(nf_add_texts(run, result, table, "side", &sides));
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    NF_TRY(nf_add_reals(run, result, table, "estimate", 1, &curve));
    for (size_t i = 0; i < table->rows; i++)
        sides[i] = NF_SIDE_NAMES[i / CURVE_POINTS];
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        size_t first = (size_t)side * CURVE_POINTS;
        trace_curve(design, &estimate->fit[side], estimate->bandwidths.main[side], y[side], level,
                    x + first, curve + first);
    }
    return NF_OK;
}
