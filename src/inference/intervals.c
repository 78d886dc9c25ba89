#include "inference/intervals.h"

#include "bandwidth/widen.h"
#include "base/distributions.h"
#include "inference/band.h"
#include "inference/bridge.h"
#include "inference/limits.h"
#include "inference/scatter.h"
#include "variance/model.h"

#include <math.h>

/* The corrected fit, and the confidence limits built on it, in the targets' ascending order. */
typedef struct correction {
    nf_local_job fit;
    nf_residuals residuals; /* from a window no wider than auto's */
    nf_errors errors;
    nf_profile scale, raised_scale; /* of the errors; see nf_scatter_scale */
    double kurtosis;                /* of the errors in that scale; 0 if unknown */
    nf_precision precision;
    double *lower, *upper;
} correction;

static bool is_automatic(const nf_interval_job *job) {
    return job->smoother == &job->adaptive->estimate;
}

/* Lowers `bandwidths` to `limits`. A radius of 0, which tied neighbours give, is no limit. */
static void narrow(double *bandwidths, const double *limits, size_t count) {
    for (size_t i = 0; i < count; i++)
        bandwidths[i] = limits[i] > 0 ? NF_MIN(bandwidths[i], limits[i]) : bandwidths[i];
}

/* Auto's window for intervals, or the user's where that is narrower. */
static nf_code corrected_fit_at(nf_run *run, const nf_interval_job *job, const double *at,
                                size_t targets, nf_local_job *fit) {
    const nf_smoother *interval = &job->adaptive->interval;
    const nf_rows *rows = &job->fit.rows;
    double *bandwidths;
    NF_NEW(run, bandwidths, targets);
    nf_profile_at(&interval->bandwidth, at, targets, bandwidths);
    if (!is_automatic(job)) {
        nf_block *mark = nf_mark(run);
        double *own;
        NF_NEW(run, own, targets);
        NF_TRY(nf_smoother_bandwidths(run, rows, job->smoother, at, targets, own));
        narrow(bandwidths, own, targets);
        nf_release(run, mark);
    }
    nf_widen(rows, interval->kernel, interval->degree, at, targets, bandwidths, NULL);
    *fit = (nf_local_job){.rows = *rows,
                          .window = {.kernel = interval->kernel, .bandwidths = bandwidths},
                          .degree = interval->degree,
                          .deriv = job->fit.deriv,
                          .at = at,
                          .targets = targets};
    return NF_OK;
}

/* A window wider than auto's leaves part of the curve in its residuals. */
static nf_code clean_residuals(nf_run *run, const nf_interval_job *job, nf_residuals *residuals) {
    *residuals = *job->residuals;
    if (is_automatic(job))
        return NF_OK;
    const nf_rows *rows = &job->fit.rows;
    double *bandwidths;
    NF_NEW(run, bandwidths, rows->n);
    NF_TRY(
        nf_smoother_bandwidths(run, rows, &job->adaptive->estimate, rows->x, rows->n, bandwidths));
    bool wider = false;
    for (size_t i = 0; i < rows->n; i++)
        wider |= job->residuals->bandwidth[i] > bandwidths[i];
    if (!wider)
        return NF_OK;
    narrow(bandwidths, job->residuals->bandwidth, rows->n);
    nf_window_rule window = {.kernel = job->smoother->kernel, .bandwidths = bandwidths};
    return nf_residuals_of(run, rows, &window, job->smoother->degree, residuals);
}

static void put(const nf_targets *targets, const double *values, const double *estimate,
                double *column) {
    for (size_t i = 0; column && i < targets->count; i++) {
        size_t slot = nf_target_slot(targets, i);
        column[slot] = isnan(estimate[slot]) ? NAN : values[i];
    }
}

/* Independent errors take the estimate's own residuals, as the variance formulas define them.
 * Related ones cannot, since they would read any misfit as correlation. */
static nf_code add_standard_errors(nf_run *run, const nf_interval_job *job, const correction *fixed,
                                   const nf_fit_columns *columns) {
    nf_block *mark = nf_mark(run);
    nf_errors errors = fixed->errors;
    if (fixed->residuals.residual != job->residuals->residual && !errors.error)
        NF_TRY(nf_errors_from(run, &job->fit.rows, job->residuals, &job->dependence, &errors));
    double *se;
    NF_NEW(run, se, job->targets->count);
    NF_TRY(nf_standard_errors(run, &job->fit, &errors, &(nf_precision){.se = se}));
    put(job->targets, se, columns->estimate, columns->se);
    nf_release(run, mark);
    return NF_OK;
}

