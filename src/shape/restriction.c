/* The residuals of the restricted fit are projected on waves of rising frequency. A weighted sum of
 * the squared projections is compared with what flipping the signs of independent units would give,
 * which allows for any pattern of variances. Several such sums, from smooth to wiggly, are
 * combined.
 */
#include "shape/tests.h"

#include "base/distributions.h"
#include "linalg/products.h"

enum { MOST_DIRECTIONS = 128, USUAL_SUMS = 3 };

/* The ranks at which each sum's weights have fallen to a half. The last two are for a spline with
 * so many knots, as a cycle gives it, that it holds their waves. */
static const double CUTOFFS[] = {1.5, 4, 10, 30, 80};
static const double WAVES_PER_CUTOFF = 1.6;

/* A direction is spanned by those before it once this share of its squares is left. */
static const double SPANNED = 1e-7;

/* Combinations of the hats and controls: those of the restricted fit, and then the departures. */
typedef struct directions {
    nf_matrix each; /* a row for each */
    size_t restricted, sums;
    double *rank; /* of each departure among the waves, from 1 */
} directions;

/* Wave 0 is level, 1 is x, and the rest are cosines over the knots. */
static void add_wave(const nf_hats *hats, size_t wave, size_t first_curve, size_t curves,
                     directions *self) {
    double *direction = nf_matrix_row(self->each, self->each.size++);
    const double *knot = hats->knot;
    for (size_t k = 0, last = hats->knots - 1; k <= last; k++) {
        double height = wave == 1 ? (knot[k] - knot[0]) / (knot[last] - knot[0])
                                  : cos(M_PI * (double)(wave * k) / (double)last);
        for (size_t curve = first_curve; curve < first_curve + curves; curve++)
            direction[curve * hats->knots + k] = height;
    }
}

static nf_code lay_directions(nf_run *run, const nf_partial *model, nf_restriction restriction,
                              directions *self) {
    const nf_hats *hats = &model->hats;
    size_t size = model->regression.width - 1, compared = NF_MAX(hats->curves - 1, 1);
    size_t waves = NF_MIN(hats->knots, NF_MAX(3, MOST_DIRECTIONS / compared));
    self->sums = USUAL_SUMS;
    while (self->sums < NF_COUNT(CUTOFFS) &&
           WAVES_PER_CUTOFF * CUTOFFS[self->sums] <= (double)waves)
        self->sums++;
    waves = NF_MIN(waves, (size_t)(WAVES_PER_CUTOFF * CUTOFFS[self->sums - 1]));
    size_t most = hats->knots + model->given.controls + waves * compared;
    NF_TRY(nf_new_matrix(run, most, size, &self->each));
    NF_NEW(run, self->rank, most);
    self->each.size = 0;
    bool equal = restriction == NF_CURVES_ARE_EQUAL;
    size_t first_wave = equal ? 0 : restriction == NF_CURVE_IS_FLAT ? 1 : 2;
    for (size_t k = 0; equal && k < hats->knots; k++, self->each.size++)
        for (size_t curve = 0; curve < hats->curves; curve++)
            nf_matrix_row(self->each, k)[curve * hats->knots + k] = 1;
    for (size_t wave = 0; wave < first_wave; wave++)
        add_wave(hats, wave, 0, 1, self);
    for (size_t j = 0; j < model->given.controls; j++)
        if (model->state[j] < NF_CONTROL_OF_X)
            nf_matrix_row(self->each, self->each.size++)[nf_hat_count(hats) + j] = 1;
    self->restricted = self->each.size;
    for (size_t wave = first_wave; wave < waves; wave++) {
        for (size_t curve = equal; curve < hats->curves; curve++) {
            self->rank[self->each.size - self->restricted] =
                (double)NF_MAX(1, wave + !equal - first_wave);
            add_wave(hats, wave, curve, 1, self);
        }
    }
    return NF_OK;
}

static void project(nf_matrix each, const double *vector, double *products) {
    for (size_t j = 0; j < each.size; j++)
        products[j] = nf_dot(nf_matrix_row(each, j), vector, each.stride);
}

static nf_code factor_directions(nf_run *run, const nf_regression *regression, nf_matrix each,
                                 nf_matrix *factors) {
    double *image, *least;
    NF_TRY(nf_new_matrix(run, each.size, each.size, factors));
    NF_NEW(run, image, each.stride);
    NF_NEW(run, least, each.size);
    for (size_t j = 0; j < each.size; j++) {
        for (size_t k = 0; k < each.stride; k++)
            image[k] =
                nf_dot(nf_matrix_row(regression->gram, k), nf_matrix_row(each, j), each.stride);
        project(each, image, nf_matrix_row(*factors, j));
        least[j] = SPANNED * nf_matrix_row(*factors, j)[j];
    }
    nf_ldl_factor(*factors, least);
    return NF_OK;
}

/* The coordinates of a score on the departures, made orthonormal and free of the restricted fit. */
static void find_departures(const directions *self, nf_matrix factors, const double *score,
                            double *scratch, double *departures) {
    project(self->each, score, scratch);
    for (size_t j = 1; j < factors.size; j++)
        scratch[j] -= nf_dot(nf_matrix_row(factors, j), scratch, j);
    for (size_t j = self->restricted; j < factors.size; j++)
        departures[j - self->restricted] = scratch[j] * sqrt(nf_matrix_row(factors, j)[j]);
}

/* The first row of `scores` is the total, and the rest are the units'. The tail is that of a
 * chi-square with the statistic's first three cumulants under sign flips. */
