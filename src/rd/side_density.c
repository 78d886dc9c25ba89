#include "rd/side_density.h"

#include "base/distributions.h"
#include "linalg/products.h"
#include "linalg/symmetric.h"

#include <math.h>
#include <string.h>

enum { TERMS = NF_DENSITY_TERMS };

/* A power of t that the lower ones explain but for this share would be mostly rounding error. */
static const double LEAST_PIVOT = 1e-14;

double nf_rd_weight_of(const nf_rd_design *design, nf_range rows) {
    double weight = design->w ? 0 : (double)nf_range_size(rows);
    for (size_t i = rows.begin; design->w && i < rows.end; i++)
        weight += design->w[i];
    return weight;
}

nf_code nf_rd_population_of(nf_run *run, const nf_rd_design *design, nf_rd_population *population) {
    double weight = nf_rd_weight_of(design, (nf_range){0, design->n}), *share = NULL;
    if (design->cluster) {
        NF_NEW(run, share, design->clusters);
        memset(share, 0, design->clusters * sizeof *share);
        for (size_t i = 0; i < design->n; i++)
            share[design->cluster[i]] += (design->w ? design->w[i] : 1) / weight;
    }
    double unit = fmax(nf_rd_extent(design, NF_LEFT), nf_rd_extent(design, NF_RIGHT));
    *population = (nf_rd_population){design, unit, weight, share};
    return NF_OK;
}

/* The distribution function at a row is the share of the other rows that are not above it. */
static double weight_of_others(const nf_rd_population *population) {
    return population->weight * (1 - 1 / (double)population->design->n);
}

static nf_matrix gram_of(const nf_side_density *fit) {
    return (nf_matrix){(double *)fit->gram, fit->terms, TERMS};
}

/* By the same subtraction as the kernel, so that the two agree on the edge. */
static nf_range rows_within(const nf_rd_design *design, nf_side side, double bandwidth) {
    nf_range rows = design->rows[side];
    size_t low = rows.begin, high = rows.end;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        bool inside = fabs(design->x[middle] - design->cutoff) <= bandwidth;
        if (inside == (side == NF_LEFT))
            high = middle;
        else
            low = middle + 1;
    }
    return side == NF_LEFT ? (nf_range){low, rows.end} : (nf_range){rows.begin, low};
}

/* The rows that share an x. Both passes take these from the greatest x down. */
typedef struct tie {
    nf_range rows;
    double weight, kernel, t;
} tie;

typedef struct descent {
    const double *x, *w;
    size_t first;
    double cutoff, bandwidth, per_bandwidth, centre, per_radius;
} descent;

static descent descent_of(const nf_rd_design *design, const nf_side_density *fit) {
    return (descent){design->x,      design->w,          fit->rows.begin, design->cutoff,
                     fit->bandwidth, 1 / fit->bandwidth, fit->centre,     1 / fit->radius};
}

NF_INLINE tie tie_before(const descent *walk, size_t end) {
    size_t begin = end - 1;
    double x = walk->x[begin], weight = walk->w ? walk->w[begin] : 1, offset = x - walk->cutoff;
    for (; begin > walk->first && walk->x[begin - 1] == x; begin--)
        weight += walk->w ? walk->w[begin - 1] : 1;
    return (tie){{begin, end},
                 weight,
                 (walk->bandwidth - fabs(offset)) * walk->per_bandwidth,
                 (offset - walk->centre) * walk->per_radius};
}

/* The normal equations. Up to a constant, the distribution function is minus the weight above. */
NF_INLINE void sum_moments(descent walk, size_t terms, nf_side_density *fit) {
    double moment[2 * TERMS - 1] = {0}, product[TERMS] = {0}, above = 0;
    for (size_t end = fit->rows.end; end > walk.first;) {
        tie at = tie_before(&walk, end);
        double term = at.weight * at.kernel;
        NF_UNROLL
        for (size_t k = 0; k < 2 * terms - 1; k++) {
            moment[k] += term;
            if (k < terms)
                product[k] -= term * above;
            term *= at.t;
        }
        above += at.weight, end = at.rows.begin;
    }
    for (size_t j = 0; j < terms; j++) {
        fit->coefficient[j] = product[j];
        for (size_t k = 0; k <= j; k++)
            fit->gram[j * TERMS + k] = moment[j + k];
    }
}

nf_side_density nf_side_density_fit(const nf_rd_population *population, nf_side side,
                                    double bandwidth, int degree) {
    const nf_rd_design *design = population->design;
    nf_side_density fit = {side, rows_within(design, side, bandwidth), bandwidth,
                           .terms = (size_t)degree + 1};
    double farthest = design->x[side == NF_LEFT ? fit.rows.begin : fit.rows.end - 1];
    size_t needed = fit.terms + (fabs(farthest - design->cutoff) == bandwidth); /* of weight 0 */
    if (nf_rd_count_distinct(design, fit.rows, needed) < needed)
        return fit;
    fit.radius = design->x[fit.rows.end - 1] - design->x[fit.rows.begin];
    fit.centre = design->x[fit.rows.begin + nf_range_size(fit.rows) / 2] - design->cutoff;
    fit.radius_in_units = fit.radius / population->unit;
    descent walk = descent_of(design, &fit);
    if (degree == 2) /* a constant number of terms keeps the sums in registers */
        sum_moments(walk, 3, &fit);
    else if (degree == 3)
        sum_moments(walk, 4, &fit);
    else
        sum_moments(walk, TERMS, &fit);

    double least_pivot[TERMS];
    for (size_t k = 0; k < fit.terms; k++) {
        least_pivot[k] = LEAST_PIVOT * fit.gram[k * TERMS + k];
        fit.coefficient[k] /= weight_of_others(population);
    }
    fit.determined = nf_ldl_factor(gram_of(&fit), least_pivot) == fit.terms;
    (void)nf_ldl_solve(gram_of(&fit), fit.coefficient);
    return fit;
}

