#include "rd/serial.h"

#include <float.h>
#include <string.h>

#include "base/scan.h"
#include "errors/distinct.h"
#include "infer/variance.h"
#include "linalg/products.h"

/* ---- The screen ----
 * The model's own test is too slow to run on every call, and too ready for an estimator that others
 * must be able to reproduce. So it is asked only if residuals plainly follow those before them. */

/* Residuals are those of a polynomial through each block of about BLOCK points, and only so many
 * points nearest the cutoff count. */
enum { BLOCK = 64, LEAST_BLOCK = 12, MOST_POINTS = 2048, HIGH_DEGREE = 6 };

/* Noise passes the first less than once in 10,000 samples. A curve that a parabola cannot follow
 * passes it too, but not the second. */
static const struct hurdle {
    int degree;
    double z;
} HURDLES[] = {{2, 4}, {HIGH_DEGREE, 2.5}};

/* A long memory shows in the means of runs, as long as a side has enough of them. */
enum { RUN = 8, FEWEST_RUNS = 4 * BLOCK, SCALES = 8 };

typedef struct persistence {
    double sum, squares;
} persistence;

/* Each residual times those before it, whose weights halve with each step. The sum of the products'
 * squares is its variance, however unequal the noise (de la Peña, Lai and Shao 2009). */
static void add_block(const nf_rows *points, nf_range block, int degree, persistence *found) {
    enum { MOST = 2 * BLOCK };
    double u[MOST], weight[MOST], residual[MOST], storage[(HIGH_DEGREE + 1) * MOST];
    size_t count = nf_range_size(block);
    if (count < LEAST_BLOCK)
        return;
    const double *x = points->x + block.begin, *y = points->y + block.begin;
    double per_width = 1 / (x[count - 1] - x[0]);
    for (size_t i = 0; i < count; i++) {
        u[i] = (x[i] - x[0]) * per_width;
        weight[i] = nf_weight_of(points, block.begin + i);
        residual[i] = y[i] - y[0];
    }
    nf_orthogonal basis;
    if (!nf_orthogonalize(u, weight, count, degree, storage, &basis))
        return;
    nf_orthogonal_remove(&basis, residual, NULL);
    for (size_t i = 0; points->w && i < count; i++)
        residual[i] *= sqrt(weight[i]);
    double noise = nf_dot(residual, residual, count) / (double)count;
    if (!(noise > DBL_MIN))
        return;
    /* The fit takes one variance from the sum for each of its terms. */
    double before = 0, sum = degree + 1, squares = 0, per_noise = 1 / noise;
    for (size_t i = 0; i < count; i++) {
        double product = residual[i] * before * per_noise;
        sum += product, squares += product * product;
        before = (before + residual[i]) / 2;
    }
    found->sum += sum, found->squares += squares;
}

static void add_blocks(const nf_rows *points, nf_side side, int degree, persistence *found) {
    size_t count = NF_MIN(points->n, MOST_POINTS), blocks = NF_MAX(count / BLOCK, 1);
    size_t first = side == NF_LEFT ? points->n - count : 0;
    for (size_t k = 0; k < blocks; k++)
        add_block(points, (nf_range){first + k * count / blocks, first + (k + 1) * count / blocks},
                  degree, found);
}

static nf_code pool_runs(nf_run *run, nf_rows *points) {
    static const double ONES[RUN] = {1, 1, 1, 1, 1, 1, 1, 1};
    size_t count = points->n / RUN;
    double *x;
    NF_NEW(run, x, 3 * count);
    double *y = x + count, *w = y + count;
    const nf_rows own = *points;
    for (size_t k = 0; k < count; k++) {
        const double *run_x = own.x + k * RUN, *run_y = own.y + k * RUN;
        const double *run_w = own.w ? own.w + k * RUN : ONES;
        w[k] = nf_dot(run_w, ONES, RUN);
        x[k] = nf_dot(run_w, run_x, RUN) / w[k], y[k] = nf_dot(run_w, run_y, RUN) / w[k];
    }
    *points = (nf_rows){.n = count, .x = x, .y = y, .w = w, .responses = 1};
    return NF_OK;
}

