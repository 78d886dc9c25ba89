#include "infer/variance.h"

#include <math.h>

#include "base/memo.h"
#include "errors/clusters.h"
#include "errors/distinct.h"
#include "kernel/kernel.h"

nf_code nf_relate_by_cluster(nf_run *run, const double *cluster, nf_errors *errors) {
    const nf_rows *rows = &errors->working.rows;
    errors->clustered = true;
    NF_TRY(nf_groups_find(run, cluster, rows->n, &errors->grouped.groups));
    NF_TRY(nf_refuse_one_group(run, &errors->grouped.groups, "cluster"));
    return nf_find_cluster_errors(run, rows, &errors->residuals, &errors->grouped);
}

nf_code nf_relate_by_time(nf_run *run, const nf_groups *periods, nf_errors *errors,
                          nf_correlation *likeliest) {
    NF_TRY(nf_refuse_one_group(run, periods, "time"));
    const nf_working *working = &errors->working;
    size_t n = working->rows.n;
    nf_block *mark = nf_mark(run);
    double *period, *residual;
    NF_NEW(run, period, n);
    NF_NEW(run, residual, n);
    for (size_t i = 0; i < n; i++) {
        size_t row = periods->members[i];
        period[i] = periods->of[row];
        residual[i] = (working->rows.y[row] - working->fitted[row]) / sqrt(working->variance[row]);
    }
    nf_observations series = {.rows = {.n = n, .x = period, .y = residual, .responses = 1}};
    nf_roughness model;
    nf_roughness_request request = {1, NF_ALWAYS_CORRELATED,
                                    nf_serial_nodes((double)periods->count), .flat = true};
    NF_TRY(nf_fit_roughness(run, &series, &request, &model));
    const nf_correlation *correlation = &model.correlation;
    *likeliest = model.assumed;
    double variance = model.dispersion * model.y_unit * model.y_unit;
    nf_release(run, mark);
    /* Too few periods to show a series are taken as clusters of the worst kind. */
    errors->grouped = (nf_grouped_errors){*periods, .shared = 1};
    if (correlation->dependence == NF_SERIAL)
        errors->grouped = (nf_grouped_errors){
            *periods, variance * correlation->own, variance * correlation->shared[0],
            .persistence = nf_matching_persistence(correlation, (double)periods->count,
                                                   (double)periods->count)};
    return NF_OK;
}

nf_code nf_window_df(nf_run *run, const nf_local_job *job, double most, double **df) {
    static const double INNER = 1 - 1e-6;
    /* For the Epanechnikov kernel, this makes it the rows in the window. */
    static const double DEVIATIONS = 2.24;
    NF_NEW(run, *df, job->targets);
    nf_block *mark = nf_mark(run);
    nf_local_job inner = *job;
    inner.rows.responses = 0;
    inner.window.bandwidth *= INNER;
    for (size_t i = 0; job->window.bandwidths && i < job->targets; i++)
        (*df)[i] = INNER * job->window.bandwidths[i];
    inner.window.bandwidths = job->window.bandwidths ? *df : NULL;
    int32_t *count;
    NF_NEW(run, count, job->targets);
    NF_TRY(nf_local_fit(run, &inner, &(nf_local_fits){.count = count}));
    const nf_kernel_shape *shape = &NF_KERNEL_SHAPES[job->window.kernel];
    for (size_t i = 0; i < job->targets; i++)
        (*df)[i] = fmax(1, fmin(most, count[i] * DEVIATIONS * shape->deviation / shape->reach));
    nf_release(run, mark);
    return NF_OK;
}

typedef struct squaring {
    const nf_errors *errors;
    nf_variance kind;
} squaring;

static nf_code square_residuals(nf_run *run, const void *context, void *column) {
    const squaring *asked = context;
    double **squares = (double **)column;
    NF_NEW(run, *squares, asked->errors->working.rows.n);
    return nf_row_variances(run, &asked->errors->working.rows, &asked->errors->residuals,
                            asked->kind, *squares);
}

static nf_code from_residuals(nf_run *run, const nf_errors *errors, nf_local_job job,
                              nf_variance kind, nf_variances *found) {
    double residual_df = (double)job.rows.n - errors->residuals.trace, *squares;
    NF_TRY(nf_window_df(run, &job, residual_df, &found->df));
    for (size_t i = 0; kind == NF_CONSTANT && i < job.targets; i++)
        found->df[i] = fmax(1, residual_df);
    NF_NEW(run, found->variance, job.targets);
    found->safe = found->variance;
    nf_block *mark = nf_mark(run);
    nf_derivation how = {square_residuals,
                         &(squaring){errors, kind},
                         {errors->residuals.residual, job.rows.y},
                         {kind}};
    NF_TRY(nf_derive(run, &how, (void *)&squares, sizeof squares));
    job.rows.responses = 0;
    job.row_variance[0] = squares;
    NF_TRY(nf_local_fit(run, &job, &(nf_local_fits){.variance = {found->variance}}));
    nf_release(run, mark);
    return NF_OK;
}

