#include "variance/errors.h"

#include "kernel/kernel.h"
#include "variance/design.h"
#include "variance/model.h"

#include <math.h>

/* A residual is enlarged by at most 1 / (1 - this) for its group's pull on the fit. */
static const double MOST_SHARED_LEVERAGE = 0.6;

/* What the steady variances add to the degrees of freedom of a window's own. */
static const double STEADY_DF = 5;

static bool is_along_x(const nf_dependence *dependence) {
    return !dependence->cluster && !dependence->time && dependence->kind == NF_HAC;
}

/* Leaves each row's group out of its fit, approximately, as hc3 leaves out the row. */
static nf_code enlarge_residuals(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                                 nf_errors *errors) {
    /* A box this many bandwidths in radius has the area of a typical kernel. */
    static const double BOX_RADIUS = 2.0 / 3;
    nf_block *mark = nf_mark(run);
    double *radius, *companions;
    NF_NEW(run, radius, rows->n);
    NF_NEW(run, companions, rows->n);
    for (size_t i = 0; i < rows->n; i++)
        radius[i] = BOX_RADIUS * residuals->bandwidth[i];
    NF_TRY(nf_count_companions(run, rows, &errors->groups, radius, companions));
    /* A long correlated stretch pulls on the fit too, but lowers the variance only once. */
    double stretch = is_along_x(&errors->dependence) ? (1 + errors->serial.inflation) / 2 : 1;
    for (size_t i = 0; i < rows->n; i++) {
        double own = residuals->leverage[i];
        double shared = fmax(own, fmin(MOST_SHARED_LEVERAGE, own * companions[i] * stretch));
        errors->error[i] = nf_has_residual(own) ? residuals->residual[i] / (1 - shared)
                                                : sqrt(errors->variance[i]);
        errors->variance[i] = errors->error[i] * errors->error[i];
    }
    nf_release(run, mark);
    return NF_OK;
}

/* The mean product of two errors in one group, over their mean square; at least 0. */
static double correlation_within(const nf_errors *errors, size_t n) {
    const nf_groups *groups = &errors->groups;
    double products = 0, squares = 0;
    for (size_t group = 0; groups->count < n && group < groups->count; group++) {
        double sum = 0, own = 0, size = groups->first[group + 1] - groups->first[group];
        for (size_t i = groups->first[group]; i < groups->first[group + 1]; i++) {
            sum += errors->error[groups->members[i]];
            own += errors->variance[groups->members[i]];
        }
        products += sum * sum - own;
        squares += (size - 1) * own;
    }
    return products > 0 ? products / squares : 0;
}

/* Tied rows have ℓ in proportion to w, so this variance makes Σ ℓ² v equal (Σ ℓ e)² for each. */
static void pool_ties(const nf_rows *rows, nf_errors *errors) {
    const nf_groups *ties = &errors->groups;
    for (size_t tie = 0; tie < ties->count; tie++) {
        double sum = 0, squares = 0;
        for (size_t i = ties->first[tie]; i < ties->first[tie + 1]; i++) {
            sum += nf_weight_of(rows, i) * errors->error[i];
            squares += nf_weight_of(rows, i) * nf_weight_of(rows, i);
        }
        for (size_t i = ties->first[tie]; i < ties->first[tie + 1]; i++)
            errors->variance[i] = sum * sum / squares;
    }
}

nf_code nf_errors_from(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                       const nf_dependence *dependence, nf_errors *errors) {
    *errors = (nf_errors){.dependence = *dependence,
                          .df = (double)rows->n - residuals->trace,
                          .serial = {.inflation = 1, .df = INFINITY}};
    bool grouped = dependence->cluster || dependence->kind == NF_HAC;
    NF_NEW(run, errors->variance, rows->n);
    if (dependence->kind == NF_MODEL && !grouped)
        return nf_model_variances(run, rows, residuals, errors->variance, &errors->df);
    NF_TRY(nf_row_variances(run, rows, residuals, grouped ? NF_HC3 : dependence->kind,
                            errors->variance));
    if (!grouped)
        return NF_OK;

    bool along_x = is_along_x(dependence);
    const double *labels = along_x ? rows->x : dependence->time;
    NF_TRY(nf_groups_find(run, labels ? labels : dependence->cluster, rows->n, &errors->groups));
    if (errors->groups.count < 2)
        return nf_fail(run, NF_BAD_DATA,
                       "%s has only one value, so nothing shows how the errors vary",
                       dependence->cluster ? "cluster"
                       : along_x           ? "x"
                                           : "time");
    errors->df = fmin(errors->df, (double)errors->groups.count - 1);
    if (labels) {
        double absorbed = nf_groups_follow_x(&errors->groups, rows->n) ? residuals->trace : 0;
        NF_TRY(nf_serial_measure(run, rows, residuals->residual, &errors->groups, absorbed,
                                 &errors->serial));
    }
    NF_NEW(run, errors->error, rows->n);
    NF_TRY(enlarge_residuals(run, rows, residuals, errors));
    errors->within = correlation_within(errors, rows->n);
    if (along_x)
        pool_ties(rows, errors);
    else if (rows->model) /* the groups then tell only how much their errors add to that */
        NF_TRY(nf_model_variances(run, rows, residuals, errors->variance, &errors->df));
    return NF_OK;
}