/* Leaving out a row that stands alone makes its fit an extrapolation, whose error says little about
 * the noise. Past a leverage of a half, the variance grows only as hc2 does. */
static void temper_lone_rows(size_t n, correction *fixed) {
    for (size_t i = 0; i < n; i++) {
        double leverage = fixed->residuals.leverage[i];
        if (leverage > 0.5 && nf_has_residual(leverage))
            fixed->errors.variance[i] *= 2 * (1 - leverage);
    }
}

/* A row's error, as one of weight 1 would have it, once `excess` is added to its y. */
static double error_of(const nf_rows *rows, const correction *fixed, size_t row, double excess) {
    double leverage = fixed->residuals.leverage[row], weight = nf_weight_of(rows, row);
    if (!nf_has_residual(leverage))
        return (row % 2 ? 1 : -1) * sqrt(weight * fixed->errors.variance[row]);
    return (fixed->residuals.residual[row] + excess) * sqrt(weight / (1 - leverage));
}

/* A window's own residuals may be small by chance, and with skewed errors they are so just when the
 * estimate is off. So a smooth scale sets a floor under the variance. */
static nf_code steady_errors(nf_run *run, const nf_rows *rows, correction *fixed) {
    /* No row counts for more than this many squared scales, or one outlier would raise them all. */
    static const double MOST_SQUARE = 64;
    if (rows->model) {
        fixed->errors.steady =
            fixed->errors.dependence.kind == NF_MODEL ? NULL : rows->model->variance;
        return NF_OK;
    }
    if (fixed->errors.dependence.kind == NF_CONSTANT) {
        NF_TRY(nf_profile_constant(run, 1, &fixed->scale));
        fixed->raised_scale = fixed->scale;
        return NF_OK;
    }
    double *error, *steady, mean_square = 0, mean_fourth = 0;
    NF_NEW(run, steady, rows->n);
    NF_NEW(run, error, rows->n);
    for (size_t i = 0; i < rows->n; i++)
        error[i] = error_of(rows, fixed, i, 0);
    NF_TRY(nf_scatter_scale(run, &(nf_rows){.n = rows->n, .x = rows->x, .y = error}, &fixed->scale,
                            &fixed->raised_scale));
    nf_profile_at(&fixed->scale, rows->x, rows->n, steady);
    for (size_t i = 0; i < rows->n; i++) {
        double ratio = error[i] / steady[i], square = NF_MIN(MOST_SQUARE, ratio * ratio);
        mean_square += square;
        mean_fourth += square * square;
    }
    mean_square /= (double)rows->n;
    fixed->kurtosis = mean_fourth / (double)rows->n / (mean_square * mean_square);
    nf_profile_at(&fixed->raised_scale, rows->x, rows->n, steady);
    for (size_t i = 0; i < rows->n; i++)
        steady[i] *= mean_square * steady[i] / nf_weight_of(rows, i);
    fixed->errors.steady = steady;
    return NF_OK;
}

/* The limits at one target for this many standard errors, stretched to hold `inner`. */
static void set_limits(const correction *fixed, size_t target, double multiplier,
                       const double inner[2], double *lower, double *upper) {
    double center = fixed->precision.estimate[target];
    double down = multiplier * fixed->precision.safe_se[target], up = down;
    if (fixed->fit.rows.model && fixed->fit.deriv == 0)
        nf_temper_reach(fixed->fit.rows.model, center, &down, &up);
    nf_stretch(center, down, up, inner[0], inner[1], lower, upper);
}

static nf_code bridge_gaps(nf_run *run, const nf_interval_job *job, const correction *fixed) {
    nf_block *mark = nf_mark(run);
    double *at;
    size_t count;
    NF_TRY(nf_find_piers(run, &fixed->fit, &at, &count));
    if (count > 0) {
        nf_local_job piers;
        NF_TRY(corrected_fit_at(run, job, at, count, &piers));
        NF_TRY(nf_bridge_gaps(run, &fixed->fit, &piers, &fixed->errors, &fixed->precision));
    }
    nf_release(run, mark);
    return NF_OK;
}

