#include "rd/picture.h"

#include "base/distributions.h"
#include "kernel/kernel.h"
#include "linalg/products.h"
#include "rd/bins.h"
#include "rd/columns.h"

#include <math.h>

enum { CURVE_POINTS = 50, MOST_TERMS = NF_MAX_DEGREE + 1 };
enum { VALUE, SE, LOWER, UPPER, COLUMNS };

/* The interval from fewer rows or clusters than this would dwarf the picture. */
static const double LEAST_UNITS = 4;

static const char *const TREATMENT_NAMES[COLUMNS] = {"treatment", "treatment_se", "treatment_lower",
                                                     "treatment_upper"};

typedef struct picture {
    nf_result *result;
    const nf_rd_design *design;
    const nf_rd_estimate *estimate;
    double probability; /* below an upper limit */
    size_t outcomes;
    const double *values[2]; /* of y and the treatment, at every row */
    double level[2];         /* what they lack */
} picture;

static nf_code adjust_outcome(nf_run *run, picture *shown, size_t outcome) {
    const nf_rd_design *design = shown->design;
    shown->values[outcome] = design->columns[outcome];
    if (!design->covariates)
        return NF_OK;
    double *adjusted;
    NF_TRY(nf_rd_response(run, design, &shown->estimate->adjustment,
                          (nf_rd_mix){outcome == 0, outcome == 1}, (nf_range){0, design->n},
                          &adjusted));
    shown->values[outcome] = adjusted;
    shown->level[outcome] = shown->estimate->adjustment.centre[outcome];
    return NF_OK;
}

static nf_code add_outcome(nf_run *run, const picture *shown, nf_table *table, size_t outcome,
                           const char *name, double **columns) {
    const char *names[COLUMNS] = {name, "se", "lower", "upper"};
    return nf_rd_add_columns(run, shown->result, table, outcome ? TREATMENT_NAMES : names, COLUMNS,
                             outcome ? NF_UNIT_NONE : NF_UNIT_Y, columns);
}

static void set_row(double *const *columns, size_t row, double value, double se, double critical) {
    columns[VALUE][row] = value;
    columns[SE][row] = se;
    columns[LOWER][row] = value - critical * se;
    columns[UPPER][row] = value + critical * se;
}

/* Over all of x, the fits and their jump would be too small to read. A plot reaches a few
 * bandwidths from the cutoff, or further if it would show too few bins. */
static double shown_reach(const picture *shown, const nf_rd_bins *bins, const double *x) {
    enum { SHOWN_BANDWIDTHS = 3, LEAST_SHOWN_BINS = 6 };
    const double *bandwidth = shown->estimate->bandwidths.main;
    double reach = SHOWN_BANDWIDTHS * fmax(bandwidth[NF_LEFT], bandwidth[NF_RIGHT]);
    size_t left = bins->count[NF_LEFT], right = bins->count[NF_RIGHT];
    reach = fmax(reach, shown->design->cutoff - x[left - NF_MIN(left, LEAST_SHOWN_BINS)]);
    return fmax(reach, x[left + NF_MIN(right, LEAST_SHOWN_BINS) - 1] - shown->design->cutoff);
}

static nf_code add_bins(nf_run *run, const picture *shown, int wanted) {
    nf_rd_bins bins;
    nf_rd_mean *means[2];
    nf_table *table;
    double *x, *columns[2][COLUMNS];
    int32_t *count, *plotted;
    NF_TRY(nf_rd_cut_bins(run, shown->design, shown->values[0], shown->estimate->bandwidths.main,
                          wanted, &bins));
    NF_TRY(nf_rd_add_sided_table(run, shown->result, "bins", bins.count[NF_LEFT],
                                 bins.count[NF_RIGHT], &table));
    NF_TRY(nf_add_reals(run, shown->result, table, "x", 1, &x));
    for (size_t outcome = 0; outcome < shown->outcomes; outcome++) {
        NF_TRY(nf_rd_bin_means(run, shown->design, &bins, shown->values[outcome],
                               shown->design->serial[outcome], &means[outcome]));
        NF_TRY(add_outcome(run, shown, table, outcome, "y", columns[outcome]));
    }
    NF_TRY(nf_add_integers(run, shown->result, table, "count", 1, &count));
    for (size_t i = 0; i < table->rows; i++) {
        x[i] = means[0][i].x;
        count[i] = (int32_t)nf_range_size(bins.rows[i]);
        for (size_t outcome = 0; outcome < shown->outcomes; outcome++) {
            nf_rd_mean mean = means[outcome][i];
            set_row(columns[outcome], i, shown->level[outcome] + mean.y, mean.se,
                    mean.units < LEAST_UNITS ? NAN
                                             : nf_t_quantile(shown->probability, mean.units - 1));
        }
    }
    double reach = wanted == NF_UNSET ? shown_reach(shown, &bins, x) : INFINITY;
    NF_TRY(nf_add_integers(run, shown->result, table, "plotted", 1, &plotted));
    for (size_t i = 0; i < table->rows; i++)
        plotted[i] = fabs(x[i] - shown->design->cutoff) <= reach;
    return NF_OK;
}

static double polynomial_at(const double *powers, size_t terms, double u) {
    double value = 0;
    while (terms-- > 0)
        value = value * u + powers[terms];
    return value;
}

/* One side's fit of one outcome. */
typedef struct curve {
    const nf_rd_polynomial *fit;
    double powers[NF_ORTHOGONAL_TERMS];
    double covariance[MOST_TERMS][MOST_TERMS]; /* of the coefficients of π_j; the lower triangle */
} curve;