/* Satterthwaite's degrees of freedom for a variance estimated along a series. */
static double serial_df(const nf_serial *serial, double independent_df) {
    double square = serial->correlation * serial->correlation;
    return 1 / ((1 + square) / (1 - square) / independent_df + 1 / serial->df);
}

/* A variance that changes with x is known about as well as the rows of one window tell it. */

static double local_df(const nf_local_job *job, const nf_errors *errors, int32_t count) {
    /* For the Epanechnikov kernel, this makes it the rows in the window. */
    static const double DEVIATIONS = 2.24;
    const nf_kernel_shape *shape = &NF_KERNEL_SHAPES[job->window.kernel];
    double rows = count * DEVIATIONS * shape->deviation / shape->reach;
    return errors->dependence.kind == NF_CONSTANT ? errors->df : rows;
}

/* The rows of each window, less any on its edge, where rounding would decide whether they count. */
static nf_code count_inner_rows(nf_run *run, const nf_local_job *job, int32_t **count) {
    static const double INNER = 1 - 1e-6;
    nf_local_job inner = *job;
    inner.rows.responses = 0;
    inner.window.bandwidth *= INNER;
    if (job->window.bandwidths) {
        double *bandwidths;
        NF_NEW(run, bandwidths, job->targets);
        for (size_t i = 0; i < job->targets; i++)
            bandwidths[i] = INNER * job->window.bandwidths[i];
        inner.window.bandwidths = bandwidths;
    }
    NF_NEW(run, *count, job->targets);
    return nf_local_fit(run, &inner, &(nf_local_fits){.count = *count});
}

static void allow_for_series(const nf_errors *errors, const nf_local_job *job,
                             const nf_local_fits *fits) {
    /* A fit averages, in effect, over at most about this share of its window. */
    static const double EFFECTIVE_SHARE = 0.7;
    double periods_per_row = EFFECTIVE_SHARE * (double)errors->groups.count / (double)job->rows.n;
    double inflation = 1, tied = (double)job->rows.n / (double)errors->groups.count;
    for (size_t i = 0; i < job->targets; i++) {
        if (i == 0 || fits->count[i] != fits->count[i - 1])
            inflation = nf_serial_inflation(&errors->serial, periods_per_row * fits->count[i]);
        fits->variance[0][i] *= inflation;
        if (fits->variance[1])
            fits->variance[1][i] *= inflation * (1 + errors->within * (tied - 1));
    }
}

nf_code nf_standard_errors(nf_run *run, const nf_local_job *job, const nf_errors *errors,
                           const nf_precision *precision) {
    const nf_dependence *dependence = &errors->dependence;
    bool by_design = dependence->cluster || dependence->time;
    bool steadied = precision->safe_se && errors->steady;
    nf_block *mark = nf_mark(run);
    nf_local_job weighted = *job;
    weighted.rows.responses = precision->estimate ? 1 : 0;
    weighted.row_variance[0] = errors->variance;
    weighted.row_variance[1] = errors->steady;
    double *se = precision->se, *safe_se = precision->safe_se, *df = precision->df;
    nf_local_fits fits = {.estimate = precision->estimate,
                          .variance = {se, steadied ? safe_se : NULL}};
    if (by_design)
        NF_NEW(run, fits.count, job->targets);
    if (by_design)
        NF_NEW(run, fits.bandwidth, job->targets);
    if (by_design && !df)
        NF_NEW(run, df, job->targets);
    NF_TRY(nf_local_fit(run, &weighted, &fits));

    if (!by_design && (errors->error || df))
        NF_TRY(count_inner_rows(run, job, &fits.count));
    if (by_design)
        NF_TRY(nf_apply_design_effects(run, job, errors, &fits, df));
    else if (errors->error)
        allow_for_series(errors, job, &fits);
    for (size_t i = 0; i < job->targets; i++) {
        if (safe_se)
            safe_se[i] = sqrt(steadied ? NF_MAX(safe_se[i], se[i]) : se[i]);
        se[i] = sqrt(se[i]);
        if (df) {
            df[i] = by_design ? df[i] : local_df(job, errors, fits.count[i]);
            df[i] = NF_MIN(errors->df, df[i] + (steadied ? STEADY_DF : 0));
            df[i] = dependence->kind == NF_HAC ? serial_df(&errors->serial, df[i]) : df[i];
            df[i] = NF_MAX(1, df[i]);
        }
    }
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_full_precision(nf_run *run, const nf_local_job *job, const nf_errors *errors,
                          nf_precision *precision) {
    NF_NEW(run, precision->estimate, job->targets);
    NF_NEW(run, precision->se, job->targets);
    NF_NEW(run, precision->safe_se, job->targets);
    NF_NEW(run, precision->df, job->targets);
    return nf_standard_errors(run, job, errors, precision);
}
