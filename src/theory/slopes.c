#include "theory/slopes.h"

/* The logarithm of a figure within this many errors of 0 says nothing. */
static const double LEAST_ERRORS = 3;
/* Nor does that of one within the engine's rounding, for means of order 1. */
static const double ROUNDING = 1e-11;

typedef enum quantity { BIAS, SPREAD, QUANTITIES } quantity;

/* Least-squares sums for the slopes of the three kinds of figure, over the same points. */
typedef struct regression {
    double points, x, xx;
    nf_figure y, xy; /* for the error: Σ v and Σ x v, where v is the variance of a logarithm */
    double xxv;
} regression;

static void add_point(regression *sums, double abscissa, nf_figure figure, double scale) {
    double size = fabs(figure.measured) * scale;
    if (!(size > ROUNDING && size > LEAST_ERRORS * figure.error * scale))
        return;
    double x = log(abscissa), variance = pow(figure.error / figure.measured, 2);
    double population = log(fabs(figure.population) * scale);
    double asymptotic = log(fabs(figure.asymptotic) * scale);
    sums->points++;
    sums->x += x;
    sums->xx += x * x;
    sums->y.measured += log(size);
    sums->xy.measured += x * log(size);
    sums->y.population += population;
    sums->xy.population += x * population;
    sums->y.asymptotic += asymptotic;
    sums->xy.asymptotic += x * asymptotic;
    sums->y.error += variance;
    sums->xy.error += x * variance;
    sums->xxv += x * x * variance;
}

static nf_figure slope_of(const regression *sums) {
    double centre = sums->x / sums->points, scatter = sums->xx - centre * sums->x;
    if (!(scatter > ROUNDING * sums->xx))
        return (nf_figure){NAN, NAN, NAN, NAN};
    double variance = sums->xxv - centre * (2 * sums->xy.error - centre * sums->y.error);
    return (nf_figure){
        .measured = (sums->xy.measured - centre * sums->y.measured) / scatter,
        .error = sqrt(fmax(0, variance)) / scatter,
        .population = (sums->xy.population - centre * sums->y.population) / scatter,
        .asymptotic = (sums->xy.asymptotic - centre * sums->y.asymptotic) / scatter,
    };
}

/* `findings` are one target's. */
static nf_figure fit_slope(const nf_study *study, const nf_finding *findings, size_t degree_index,
                           quantity which) {
    size_t count = study->rows.count * study->bandwidths.count;
    regression sums = {0};
    for (size_t s = degree_index * count; s < (degree_index + 1) * count; s++) {
        nf_setting setting = nf_setting_at(study, s);
        double h = setting.bandwidth;
        if (which == BIAS)
            add_point(&sums, h, findings[s].bias, 1);
        else
            add_point(&sums, (double)setting.rows * h, findings[s].spread,
                      pow(h, study->fit_options.deriv));
    }
    return slope_of(&sums);
}

static double finite_or_missing(double value) {
    return isfinite(value) ? value : NAN;
}

nf_code nf_add_slopes(nf_run *run, const nf_study *study, const nf_finding *findings,
                      nf_result *result) {
    nf_list at = study->fit_options.at;
    nf_table *table;
    double *x, *slope, *error, *population, *asymptotic;
    int32_t *degree;
    const char **name;
    NF_TRY(
        nf_add_table(run, result, "slopes", at.count * study->degrees.count * QUANTITIES, &table));
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    NF_TRY(nf_add_integers(run, result, table, "degree", 1, &degree));
    NF_TRY(nf_add_texts(run, result, table, "quantity", &name));
    NF_TRY(nf_add_reals(run, result, table, "slope", 1, &slope));
    NF_TRY(nf_add_reals(run, result, table, "slope_error", 1, &error));
    NF_TRY(nf_add_reals(run, result, table, "population_slope", 1, &population));
    NF_TRY(nf_add_reals(run, result, table, "asymptotic_slope", 1, &asymptotic));
    for (size_t row = 0; row < table->rows; row++) {
        quantity which = row % QUANTITIES;
        size_t d = row / QUANTITIES % study->degrees.count;
        size_t t = row / QUANTITIES / study->degrees.count;
        nf_figure figure = fit_slope(study, findings + t * nf_setting_count(study), d, which);
        x[row] = at.values[t];
        degree[row] = (int32_t)study->degrees.values[d];
        name[row] = which == BIAS ? "bias" : "spread";
        slope[row] = figure.measured;
        error[row] = figure.error;
        population[row] = finite_or_missing(figure.population);
        asymptotic[row] = finite_or_missing(figure.asymptotic);
    }
    return NF_OK;
}
