#include "inference/quantile.h"

#include "bandwidth/adaptive.h"
#include "base/distributions.h"
#include "inference/quantile_pilot.h"
#include "inference/scatter.h"
#include "kernel/kernel.h"
#include "variance/model.h"

#include <float.h>
#include <math.h>

/* The guide is the median up to 256 rows. It then leaves this × √rows rows in its tail, but never
 * less than this share, since the selector also looks at a few rows at a time. */
static const double GUIDE_TAIL_ROWS = 8, LEAST_GUIDE_TAIL = 0.2;
/* The first pilot errs on the narrow side, with this × √rows rows to a window. */
static const double FIRST_WINDOW = 2, LEAST_FIRST_WINDOW = 8;
/* The shape of the errors is taken from this many rows in the tail, or 2 × rows^0.8 in all. */
static const double SHAPE_TAIL_ROWS = 100;

/* Where y is discrete the guide may show no noise at all. No real tail is this much noisier. */
static const double MOST_LOG_RATIO = 20;

typedef struct workspace {
    const nf_rows *rows;
    bool *second; /* which half each row is in */
    double *error, *scale, *below, *above;
    double *sparsity; /* 1 / f at each row */
} workspace;

static double tail_of(double tau) {
    return fmin(tau, 1 - tau);
}

/* Exactly 0 for a row on the curve, which would otherwise take its sign from rounding. */
static void subtract_curve(const nf_rows *rows, const double *curve, double *residual) {
    static const double SHARE_OF_STEP = 1e-6;
    for (size_t i = 0; i < rows->n; i++) {
        double step = curve[NF_MIN(i + 1, rows->n - 1)] - curve[i - (i > 0)];
        double rounding = 64 * DBL_EPSILON * fabs(curve[i]) + SHARE_OF_STEP * fabs(step);
        double difference = rows->y[i] - curve[i];
        residual[i] = fabs(difference) > rounding ? difference : 0;
    }
}

/* The square of the local mean of √|error|, which heavy tails do not upset. */
static nf_code estimate_scale(nf_run *run, const workspace *space) {
    const nf_rows *rows = space->rows;
    double *scale = space->scale;
    for (size_t i = 0; i < rows->n; i++)
        scale[i] = sqrt(fabs(space->error[i]));
    nf_profile root, raised;
    NF_TRY(
        nf_scatter_scale(run, &(nf_rows){.n = rows->n, .x = rows->x, .y = scale}, &root, &raised));
    nf_profile_at(&root, rows->x, rows->n, scale);
    for (size_t i = 0; i < rows->n; i++)
        scale[i] = NF_MAX(scale[i] * scale[i], DBL_MIN);
    return NF_OK;
}

static nf_smoother shape_window(const nf_rows *rows, double tau) {
    double count = fmax(SHAPE_TAIL_ROWS / tail_of(tau), 2 * pow((double)rows->n, 0.8));
    return nf_nearest_rows(rows, NF_UNIFORM, 0, count);
}

/* The step in τ that suits a 95% interval (Hall and Sheather 1988). */
static double shape_step(const nf_rows *rows, double tau) {
    static const double CRITICAL = 1.96;
    double z = nf_normal_quantile(tau), density_squared = exp(-z * z) / (2 * M_PI);
    return cbrt(CRITICAL * CRITICAL * 1.5 * density_squared / (2 * z * z + 1) /
                (double)shape_window(rows, tau).neighbors);
}

/* The slope in τ of the scaled errors' local quantile. Where y is discrete and
 * that is 0, the step doubles until it reaches another value. */
static nf_code estimate_sparsity(nf_run *run, const workspace *space, double tau) {
    nf_rows errors = *space->rows;
    errors.y = space->error;
    for (size_t i = 0; i < errors.n; i++) {
        space->error[i] /= space->scale[i];
        space->sparsity[i] = 0;
    }
    nf_smoother window = shape_window(&errors, tau);
    double least = tail_of(tau) / 10, step = fmax(shape_step(&errors, tau), 1 / (double)errors.n);
    for (bool flat = true; flat; step *= 2) {
        double low = fmax(least, tau - step), high = fmin(1 - least, tau + step);
        NF_TRY(nf_quantile_pilot(run, &errors, &window, low, errors.x, errors.n, space->below));
        NF_TRY(nf_quantile_pilot(run, &errors, &window, high, errors.x, errors.n, space->above));
        flat = false;
        for (size_t i = 0; i < errors.n; i++) {
            if (space->sparsity[i] == 0)
                space->sparsity[i] =
                    space->scale[i] * (space->above[i] - space->below[i]) / (high - low);
            flat |= space->sparsity[i] == 0 && step < 1;
        }
    }
    return NF_OK;
}

/* A fit draws its own residuals towards 0, so the density comes from those of the other half. */
static nf_code linearize(nf_run *run, const workspace *space, const nf_adaptive *windows,
                         double tau, double *pseudo) {
    const nf_block *mark = nf_mark(run);
    const nf_rows *rows = space->rows;
    NF_TRY(nf_quantile_cross_fit(run, rows, space->second, &windows->estimate, tau, pseudo));
    subtract_curve(rows, pseudo, space->error);
    NF_TRY(estimate_scale(run, space));
    NF_TRY(estimate_sparsity(run, space, tau));

    NF_TRY(nf_quantile_pilot(run, rows, &windows->interval, tau, rows->x, rows->n, pseudo));
    subtract_curve(rows, pseudo, space->error);
    for (size_t i = 0; i < rows->n; i++)
        pseudo[i] +=
            space->sparsity[i] * (tau * (space->error[i] > 0) + (tau - 1) * (space->error[i] < 0));
    nf_release(run, mark);
    return NF_OK;
}

