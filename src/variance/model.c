#include "variance/model.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "variance/sites.h"

/* The dispersion is pooled over runs of rows^0.75 rows, and at least so many. */
enum { LEAST_POOLED = 100, STEPS_PER_POOL = 5 };
static const double POOL_GROWTH = 0.75;

double nf_dispersion(const nf_rows *rows, const nf_residuals *residuals) {
    double squares = 0, n = (double)rows->n;
    for (size_t i = 0; i < rows->n; i++)
        squares += residuals->residual[i] * residuals->residual[i] / rows->model->variance[i];
    return nf_has_residual(residuals->trace / n) ? squares / (n - residuals->trace) : NAN;
}

/* Rows count as they do in the variance of a fit, so the ratio of the first two sums is what turns
 * the model's variance into the sandwich's. */
typedef struct pool {
    double observed, expected, rows;
} pool;

static pool pool_rows(const nf_rows *rows, const nf_residuals *residuals, nf_range range) {
    pool sums = {0};
    for (size_t i = range.begin; i < range.end; i++) {
        if (!nf_has_residual(residuals->leverage[i]))
            continue;
        double weight = nf_weight_of(rows, i), score = weight * residuals->residual[i];
        sums.observed += score * score;
        sums.expected +=
            weight * (weight * rows->model->variance[i]) * (1 - residuals->leverage[i]);
        sums.rows += 1 - residuals->leverage[i];
    }
    return sums;
}

/* Of the STEPS_PER_POOL steps around one. The ratios are averaged by rows, not by information,
 * or the largest counts nearby would settle the dispersion of the smallest. */
static double dispersion_around(const pool *steps, size_t count, size_t step, double *df) {
    size_t end = NF_MIN(count, NF_MAX(step + STEPS_PER_POOL / 2 + 1, STEPS_PER_POOL));
    double sum = 0;
    *df = 0;
    for (size_t i = end - NF_MIN(end, STEPS_PER_POOL); i < end; i++) {
        if (steps[i].expected > 0) {
            sum += steps[i].rows * steps[i].observed / steps[i].expected;
            *df += steps[i].rows;
        }
    }
    return *df > 0 ? fmax(1, sum / *df) : 1;
}

nf_code nf_model_variances(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                           double *variance, double *df) {
    memcpy(variance, rows->model->variance, rows->n * sizeof *variance);
    *df = rows->model->df > 0 ? rows->model->df : INFINITY;
    if (rows->model->exact)
        return NF_OK;
    size_t size = (size_t)fmax(LEAST_POOLED, pow((double)rows->n, POOL_GROWTH)) / STEPS_PER_POOL;
    size_t count = nf_chunk_count(rows->n, size);
    pool *steps;
    NF_NEW(run, steps, count);
    for (size_t step = 0; step < count; step++)
        steps[step] = pool_rows(rows, residuals, nf_chunk(rows->n, size, step));

    /* Only the excess over 1 is estimated, so only its share of the variance is in doubt. */
    double doubt = 0;
    for (size_t step = 0; step < count; step++) {
        double own_df, dispersion = dispersion_around(steps, count, step, &own_df);
        double excess = 1 - 1 / dispersion;
        doubt += excess > 0 ? excess * excess / own_df : 0;
        nf_range range = nf_chunk(rows->n, size, step);
        for (size_t i = range.begin; i < range.end; i++)
            variance[i] *= dispersion;
    }
    *df = (double)count / doubt;
    return NF_OK;
}

/* With no events the centre lies 1 below the pilot's link, and the score interval about the pilot
 * reaches 2 asinh(reach / 2) (Wilson 1927). Wald's passes that below a quarter of an event. */
void nf_temper_reach(const nf_model *model, double center, double *down, double *up) {
    static const double CROSSING = 3.7;
    double *reach = model->family == NF_BINOMIAL && center > 0 ? down : up;
    if (model->family != NF_NORMAL && *reach > CROSSING)
        *reach = fmin(*reach, 1 + 2 * asinh(*reach / 2));
}