static nf_code find_tail(nf_run *run, nf_matrix scores, const double *factor, const double *rank,
                         double cutoff, double *tail) {
    static const double MOST_DF = 1e4;
    size_t size = scores.stride;
    nf_matrix spread, weighted;
    double *image;
    NF_TRY(nf_new_matrix(run, size, size, &spread));
    NF_TRY(nf_new_matrix(run, scores.size, size, &weighted));
    NF_NEW(run, image, size);
    for (size_t j = 0; j < size; j++)
        image[j] = 1 / sqrt(1 + pow(rank[j] / cutoff, 4));
    for (size_t u = 0; u < scores.size; u++) {
        double *own = nf_matrix_row(weighted, u);
        nf_multiply(own, nf_matrix_row(scores, u), image, size);
        for (size_t j = 0; u > 0 && j < size; j++)
            nf_add_multiple(nf_matrix_row(spread, j), factor[u - 1] * own[j], own, size);
    }
    double excess = nf_dot(weighted.values, weighted.values, size), second = 0, third = 0;
    for (size_t j = 0; j < size; j++) {
        const double *row = nf_matrix_row(spread, j);
        project(spread, row, image);
        excess -= row[j], second += image[j], third += nf_dot(image, row, size);
    }
    for (size_t u = 1; u < scores.size; u++) {
        const double *own = nf_matrix_row(weighted, u);
        double square = factor[u - 1] * nf_dot(own, own, size);
        project(spread, own, image);
        second -= square * square;
        third += square * (2 * square * square - 3 * factor[u - 1] * nf_dot(image, own, size));
    }
    double df = third > 0 ? fmin(MOST_DF, second / third * (second / third) * second) : MOST_DF;
    *tail = second > 0 ? nf_chi_square_tail(df + excess * sqrt(df / second), df) : NAN;
    return NF_OK;
}

/* By their mean as Cauchy variables, which holds for dependent tests (Liu and Xie 2020). */
static nf_code combine_tails(nf_run *run, nf_matrix scores, const double *factor,
                             const directions *self, double *p_value) {
    static const double GREATEST = 0.99; /* one test near 1 would cancel another near 0 */
    double mean = 0;
    for (size_t i = 0; i < self->sums; i++) {
        double tail;
        NF_TRY(find_tail(run, scores, factor, self->rank, CUTOFFS[i], &tail));
        mean += 1 / tan(M_PI * NF_MIN(GREATEST, tail));
    }
    *p_value = atan2(1, mean / (double)self->sums) / M_PI;
    return NF_OK;
}

/* False in `varies` if they are all but rounding. */
static nf_code find_restricted_residuals(nf_run *run, const nf_partial *model,
                                         const directions *self, nf_matrix factors,
                                         double *residual, bool *varies) {
    static const double ROUNDING = 1e-11;
    const nf_regression *regression = &model->regression;
    size_t size = self->each.stride;
    nf_matrix combination;
    double *fitted;
    NF_TRY(nf_new_matrix(run, 1, size + 1, &combination));
    NF_NEW(run, fitted, self->each.size);
    project(self->each, nf_matrix_row(regression->gram, size), fitted);
    nf_ldl_solve((nf_matrix){factors.values, self->restricted, factors.stride}, fitted);
    for (size_t j = 0; j < self->restricted; j++)
        nf_add_multiple(combination.values, -fitted[j], nf_matrix_row(self->each, j), size);
    combination.values[size] = 1;
    NF_TRY(nf_combine(run, regression, combination.values, residual));
    double largest = 0, scale = fabs(model->y_origin);
    for (size_t i = 0; i < regression->n; i++)
        largest = fmax(largest, fabs(residual[i])),
        scale = fmax(scale, fabs(regression->columns[regression->controls][i]));
    *varies = largest > ROUNDING * scale;
    for (size_t i = 0; *varies && i < regression->n; i++)
        residual[i] /= largest; /* its sixth power is taken */
    return NF_OK;
}

static nf_code test(nf_run *run, const nf_partial *model, nf_restriction restriction,
                    double *p_value) {
    const nf_regression *regression = &model->regression;
    directions self;
    nf_matrix factors, departures;
    nf_scores scores;
    double *residual, *scratch;
    bool varies;
    NF_TRY(lay_directions(run, model, restriction, &self));
    NF_TRY(factor_directions(run, regression, self.each, &factors));
    NF_NEW(run, residual, regression->n);
    NF_NEW(run, scratch, self.each.size);
    NF_TRY(find_restricted_residuals(run, model, &self, factors, residual, &varies));
    *p_value = self.each.size > self.restricted ? 1 : NAN;
    if (!varies || isnan(*p_value))
        return NF_OK;
    size_t rank = 0;
    for (size_t j = 0; j < self.restricted; j++)
        rank += nf_matrix_row(factors, j)[j] != 0;
    NF_TRY(
        nf_hat_scores(run, model, regression, nf_units_for_hats(model), residual, rank, &scores));
    NF_TRY(
        nf_new_matrix(run, scores.values.size + 1, self.each.size - self.restricted, &departures));
    for (size_t u = 0; u < scores.values.size; u++) {
        double *own = nf_matrix_row(departures, u + 1);
        find_departures(&self, factors, nf_matrix_row(scores.values, u), scratch, own);
        if (u < scores.first_set)
            nf_add_multiple(departures.values, 1, own, departures.stride);
    }
    return combine_tails(run, departures, scores.factor, &self, p_value);
}

nf_code nf_test_restriction(nf_run *run, const nf_partial *model, nf_restriction restriction,
                            double *p_value) {
    nf_block *mark = nf_mark(run);
    NF_TRY(test(run, model, restriction, p_value));
    nf_release(run, mark);
    return NF_OK;
}
