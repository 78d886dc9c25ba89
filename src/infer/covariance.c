#include "infer/covariance.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/result.h"
#include "linalg/products.h"
#include "smoother/weights.h"

/* 200 MB of correlations, and 2 GB of weights. */
static const size_t MOST_ESTIMATES = 5000, MOST_WEIGHTS = 250000000;

nf_code nf_add_correlation_table(nf_run *run, nf_result *result, const char *name, size_t rows,
                                 size_t columns, size_t width, double **values) {
    if (rows > MOST_ESTIMATES)
        return nf_fail(run, NF_BAD_OPTION,
                       "a covariance takes at most %zu estimates, not %zu: give fewer targets",
                       MOST_ESTIMATES, rows);
    nf_table *table;
    NF_TRY(nf_add_table(run, result, name, rows * columns, &table));
    return nf_add_blank_reals(run, result, table, "correlation", width, values);
}

void nf_to_correlations(nf_matrix covariance) {
    for (size_t a = 0; a < covariance.size; a++) {
        double *row = nf_matrix_row(covariance, a);
        row[a] = row[a] > 0 ? sqrt(row[a]) : NAN;
        for (size_t b = 0; b < a; b++) {
            double *other = nf_matrix_row(covariance, b);
            other[a] = row[b] = row[b] / row[a] / other[b];
        }
    }
    for (size_t a = 0; a < covariance.size; a++)
        nf_matrix_row(covariance, a)[a] = isnan(nf_matrix_row(covariance, a)[a]) ? NAN : 1;
}

typedef struct sandwich {
    const nf_row_errors *errors;
    nf_row_weights *weights;
    size_t *slot;
    double *total; /* Σ ℓ v of each target */
    nf_matrix covariance;
} sandwich;

static double weighted_sum(nf_row_weights weights, const double *column) {
    if (!weights.rows)
        return nf_dot(weights.values, column + weights.first, weights.count);
    double sum = 0;
    for (size_t i = 0; i < weights.count; i++)
        sum += weights.values[i] * column[nf_weighted_row(weights, i)];
    return sum;
}

/* Each becomes the sum of all, times the persistence to the power of their distance. */
static void spread_over_periods(double persistence, size_t count, double *sums) {
    for (size_t i = 1; i < count; i++)
        sums[i] += persistence * sums[i - 1];
    for (size_t i = count - 1; i-- > 0;)
        sums[i] += persistence * (sums[i + 1] - persistence * sums[i]);
}

/* A cluster's errors are taken as they are seen. */
static double shared_size(const nf_row_errors *errors, size_t row) {
    const nf_grouped_errors *grouped = errors->grouped;
    return grouped->error ? grouped->error[row] : sqrt(grouped->shared * errors->variance[row]);
}

static nf_code add_shared_errors(nf_run *run, const nf_row_errors *errors, nf_row_weights weights,
                                 double *product) {
    const nf_groups *groups = &errors->grouped->groups;
    double *sums;
    NF_NEW(run, sums, groups->count);
    memset(sums, 0, groups->count * sizeof *sums);
    for (size_t i = 0; i < weights.count; i++) {
        size_t row = nf_weighted_row(weights, i);
        sums[groups->of[row]] += weights.values[i] * shared_size(errors, row);
    }
    spread_over_periods(errors->grouped->persistence, groups->count, sums);
    for (size_t row = 0; row < errors->rows; row++)
        product[row] += shared_size(errors, row) * sums[groups->of[row]];
    return NF_OK;
}

/* Ω ℓ, as a new column. */
static nf_code apply_errors(nf_run *run, const nf_row_errors *errors, nf_row_weights weights,
                            double **product) {
    const nf_grouped_errors *grouped = errors->grouped;
    bool shares = grouped && grouped->groups.count;
    double own = !shares ? 1 : grouped->error ? 0 : grouped->own;
    NF_NEW(run, *product, errors->rows);
    memset(*product, 0, errors->rows * sizeof **product);
    for (size_t i = 0; i < weights.count; i++) {
        size_t row = nf_weighted_row(weights, i);
        if (weights.values[i] != 0)
            (*product)[row] = own * errors->variance[row] * weights.values[i];
    }
    return shares ? add_shared_errors(run, errors, weights, *product) : NF_OK;
}

static nf_code cover_target(nf_run *worker, void *context, size_t target) {
    const sandwich *self = context;
    double *product, fixed = self->errors->fixed_total;
    NF_TRY(apply_errors(worker, self->errors, self->weights[target], &product));
    for (size_t other = 0; other <= target; other++) {
        size_t a = self->slot[target], b = self->slot[other];
        nf_matrix_row(self->covariance, NF_MAX(a, b))[NF_MIN(a, b)] =
            weighted_sum(self->weights[other], product) -
            (fixed > 0 ? self->total[target] * self->total[other] / fixed : 0);
    }
    nf_release(worker, NULL);
    return NF_OK;
}