/* The plain sandwich, by rows or clusters. */
static nf_code fit_curve(nf_run *run, const picture *shown, size_t outcome, nf_side side,
                         curve *line) {
    const nf_rd_design *design = shown->design;
    const nf_rd_polynomial *fit = line->fit = &shown->estimate->fit[side];
    const nf_orthogonal *basis = &fit->basis;
    const nf_block *mark = nf_mark(run);
    double *residuals, *scores;
    NF_TRY(nf_rd_response(run, design, &shown->estimate->adjustment,
                          (nf_rd_mix){outcome == 0, outcome == 1}, fit->rows, &residuals));
    /* The estimate fits any fixed effects again within the window, and the curve moves with it. */
    double limit =
        design->absorbed ? nf_dot(shown->estimate->weights[side], residuals, basis->count) : 0;
    nf_orthogonal_remove(basis, residuals, line->powers);
    if (design->absorbed)
        line->powers[design->deriv] =
            limit * shown->estimate->to_derivative / nf_derivative_unit(design->deriv, fit->unit);

    nf_range window = nf_rd_window(design, side, fit->bandwidth);
    size_t first = window.begin - fit->rows.begin, rows = nf_range_size(window);
    size_t units = design->cluster ? design->clusters : rows;
    residuals += first;
    nf_multiply(residuals, residuals, basis->weight + first, rows);
    NF_NEW(run, scores, basis->terms * units);
    for (size_t j = 0; j < basis->terms; j++) {
        double *own = scores + j * units;
        const double *value = basis->value[j] + first;
        if (design->cluster) {
            memset(own, 0, units * sizeof *own);
            for (size_t i = 0; i < rows; i++)
                own[design->cluster[window.begin + i]] += residuals[i] * value[i];
        } else {
            nf_multiply(own, residuals, value, rows);
        }
        for (size_t k = 0; k <= j; k++)
            line->covariance[j][k] =
                nf_dot(own, scores + k * units, units) / basis->norm[j] / basis->norm[k];
    }
    nf_release(run, mark);
    return NF_OK;
}

/* Of the combination of the coefficients with these weights. */
static double standard_error(const curve *line, const double *weights) {
    double variance = 0;
    for (size_t j = 0; j < line->fit->basis.terms; j++)
        variance += weights[j] * (2 * nf_dot(line->covariance[j], weights, j) +
                                  line->covariance[j][j] * weights[j]);
    return sqrt(NF_MAX(variance, 0));
}

/* What makes the sandwich agree at the cutoff with the side's own standard error, whose estimator
 * would cost too much to repeat along the curve. */
static double calibration(const picture *shown, const curve *of_y) {
    const nf_rd_polynomial *fit = of_y->fit;
    int deriv = shown->design->deriv;
    double weights[MOST_TERMS] = {0};
    for (size_t j = (size_t)deriv; j < fit->basis.terms; j++)
        weights[j] = fit->basis.power[j][deriv];
    double plain = nf_derivative_unit(deriv, fit->unit) * standard_error(of_y, weights);
    return plain > 0 ? shown->estimate->limit[fit->side].se / plain : 1;
}

/* From the cutoff to the edge of the window or of the data. */
static void trace_curve(const picture *shown, const curve *line, double level, double inflation,
                        double *x, double *const *columns) {
    const nf_rd_polynomial *fit = line->fit;
    double reach = fmin(fit->bandwidth, nf_rd_extent(shown->design, fit->side));
    double critical = nf_normal_quantile(shown->probability), weights[MOST_TERMS];
    for (int i = 0; i < CURVE_POINTS; i++) {
        int step = fit->side == NF_LEFT ? i - (CURVE_POINTS - 1) : i;
        double offset = reach * ((double)step / (CURVE_POINTS - 1)), u = offset / fit->unit;
        size_t row = (size_t)fit->side * CURVE_POINTS + (size_t)i;
        for (size_t j = 0; j < fit->basis.terms; j++)
            weights[j] = polynomial_at(fit->basis.power[j], j + 1, u);
        x[row] = shown->design->cutoff + offset;
        set_row(columns, row, level + polynomial_at(line->powers, fit->basis.terms, u),
                inflation * standard_error(line, weights), critical);
    }
}

static nf_code add_curves(nf_run *run, const picture *shown) {
    nf_table *table;
    double *x, *columns[COLUMNS], inflation[NF_SIDES];
    NF_TRY(nf_rd_add_sided_table(run, shown->result, "curves", CURVE_POINTS, CURVE_POINTS, &table));
    NF_TRY(nf_add_reals(run, shown->result, table, "x", 1, &x));
    for (size_t outcome = 0; outcome < shown->outcomes; outcome++) {
        NF_TRY(add_outcome(run, shown, table, outcome, "estimate", columns));
        for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
            curve line;
            NF_TRY(fit_curve(run, shown, outcome, side, &line));
            if (outcome == 0)
                inflation[side] = calibration(shown, &line);
            trace_curve(shown, &line, shown->estimate->adjustment.centre[outcome], inflation[side],
                        x, columns);
        }
    }
    return NF_OK;
}

nf_code nf_rd_add_picture(nf_run *run, nf_result *result, const nf_rd_design *design,
                          const nf_rd_estimate *estimate, int bins, double coverage) {
    picture shown = {result, design, estimate, (1 + coverage) / 2,
                     .outcomes = design->outcomes > 1 ? 2 : 1};
    for (size_t outcome = 0; outcome < shown.outcomes; outcome++)
        NF_TRY(adjust_outcome(run, &shown, outcome));
    NF_TRY(add_bins(run, &shown, bins));
    return add_curves(run, &shown);
}