/* Of a typical row. */
static double log_variance(const workspace *space, double tau) {
    enum { PROBES = 101 };
    double sum = 0;
    for (size_t i = 0; i < PROBES; i++)
        sum += log(fmax(DBL_MIN, space->sparsity[i * (space->rows->n - 1) / (PROBES - 1)]));
    return 2 * sum / PROBES + log(tau * (1 - tau));
}

nf_code nf_quantile_widen(nf_run *run, const nf_linearized *linear, int bias_order,
                          nf_smoother *smoother) {
    const nf_rows *rows = &linear->guide;
    double factor = pow(linear->noise_ratio, 1.0 / (2 * bias_order + 1));
    /* About one row beyond the quantile for each coefficient; the median needs no more. */
    double least = 1 + (smoother->degree + 1) * (1 / tail_of(linear->tau) - 2);
    if (smoother->neighbors) {
        double count = fmax(least, factor * (double)smoother->neighbors);
        smoother->neighbors = nf_nearest_rows(rows, NF_UNIFORM, 0, count).neighbors;
        return NF_OK;
    }
    nf_profile *profile = &smoother->bandwidth;
    nf_smoother nearest = nf_nearest_rows(rows, NF_UNIFORM, 0, least);
    double *at, *value;
    NF_NEW(run, at, profile->count);
    NF_NEW(run, value, profile->count);
    for (size_t i = 0; i < profile->count; i++)
        at[i] = profile->count > 1 ? profile->origin + profile->offset[i] : rows->x[rows->n / 2];
    NF_TRY(nf_smoother_bandwidths(run, rows, &nearest, at, profile->count, value));
    double spread =
        NF_KERNEL_SHAPES[NF_EPANECHNIKOV].deviation / NF_KERNEL_SHAPES[smoother->kernel].deviation;
    for (size_t i = 0; i < profile->count; i++)
        value[i] = fmax(spread * value[i], factor * profile->value[i]);
    profile->value = value;
    return NF_OK;
}

static nf_code make_workspace(nf_run *run, const nf_rows *rows, workspace *space) {
    space->rows = rows;
    NF_NEW(run, space->second, rows->n);
    NF_NEW(run, space->error, rows->n);
    NF_NEW(run, space->scale, rows->n);
    NF_NEW(run, space->below, rows->n);
    NF_NEW(run, space->above, rows->n);
    nf_split_in_halves(rows->n, space->second);
    return NF_OK;
}

/* Two rounds for the guide, the second in windows selected on the first; then one for τ itself.
 * `sparsity` is that of τ. */
static nf_code run_rounds(nf_run *run, const nf_rows *rows, double mild, const double *cluster,
                          double *guide, double *pseudo, double *sparsity, nf_linearized *linear) {
    const nf_block *mark = nf_mark(run);
    workspace space = {.sparsity = sparsity};
    NF_TRY(make_workspace(run, rows, &space));
    nf_smoother first = nf_nearest_rows(
        rows, NF_EPANECHNIKOV, 1, fmax(LEAST_FIRST_WINDOW, FIRST_WINDOW * sqrt((double)rows->n)));
    nf_adaptive windows = {.estimate = first, .interval = first};
    NF_TRY(linearize(run, &space, &windows, mild, guide));
    nf_request request = {.kernel = NF_EPANECHNIKOV, .degree = 1, .cluster = cluster};
    NF_TRY(nf_select_adaptive(run, &linear->guide, &request, &windows));
    NF_TRY(linearize(run, &space, &windows, mild, guide));
    if (pseudo != guide) {
        double of_guide = log_variance(&space, mild);
        NF_TRY(nf_quantile_widen(run, linear, 1, &windows.interval));
        NF_TRY(linearize(run, &space, &windows, linear->tau, pseudo));
        linear->noise_ratio =
            exp(fmax(0, fmin(MOST_LOG_RATIO, log_variance(&space, linear->tau) - of_guide)));
    }
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_quantile_linearize(nf_run *run, const nf_rows *rows, double tau, const double *cluster,
                              nf_linearized *linear) {
    *linear = (nf_linearized){.tau = tau, .rows = *rows, .guide = *rows, .noise_ratio = 1};
    if (rows->n < 2)
        return NF_OK;
    double tail = fmax(LEAST_GUIDE_TAIL, fmin(0.5, GUIDE_TAIL_ROWS / sqrt((double)rows->n)));
    double mild = fmax(tail, fmin(tau, 1 - tail)), *guide, *pseudo, *variance;
    nf_model *model;
    NF_NEW(run, model, 1);
    NF_NEW(run, variance, rows->n);
    NF_NEW(run, guide, rows->n);
    pseudo = guide;
    if (mild != tau)
        NF_NEW(run, pseudo, rows->n);
    linear->guide.y = guide;
    linear->rows.y = pseudo;
    linear->rows.model = model;
    run->stage = "estimating the density";
    NF_TRY(run_rounds(run, rows, mild, cluster, guide, pseudo, variance, linear));
    for (size_t i = 0; i < rows->n; i++)
        variance[i] *= tau * (1 - tau) * variance[i];
    /* A spacing of 2 m rows has the relative variance of a standard deviation with m df. */
    double df = (double)shape_window(rows, tau).neighbors * shape_step(rows, tau);
    *model =
        (nf_model){.variance = variance, .family = NF_NORMAL, .exact = true, .df = fmax(1, df)};
    return NF_OK;
}