NF_INLINE void add_square(double meat[TERMS][TERMS], const double *score, size_t terms) {
    NF_UNROLL
    for (size_t j = 0; j < terms; j++) {
        NF_UNROLL
        for (size_t k = 0; k <= j; k++)
            meat[j][k] += score[j] * score[k];
    }
}

/* A row raises the distribution function at every other row that is not below it, so its score is
 * its weight times their part of the normal equations. A row outside the window raises it at all
 * of them or at none, which moves no slope. */
NF_INLINE void sum_scores(descent walk, const uint32_t *cluster, size_t terms,
                          nf_side_density *fit) {
    double tail[TERMS] = {0}, meat[TERMS][TERMS] = {0};
    for (size_t end = fit->rows.end; end > walk.first;) {
        tie at = tie_before(&walk, end);
        double own[TERMS], score[TERMS];
        NF_UNROLL
        for (size_t k = 0; k < terms; k++) {
            own[k] = k ? own[k - 1] * at.t : at.kernel;
            tail[k] += at.weight * own[k];
        }
        for (; end > at.rows.begin; end--) {
            double weight = walk.w ? walk.w[end - 1] : 1;
            NF_UNROLL
            for (size_t k = 0; k < terms; k++)
                score[k] = weight * (tail[k] - weight * own[k]);
            if (cluster)
                nf_add_multiple(fit->cluster_score[cluster[end - 1]], 1, score, terms);
            else
                add_square(meat, score, terms);
        }
    }
    memcpy(fit->meat, meat, sizeof meat);
}

/* A cluster also adds to the weight of all the rows, which lowers every share. For single rows
 * that is of a smaller order, and the published test leaves it out. */
static void square_cluster_scores(const nf_rd_population *population, nf_side_density *fit) {
    size_t clusters = population->design->clusters;
    double total[TERMS] = {0}, inflation = sqrt((double)clusters / (double)(clusters - 1));
    for (size_t cluster = 0; cluster < clusters; cluster++)
        nf_add_multiple(total, 1, fit->cluster_score[cluster], fit->terms);
    for (size_t cluster = 0; cluster < clusters; cluster++) {
        double *score = fit->cluster_score[cluster];
        for (size_t k = 0; k < fit->terms; k++)
            score[k] = inflation * (score[k] - population->cluster_share[cluster] * total[k]);
        add_square(fit->meat, score, fit->terms);
    }
}

nf_code nf_side_density_jackknife(nf_run *run, const nf_rd_population *population,
                                  nf_side_density *fit) {
    const nf_rd_design *design = population->design;
    if (!fit->determined)
        return NF_OK;
    fit->score_unit = weight_of_others(population);
    if (design->cluster) {
        NF_NEW(run, fit->cluster_score, design->clusters);
        memset(fit->cluster_score, 0, design->clusters * sizeof *fit->cluster_score);
    }
    if (fit->terms == 3)
        sum_scores(descent_of(design, fit), design->cluster, 3, fit);
    else
        sum_scores(descent_of(design, fit), design->cluster, 4, fit);
    if (design->cluster)
        square_cluster_scores(population, fit);
    return nf_report(run, 0);
}

/* The derivative of this order of each power of t. */
static void differentiate(const nf_side_density *fit, double offset, int order, double *values) {
    double t = (offset - fit->centre) / fit->radius, power = pow(fit->radius_in_units, -order);
    memset(values, 0, TERMS * sizeof *values);
    for (int k = order; k < (int)fit->terms; k++) {
        values[k] = nf_factorial(k) / nf_factorial(k - order) * power;
        power *= t;
    }
}

double nf_side_density_at(const nf_side_density *fit, double offset, int deriv) {
    if (!fit->determined)
        return NAN;
    double values[TERMS];
    differentiate(fit, offset, deriv + 1, values);
    return nf_dot(values, fit->coefficient, fit->terms);
}

/* The product of these with a score is its effect on the density. */
static void score_weights(const nf_side_density *fit, double offset, double *weights) {
    differentiate(fit, offset, 1, weights);
    (void)nf_ldl_solve(gram_of(fit), weights);
    for (size_t k = 0; k < fit->terms; k++)
        weights[k] /= fit->score_unit;
}

double nf_side_density_variance(const nf_side_density *fit, double offset) {
    if (!fit->determined)
        return NAN;
    double weights[TERMS], variance = 0;
    score_weights(fit, offset, weights);
    for (size_t j = 0; j < fit->terms; j++)
        variance +=
            weights[j] * (2 * nf_dot(fit->meat[j], weights, j) + fit->meat[j][j] * weights[j]);
    return variance;
}

double nf_side_density_covariance(const nf_rd_population *population,
                                  const nf_side_density fits[NF_SIDES]) {
    const nf_side_density *left = &fits[NF_LEFT], *right = &fits[NF_RIGHT];
    if (!left->cluster_score || !right->cluster_score)
        return 0;
    double weights[NF_SIDES][TERMS], covariance = 0;
    score_weights(left, 0, weights[NF_LEFT]);
    score_weights(right, 0, weights[NF_RIGHT]);
    for (size_t cluster = 0; cluster < population->design->clusters; cluster++)
        covariance += nf_dot(weights[NF_LEFT], left->cluster_score[cluster], left->terms) *
                      nf_dot(weights[NF_RIGHT], right->cluster_score[cluster], right->terms);
    return covariance;
}