/* Tied rows have ℓ in proportion to w, so this variance makes Σ ℓ² v that of one shared error. */
static nf_code pool_ties(nf_run *run, const void *of_working, void *column) {
    const nf_working *working = of_working;
    const nf_rows *rows = &working->rows;
    double *shared;
    NF_NEW(run, shared, rows->n);
    *(double **)column = shared;
    for (size_t begin = 0, end = 0; begin < rows->n; begin = end) {
        double sum = 0, squares = 0, first = nf_weight_of(rows, begin);
        for (; end < rows->n && rows->x[end] == rows->x[begin]; end++) {
            double w = fmin(nf_weight_of(rows, end) / first, 1e100);
            sum += w, squares += w * w;
        }
        for (size_t i = begin; i < end; i++)
            shared[i] = working->variance[i] * (sum * sum / squares);
    }
    return NF_OK;
}

/* The x values that the fit of the level averages, in effect, tell how far the correlation reaches.
 */
static nf_code add_shared_part(nf_run *run, const nf_errors *errors, nf_local_job job,
                               double *variance) {
    const nf_roughness *model = errors->model;
    double *tied, *shared, *squares;
    NF_NEW(run, shared, job.targets);
    NF_NEW(run, squares, job.targets);
    nf_derivation how = {pool_ties, &errors->working, .sources = {errors->working.variance}};
    NF_TRY(nf_derive(run, &how, (void *)&tied, sizeof tied));
    job.rows.responses = 0;
    job.row_variance[0] = tied;
    NF_TRY(nf_local_fit(run, &job, &(nf_local_fits){.variance = {shared}}));
    nf_local_job level = {job.rows, job.window,   job.degree - job.deriv,
                          0,        .at = job.at, .targets = job.targets};
    NF_TRY(nf_local_fit(run, &level, &(nf_local_fits){.variance = {squares}}));
    for (size_t i = 0; i < job.targets; i++) {
        double distinct = model->mesh.distinct / model->mesh.rows / squares[i];
        variance[i] = model->correlation.own * variance[i] +
                      nf_shared_inflation(&model->correlation, distinct, job.deriv) * shared[i];
    }
    return NF_OK;
}

static nf_code from_model(nf_run *run, const nf_errors *errors, nf_local_job job,
                          nf_variances *found) {
    NF_NEW(run, found->variance, job.targets);
    NF_NEW(run, found->on_fitted, job.targets);
    found->safe = found->variance;
    nf_block *mark = nf_mark(run);
    job.rows.y = errors->working.fitted;
    job.row_variance[0] = errors->working.variance;
    nf_local_fits fits = {.estimate = found->on_fitted, .variance = {found->variance}};
    NF_TRY(nf_local_fit(run, &job, &fits));
    if (errors->model->correlation.dependence != NF_INDEPENDENT)
        NF_TRY(add_shared_part(run, errors, job, found->variance));
    nf_release(run, mark);
    return NF_OK;
}

static nf_code from_groups(nf_run *run, const nf_errors *errors, nf_local_job job,
                           nf_variances *found) {
    nf_grouped_variances grouped;
    NF_TRY(from_model(run, errors, job, found));
    NF_TRY(
        nf_find_grouped_variances(run, &job, errors->working.variance, &errors->grouped, &grouped));
    for (size_t i = 0; i < job.targets; i++) {
        found->safe[i] = NF_MAX(found->safe[i], grouped.expected[i]);
        if (!errors->clustered)
            continue;
        found->safe[i] = NF_MAX(found->safe[i], grouped.seen[i]);
        grouped.groups[i] = nf_cluster_df(&errors->grouped.groups, grouped.groups[i]);
    }
    if (errors->clustered)
        found->variance = grouped.seen, found->df = grouped.groups;
    return NF_OK;
}

nf_code nf_find_variances(nf_run *run, const nf_errors *errors, nf_local_job job, nf_variance kind,
                          nf_variances *found) {
    *found = (nf_variances){0};
    job.rows = errors->working.rows;
    if (errors->grouped.groups.count)
        return from_groups(run, errors, job, found);
    return kind >= NF_HAC ? from_model(run, errors, job, found)
                          : from_residuals(run, errors, job, kind, found);
}
