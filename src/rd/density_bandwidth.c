#include "rd/density_bandwidth.h"

#include "base/sort.h"

#include <math.h>

enum { PILOT_DEGREE = NF_DENSITY_DEGREE + 2 };

/* At a boundary, the quadratic's bias is this times h² f″, with the triangular kernel. */
static const double BIAS_CONSTANT = -1.0 / 14;

/* Variance over squared bias, at a boundary with the uniform kernel: of a quadratic's first
 * derivative and of a quartic's third. */
static const double DENSITY_RATIO = 3840.0 / 7, CURVATURE_RATIO = 37739520.0 / 11;

static const double ROOT_TWO_PI = 2.5066282746310002;

/* The normal distribution that has the mean and variance of x. */
typedef struct reference {
    double sd, cutoff; /* the latter in standard units */
    double rows;       /* Kish's effective sample size */
} reference;

static reference normal_reference(const nf_rd_population *population) {
    const nf_rd_design *design = population->design;
    double middle = design->x[design->n / 2], per_unit = 1 / population->unit;
    double sum = 0, squares = 0, squared_weights = 0, total = population->weight;
    for (size_t i = 0; i < design->n; i++) {
        double weight = design->w ? design->w[i] : 1, u = (design->x[i] - middle) * per_unit;
        sum += weight * u;
        squares += weight * u * u;
        squared_weights += weight * weight;
    }
    double sd = sqrt((squares - sum * sum / total) / (total - squared_weights / total));
    return (reference){sd * population->unit,
                       ((design->cutoff - middle) * per_unit - sum / total) / sd,
                       total * total / squared_weights};
}

static double least_bandwidth(const nf_rd_design *design, nf_side side, int degree) {
    return nf_rd_distance(design, side, NF_DENSITY_SPARE_X + (size_t)degree + 1);
}

/* Keeps a bandwidth for both sides within the data, and wide enough for each. NaN, from a pilot
 * that the data do not determine, gives the least. */
static double limit_shared(const nf_rd_population *population, double bandwidth, int degree) {
    double least = fmax(least_bandwidth(population->design, NF_LEFT, degree),
                        least_bandwidth(population->design, NF_RIGHT, degree));
    return fmin(fmax(bandwidth, least), population->unit);
}

/* Under the reference, the derivative behind the bias is a Hermite polynomial times the density. */
static double pilot_bandwidth(const nf_rd_population *population, reference normal, int degree) {
    double square = normal.cutoff * normal.cutoff;
    bool of_density = degree == NF_DENSITY_DEGREE;
    double hermite = of_density ? square - 1 : (square - 6) * square + 3;
    double constant = of_density ? DENSITY_RATIO / 4 : CURVATURE_RATIO * 5 / 4;
    double roughness = hermite * hermite * exp(-square / 2) / ROOT_TWO_PI;
    double bandwidth =
        normal.sd * pow(constant / (roughness * normal.rows), 1.0 / (2 * degree + 1));
    return limit_shared(population, bandwidth, degree);
}

/* Minimizes (bias h²)² + variance × pilot / h, where the variance is that at the pilot. */
static double best_bandwidth(double unit, double pilot, double variance, double bias) {
    return unit * pow(variance * (pilot / unit) / (4 * bias * bias), 1.0 / 5);
}

nf_code nf_rd_density_bandwidths(nf_run *run, const nf_rd_population *population,
                                 double bandwidths[NF_SIDES]) {
    const nf_rd_design *design = population->design;
    const nf_block *mark = nf_mark(run);
    reference normal = normal_reference(population);
    double pilot = pilot_bandwidth(population, normal, NF_DENSITY_DEGREE);
    double bias_pilot = pilot_bandwidth(population, normal, PILOT_DEGREE);
    double bias[NF_SIDES], variance[NF_SIDES], unit = population->unit;
    nf_side_density fits[NF_SIDES];
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        nf_side_density quartic = nf_side_density_fit(population, side, bias_pilot, PILOT_DEGREE);
        bias[side] = BIAS_CONSTANT * nf_side_density_at(&quartic, 0, 2);
        fits[side] = nf_side_density_fit(population, side, pilot, NF_DENSITY_DEGREE);
        NF_TRY(nf_side_density_jackknife(run, population, &fits[side]));
        variance[side] = nf_side_density_variance(&fits[side], 0);
    }
    double both = variance[NF_LEFT] + variance[NF_RIGHT];
    double shared = 2 * nf_side_density_covariance(population, fits);
    double of_difference =
        best_bandwidth(unit, pilot, both - shared, bias[NF_RIGHT] - bias[NF_LEFT]);
    double of_sum = best_bandwidth(unit, pilot, both + shared, bias[NF_RIGHT] + bias[NF_LEFT]);
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        double own = best_bandwidth(unit, pilot, variance[side], bias[side]);
        own = fmax(own, least_bandwidth(design, side, NF_DENSITY_DEGREE));
        double candidates[] = {fmin(own, nf_rd_extent(design, side)),
                               limit_shared(population, of_difference, NF_DENSITY_DEGREE),
                               limit_shared(population, of_sum, NF_DENSITY_DEGREE)};
        bandwidths[side] = nf_median(candidates, NF_COUNT(candidates));
    }
    nf_release(run, mark);
    return NF_OK;
}