static nf_code screen(nf_run *run, const nf_rd_design *design, const double *values,
                      struct hurdle hurdle, bool *plain) {
    const nf_block *mark = nf_mark(run);
    persistence found[SCALES] = {0};
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        size_t first = design->rows[side].begin;
        nf_distinct distinct = {.means = {.n = nf_range_size(design->rows[side]),
                                          .x = design->x + first,
                                          .y = values + first,
                                          .w = design->w ? design->w + first : NULL,
                                          .responses = 1}};
        nf_rows rows = distinct.means;
        if (design->distinct[side] < rows.n)
            NF_TRY(nf_pool_distinct(run, &rows, &distinct));
        add_blocks(&distinct.means, side, hurdle.degree, found);
        for (size_t scale = 1; scale < SCALES && distinct.means.n / RUN >= FEWEST_RUNS; scale++) {
            NF_TRY(pool_runs(run, &distinct.means));
            add_blocks(&distinct.means, side, hurdle.degree, &found[scale]);
        }
    }
    *plain = false;
    for (size_t scale = 0; scale < SCALES; scale++)
        *plain |= found[scale].sum > hurdle.z * sqrt(found[scale].squares);
    nf_release(run, mark);
    return NF_OK;
}

/* ---- The model ---- */

/* The response less its estimated jump, and for a kink its jump in slope. What is left does not
 * depend on the size of the effect. */
static nf_code close_jump(nf_run *run, const nf_rd_design *design, const nf_rd_estimate *estimate,
                          const double *values, double **closed) {
    double jump[NF_ORTHOGONAL_TERMS] = {0}, powers[NF_ORTHOGONAL_TERMS];
    double unit = estimate->fit[NF_RIGHT].unit;
    NF_NEW(run, *closed, design->n);
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        const nf_rd_polynomial *fit = &estimate->fit[side];
        memcpy(*closed, values + fit->rows.begin, fit->basis.count * sizeof *values);
        nf_orthogonal_remove(&fit->basis, *closed, powers);
        for (int k = 0; k <= design->deriv; k++)
            jump[k] += (side == NF_LEFT ? -1 : 1) * powers[k] * pow(unit / fit->unit, k);
    }
    memcpy(*closed, values, design->n * sizeof *values);
    for (size_t i = design->rows[NF_RIGHT].begin; i < design->n; i++) {
        double u = (design->x[i] - design->cutoff) / unit, step = 0;
        for (int k = design->deriv; k >= 0; k--)
            step = step * u + jump[k];
        (*closed)[i] -= step;
    }
    return NF_OK;
}

/* The model takes higher powers of y than the fits do, so it gets a y of about 1 in size. */
static nf_code rescale(nf_run *run, double *values, size_t count, double *unit) {
    nf_scan scan;
    int exponent;
    NF_TRY(nf_scan_column(run, values, count, &scan));
    (void)frexp(fmax(scan.greatest, -scan.least), &exponent);
    *unit = ldexp(1, exponent);
    for (size_t i = 0; i < count; i++)
        values[i] /= *unit;
    return NF_OK;
}

static nf_code relate_along_x(nf_run *run, const nf_rd_design *design, const nf_roughness *model,
                              nf_rd_serial *serial) {
    /* About as many of the x values as a side's estimate averages. */
    static const double WINDOW_SHARE = 0.1;
    uint32_t *period;
    NF_NEW(run, period, design->n);
    period[0] = 0;
    for (size_t i = 1; i < design->n; i++)
        period[i] = period[i - 1] + (design->x[i] != design->x[i - 1]);
    serial->period = period, serial->periods = period[design->n - 1] + (size_t)1;
    serial->own = model->correlation.own, serial->shared = model->correlation.shared[0];
    double periods = (double)serial->periods;
    serial->persistence =
        nf_matching_persistence(&model->correlation, fmax(2, WINDOW_SHARE * periods), periods);
    serial->likeliest = model->assumed;
    return NF_OK;
}