/* Rows in a tight cluster count as one x, so the corrected fit's narrower window may not support a
 * derivative that the estimate's does. The estimate then stands in for it. */
static nf_code fill_unsupported(nf_run *run, const nf_interval_job *job, const double *estimate,
                                const correction *fixed) {
    nf_block *mark = nf_mark(run);
    const nf_precision *precision = &fixed->precision;
    nf_precision own = {0};
    for (size_t i = 0; i < job->targets->count; i++) {
        if (!isnan(precision->estimate[i]) || isnan(estimate[nf_target_slot(job->targets, i)]))
            continue;
        if (!own.estimate)
            NF_TRY(nf_full_precision(run, &job->fit, &fixed->errors, &own));
        precision->estimate[i] = own.estimate[i];
        precision->se[i] = own.se[i];
        precision->safe_se[i] = own.safe_se[i];
        precision->df[i] = own.df[i];
    }
    nf_release(run, mark);
    return NF_OK;
}

static nf_code correct(nf_run *run, const nf_interval_job *job, const double *estimate,
                       correction *fixed) {
    size_t count = job->targets->count;
    NF_TRY(corrected_fit_at(run, job, job->targets->at, count, &fixed->fit));
    NF_TRY(nf_full_precision(run, &fixed->fit, &fixed->errors, &fixed->precision));
    NF_TRY(bridge_gaps(run, job, fixed));
    NF_TRY(fill_unsupported(run, job, estimate, fixed));
    NF_NEW(run, fixed->lower, count);
    NF_NEW(run, fixed->upper, count);
    double *multiplier = fixed->upper;
    nf_t_multipliers((1 - job->level) / 2, fixed->precision.df, count, multiplier);
    for (size_t i = 0; i < count; i++) {
        double inner = estimate[nf_target_slot(job->targets, i)];
        set_limits(fixed, i, multiplier[i], (double[]){inner, inner}, &fixed->lower[i],
                   &fixed->upper[i]);
    }
    return NF_OK;
}

/* Points a fraction of a window apart, from the least x to the greatest. Gives their number, and
 * only that if `path` is NULL. */
static size_t trace_path(const nf_rows *rows, const double *bandwidths, double *path) {
    static const double STEPS_PER_BANDWIDTH = 5;
    const double *x = rows->x;
    size_t count = 0;
    double origin = x[rows->n / 2], offset = x[0] - origin;
    for (size_t i = 1; i < rows->n; i++) {
        double step = fmax(bandwidths[i], x[i] - x[i - 1]) / STEPS_PER_BANDWIDTH;
        for (; offset < x[i] - origin; count++) {
            if (path)
                path[count] = fmax(x[i - 1], fmin(origin + offset, x[i]));
            offset = fmax(offset + step, nextafter(offset, INFINITY));
        }
    }
    if (path)
        path[count] = x[rows->n - 1];
    return count + 1;
}

/* Heavy tails make a variance less sure, by 2 / (kurtosis - 1) in degrees of freedom. That matters
 * as far out as a band reaches. */
static double tail_df(double df, double kurtosis) {
    static const double LEAST_SHARE = 1.0 / 3, LEAST_DF = 5;
    double share = kurtosis > 3 ? fmax(LEAST_SHARE, 2 / (kurtosis - 1)) : 1;
    return NF_MIN(df, LEAST_DF + share * (df - LEAST_DF));
}

static nf_code add_band(nf_run *run, const nf_interval_job *job, const correction *fixed,
                        const nf_fit_columns *columns) {
    nf_block *mark = nf_mark(run);
    const nf_rows *rows = &job->fit.rows;
    nf_local_job at_rows, on_path;
    NF_TRY(corrected_fit_at(run, job, rows->x, rows->n, &at_rows));
    double *path, *multiplier, length;
    NF_NEW(run, path, trace_path(rows, at_rows.window.bandwidths, NULL));
    size_t steps = trace_path(rows, at_rows.window.bandwidths, path);
    NF_TRY(corrected_fit_at(run, job, path, steps, &on_path));
    NF_TRY(nf_tube_length(run, &on_path, &length));

    NF_NEW(run, multiplier, job->targets->count);
    for (size_t i = 0; i < job->targets->count; i++)
        multiplier[i] = tail_df(fixed->precision.df[i], fixed->kurtosis);
    nf_t_multipliers(nf_band_tail(length, job->level), multiplier, job->targets->count, multiplier);
    for (size_t i = 0; i < job->targets->count; i++) {
        size_t slot = nf_target_slot(job->targets, i);
        set_limits(fixed, i, multiplier[i], (double[]){fixed->lower[i], fixed->upper[i]},
                   &columns->band_lower[slot], &columns->band_upper[slot]);
    }
    nf_release(run, mark);
    return NF_OK;
}