nf_code nf_correlate_estimates(nf_run *run, const nf_row_errors *errors, nf_weigher weigh,
                               void *context, size_t targets, nf_matrix correlation) {
    nf_block *mark = nf_mark(run);
    sandwich self = {errors, .covariance = correlation};
    NF_NEW(run, self.weights, targets);
    NF_NEW(run, self.slot, targets);
    NF_NEW(run, self.total, targets);
    run->stage = "finding covariances";
    size_t kept = 0;
    for (size_t i = 0; i < targets; i++) {
        nf_row_weights *weights = &self.weights[i];
        NF_TRY(nf_report(run, 0));
        NF_TRY(weigh(run, context, i, &self.slot[i], weights));
        self.total[i] = errors->fixed_total > 0 ? weighted_sum(*weights, errors->variance) : 0;
        kept += weights->count;
        if (kept > MOST_WEIGHTS)
            return nf_fail(run, NF_BAD_OPTION,
                           "the windows of %zu targets hold too many rows for a covariance: give "
                           "fewer targets",
                           targets);
    }
    double nanoseconds = (double)targets * (double)(kept + errors->rows) / 2;
    NF_TRY(nf_parallel(run, targets, nanoseconds, cover_target, &self));
    nf_to_correlations(correlation);
    nf_release(run, mark);
    return NF_OK;
}

/* ---- Curves ---- */

typedef struct curve_weigher {
    nf_local_job fit;
    const nf_blend *blends;
    const nf_targets *targets;
} curve_weigher;

static nf_code weigh_on_curve(nf_run *run, void *context, size_t target, size_t *slot,
                              nf_row_weights *weights) {
    const curve_weigher *self = context;
    nf_local_weights found;
    NF_TRY(nf_weigh_target(run, &self->fit, self->blends, NULL, target, &found));
    *slot = nf_target_slot(self->targets, target);
    *weights = (nf_row_weights){found.values, found.end - found.begin, .first = found.begin};
    return NF_OK;
}

/* Errors that are related along x, as the AR(1) series that has the same effect on a typical fit.
 */
static nf_code relate_along_x(nf_run *run, const nf_errors *errors, const nf_smoother *smoother,
                              nf_grouped_errors *grouped) {
    const nf_rows *rows = &errors->working.rows;
    const nf_correlation *correlation = &errors->model->correlation;
    *grouped = (nf_grouped_errors){.own = correlation->own, .shared = correlation->shared[0]};
    NF_TRY(nf_groups_find(run, rows->x, rows->n, &grouped->groups));
    if (correlation->dependence != NF_SERIAL)
        return NF_OK;
    double bandwidth, distinct = (double)grouped->groups.count;
    NF_TRY(nf_smoother_bandwidths(run, rows, smoother, &rows->x[rows->n / 2], 1, &bandwidth));
    double averaged = distinct * fmin(1, bandwidth / (rows->x[rows->n - 1] - rows->x[0]));
    grouped->persistence = nf_matching_persistence(correlation, fmax(2, averaged), distinct);
    return NF_OK;
}

nf_code nf_correlate_curve(nf_run *run, const nf_interval_job *job, const nf_bridges *bridges,
                           const nf_targets *targets, nf_matrix correlation) {
    nf_block *mark = nf_mark(run);
    const nf_errors *errors = job->errors;
    const nf_rows *rows = &errors->working.rows;
    nf_variance kind = nf_variance_of_se(job);
    nf_grouped_errors grouped = errors->grouped;
    nf_row_errors of_rows = {rows->n, errors->working.variance, .grouped = &grouped};
    if (!grouped.groups.count && kind < NF_HAC && errors->residuals.residual) {
        double *squares;
        NF_NEW(run, squares, rows->n);
        NF_TRY(nf_row_variances(run, rows, &errors->residuals, kind, squares));
        of_rows.variance = squares;
    } else if (!grouped.groups.count && errors->model->correlation.dependence != NF_INDEPENDENT) {
        NF_TRY(relate_along_x(run, errors, job->smoother, &grouped));
    }
    curve_weigher weigher = {job->fit, bridges->blends, targets};
    weigher.fit.rows = *rows;
    NF_TRY(nf_correlate_estimates(run, &of_rows, weigh_on_curve, &weigher, targets->count,
                                  correlation));
    nf_release(run, mark);
    return NF_OK;
}