typedef struct search {
    const nf_rd_design *design;
    const nf_rd_estimate *estimate;
    nf_groups periods; /* of a time that does not follow x */
    bool presumed;
} search;

static nf_code model_errors(nf_run *run, const search *self, nf_rd_mix mix,
                            const nf_rd_serial **found) {
    const nf_rd_design *design = self->design;
    const nf_block *mark = nf_mark(run);
    double *values, *closed, unit;
    bool asked = self->presumed || self->periods.count, plain = true;
    *found = NULL;
    NF_TRY(nf_rd_response(run, design, &self->estimate->adjustment, mix, (nf_range){0, design->n},
                          &values));
    for (size_t i = 0; i < NF_COUNT(HURDLES) && plain && !asked; i++)
        NF_TRY(screen(run, design, values, HURDLES[i], &plain));
    if (!plain) {
        nf_release(run, mark);
        return NF_OK;
    }
    NF_TRY(close_jump(run, design, self->estimate, values, &closed));
    NF_TRY(rescale(run, closed, design->n, &unit));
    nf_rows rows = {.n = design->n, .x = design->x, .y = closed, .w = design->w, .responses = 1};
    nf_roughness_request request = {.order = 2,
                                    .correlated = self->periods.count ? NF_NEVER_CORRELATED
                                                  : self->presumed    ? NF_ALWAYS_CORRELATED
                                                                      : NF_CORRELATED_IF_EVIDENT};
    nf_observations observed;
    nf_roughness model;
    nf_errors errors = {.model = &model};
    NF_TRY(nf_observe_means(run, &rows, &observed));
    NF_TRY(nf_fit_roughness(run, &observed, &request, &model));
    /* The selectors cannot see a cycle either, so it counts among the errors. */
    if (!asked && model.correlation.dependence != NF_SERIAL && model.mesh.cycle.period > 0) {
        request.correlated = NF_ALWAYS_CORRELATED;
        NF_TRY(nf_fit_roughness(run, &observed, &request, &model));
    }
    if (!self->periods.count && model.correlation.dependence != NF_SERIAL) {
        nf_release(run, mark);
        return NF_OK;
    }
    nf_rd_serial *serial;
    NF_NEW(run, serial, 1);
    NF_TRY(nf_working_rows(run, &observed, &model, &errors.working));
    *serial = (nf_rd_serial){.values = values, .variance = errors.working.variance, .unit = unit};
    NF_TRY(nf_fitted_curve(run, &model, 0, &serial->curve));
    *found = serial;
    if (!self->periods.count)
        return relate_along_x(run, design, &model, serial);
    NF_TRY(nf_relate_by_time(run, &self->periods, &errors, &serial->likeliest));
    serial->period = self->periods.of, serial->periods = self->periods.count;
    /* The rows' variances were fitted as if independent, so they hold both parts. */
    serial->own = errors.grouped.own / (errors.grouped.own + errors.grouped.shared);
    serial->shared = 1 - serial->own;
    serial->persistence = errors.grouped.persistence;
    return NF_OK;
}

nf_code nf_rd_find_serial(nf_run *run, nf_rd_design *design, const nf_rd_estimate *estimate,
                          bool presumed) {
    search self = {design, estimate, .presumed = presumed};
    if (design->time)
        NF_TRY(nf_groups_find(run, design->time, design->n, &self.periods));
    if (self.periods.count > 1 && nf_groups_follow_x(&self.periods, design->n))
        self.presumed = true, self.periods.count = 0;
    const nf_rd_serial **serial = design->serial;
    nf_rd_mix effect = {1, design->outcomes > 1 ? -estimate->effect.estimate : 0};
    NF_TRY(model_errors(run, &self, effect, &serial[NF_OF_EFFECT]));
    serial[NF_OF_Y] = serial[NF_OF_EFFECT];
    if (design->outcomes == 1 || !serial[NF_OF_EFFECT])
        return NF_OK;
    NF_TRY(model_errors(run, &self, (nf_rd_mix){1, 0}, &serial[NF_OF_Y]));
    return model_errors(run, &self, (nf_rd_mix){0, 1}, &serial[NF_OF_TREATMENT]);
}