static nf_code add_prediction(nf_run *run, const nf_interval_job *job, const correction *fixed,
                              const nf_fit_columns *columns) {
    nf_block *mark = nf_mark(run);
    const nf_rows *rows = &job->fit.rows;
    double *error, *scale, down, up, mean_weight = 0;
    NF_NEW(run, error, rows->n);
    NF_NEW(run, scale, NF_MAX(rows->n, job->targets->count));
    nf_profile_at(&fixed->scale, rows->x, rows->n, scale);
    for (size_t i = 0; i < rows->n; i++)
        mean_weight += nf_weight_of(rows, i) / (double)rows->n;
    for (size_t i = 0; i < rows->n; i++)
        error[i] = error_of(rows, fixed, i, job->observed[i] - rows->y[i]) /
                   (scale[i] * sqrt(mean_weight));
    nf_scatter_quantiles(error, rows->n, job->level, &down, &up);

    nf_profile_at(&fixed->raised_scale, job->targets->at, job->targets->count, scale);
    double normal = -nf_normal_quantile((1 - job->level) / 2);
    for (size_t i = 0; i < job->targets->count; i++) {
        size_t slot = nf_target_slot(job->targets, i);
        double doubt = normal * fixed->precision.safe_se[i];
        nf_stretch(fixed->precision.estimate[i], hypot(down * scale[i], doubt),
                   hypot(up * scale[i], doubt), fixed->lower[i], fixed->upper[i],
                   &columns->pred_lower[slot], &columns->pred_upper[slot]);
    }
    nf_release(run, mark);
    return NF_OK;
}

static void leave_unknown(const nf_targets *targets, const nf_fit_columns *columns) {
    double *all[] = {columns->se,         columns->lower,      columns->upper,
                     columns->pred_lower, columns->pred_upper, columns->band_lower,
                     columns->band_upper, columns->corrected,  columns->robust_se};
    for (size_t column = 0; column < NF_COUNT(all); column++)
        for (size_t i = 0; all[column] && i < targets->listed; i++)
            all[column][i] = NAN;
}

nf_code nf_add_intervals(nf_run *run, const nf_interval_job *job, const nf_fit_columns *columns,
                         nf_serial *serial) {
    const nf_rows *rows = &job->fit.rows;
    *serial = (nf_serial){.inflation = 1};
    /* If either fit passes through every row, nothing but a model shows the noise. */
    if (job->dependence.kind != NF_MODEL &&
        (rows->n <= (size_t)job->adaptive->interval.degree + 1 ||
         !nf_has_residual(job->residuals->trace / (double)rows->n))) {
        leave_unknown(job->targets, columns);
        return NF_OK;
    }
    nf_block *mark = nf_mark(run);
    run->stage = "building intervals";
    correction fixed = {0};
    NF_TRY(clean_residuals(run, job, &fixed.residuals));
    NF_TRY(nf_errors_from(run, rows, &fixed.residuals, &job->dependence, &fixed.errors));
    *serial = fixed.errors.serial;
    if (columns->se)
        NF_TRY(add_standard_errors(run, job, &fixed, columns));
    if (job->dependence.kind == NF_HC3 && !job->dependence.cluster)
        temper_lone_rows(rows->n, &fixed);
    NF_TRY(steady_errors(run, rows, &fixed));
    NF_TRY(correct(run, job, columns->estimate, &fixed));
    put(job->targets, fixed.lower, columns->estimate, columns->lower);
    put(job->targets, fixed.upper, columns->estimate, columns->upper);
    put(job->targets, fixed.precision.estimate, columns->estimate, columns->corrected);
    put(job->targets, fixed.precision.se, columns->estimate, columns->robust_se);
    if (columns->band_lower)
        NF_TRY(add_band(run, job, &fixed, columns));
    if (columns->pred_lower)
        NF_TRY(add_prediction(run, job, &fixed, columns));
    nf_release(run, mark);
    return NF_OK;
}
