#include "response/quantile.h"

#include "base/distributions.h"
#include "base/scan.h"
#include "errors/distinct.h"
#include "response/bounds.h"
#include "response/quantile_pilot.h"
#include "response/working.h"
#include "roughness/noise.h"
#include "select/window.h"

#include <float.h>
#include <math.h>

/* The first pilot errs on the narrow side, with this × √rows rows to a window. */
static const double FIRST_WINDOW = 2, LEAST_FIRST_WINDOW = 8;
/* The shape of the errors is taken from this many rows in the tail, or 2 × rows^0.8 in all. */
static const double SHAPE_TAIL_ROWS = 100;

typedef struct workspace {
    const nf_rows *rows;
    bool *second; /* which half each row is in */
    double *error, *scale, *below, *above;
    double *weight;   /* in the estimate of the density */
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
    /* For normal errors, a root says as much about its mean as this many squares do. */
    static const double ROOT_DF = 11;
    nf_profile root;
    NF_TRY(
        nf_smooth_sizes(run, &(nf_rows){.n = rows->n, .x = rows->x, .y = scale}, ROOT_DF, &root));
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
    errors.y = space->error, errors.w = space->weight;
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

/* Where the quantile lies on a floor or a ceiling of y, the errors are heaped at 0, and would make
 * the density elsewhere look far higher than it is. */
static void discount_heaps(const workspace *space, const double *curve) {
    static const double NEXT_TO_NOTHING = 1e-6, ROUNDING = 1e-9;
    const nf_rows *rows = space->rows;
    nf_scan y = nf_scan_block(rows->y, rows->n);
    double margin = ROUNDING * (y.greatest - y.least);
    for (size_t i = 0; i < rows->n; i++) {
        bool heaped = fabs(curve[i] - y.least) <= margin || fabs(curve[i] - y.greatest) <= margin;
        space->weight[i] = nf_weight_of(rows, i) * (heaped ? NEXT_TO_NOTHING : 1);
    }
}

/* The density comes from the errors about the median, which is the best known of the curves. A fit
 * draws its own residuals towards 0, so each half of the rows takes the other half's. */
static nf_code linearize(nf_run *run, const workspace *space, const nf_smoother *of_median,
                         const nf_smoother *of_quantile, double tau, double *pseudo) {
    const nf_block *mark = nf_mark(run);
    const nf_rows *rows = space->rows;
    NF_TRY(nf_quantile_cross_fit(run, rows, space->second, of_median, 0.5, pseudo));
    subtract_curve(rows, pseudo, space->error);
    NF_TRY(nf_quantile_pilot(run, rows, of_quantile, tau, rows->x, rows->n, pseudo));
    discount_heaps(space, pseudo);
    NF_TRY(estimate_scale(run, space));
    NF_TRY(estimate_sparsity(run, space, tau));

    subtract_curve(rows, pseudo, space->error);
    for (size_t i = 0; i < rows->n; i++)
        pseudo[i] +=
            space->sparsity[i] * (tau * (space->error[i] > 0) + (tau - 1) * (space->error[i] < 0));
    nf_release(run, mark);
    return NF_OK;
}

static nf_code make_workspace(nf_run *run, const nf_rows *rows, workspace *space) {
    space->rows = rows;
    NF_NEW(run, space->second, rows->n);
    NF_NEW(run, space->error, rows->n);
    NF_NEW(run, space->scale, rows->n);
    NF_NEW(run, space->weight, rows->n);
    NF_NEW(run, space->below, rows->n);
    NF_NEW(run, space->above, rows->n);
    nf_split_in_halves(rows->n, space->second);
    return NF_OK;
}

size_t nf_spare_rows_for(double tau, int degree) {
    return (size_t)fmin(INT32_MAX, (degree + 1) * (1 / tail_of(tau) - 2));
}

static nf_code linearize_into(nf_run *run, const workspace *space, const nf_smoother *of_median,
                              const nf_smoother *of_quantile, double tau, double *pseudo) {
    NF_TRY(linearize(run, space, of_median, of_quantile, tau, pseudo));
    /* Where y is constant there is no variance, but the model needs some. */
    static const double TRACE = 1e-6;
    double *variance = space->sparsity, mean = 0;
    size_t n = space->rows->n;
    for (size_t i = 0; i < n; i++)
        mean += variance[i] / (double)n;
    double least = fmax(TRACE * mean, 1e-100 + DBL_EPSILON * fabs(pseudo[n / 2]));
    for (size_t i = 0; i < n; i++)
        variance[i] = tau * (1 - tau) * pow(NF_MAX(variance[i], least), 2);
    return NF_OK;
}

/* Pseudo-responses hold the pilot's curve in far more noise than y does, so that curve could pass
 * for correlation. The rows are asked instead, with their residuals from the median clipped. */
static nf_code test_rows(nf_run *run, const workspace *space, nf_observations *observed) {
    static const double MOST_SCALES = 4;
    nf_rows clipped = *space->rows;
    for (size_t i = 0; i < clipped.n; i++) {
        double error = space->error[i], most = MOST_SCALES * space->scale[i];
        space->below[i] = clipped.y[i] - error + nf_clamp(error, -most, most);
    }
    clipped.y = space->below;
    nf_observations means;
    nf_roughness model;
    NF_TRY(nf_observe_means(run, &clipped, &means));
    NF_TRY(nf_fit_roughness(
        run, &means, &(nf_roughness_request){.order = 2, .correlated = NF_CORRELATED_IF_LIKELIER},
        &model));
    observed->not_serial = model.correlation.dependence != NF_SERIAL;
    return NF_OK;
}

/* Two rounds, the second in the window that the model chooses on the first. */
nf_code nf_observe_quantile(nf_run *run, const nf_rows *rows, double tau,
                            nf_observations *observed) {
    *observed = (nf_observations){.rows = *rows};
    if (rows->n < 2)
        return NF_OK;
    double *pseudo, n = (double)rows->n;
    workspace space;
    NF_NEW(run, pseudo, rows->n);
    NF_NEW(run, space.sparsity, rows->n);
    observed->rows.y = pseudo;
    observed->variance = space.sparsity;
    observed->dispersion = NF_KNOWN;

    const nf_block *mark = nf_mark(run);
    run->stage = "estimating the density";
    NF_TRY(make_workspace(run, rows, &space));
    nf_smoother first =
        nf_nearest_rows(rows, NF_EPANECHNIKOV, 1, fmax(LEAST_FIRST_WINDOW, FIRST_WINDOW * sqrt(n)));
    NF_TRY(linearize_into(run, &space, &first, &first, 0.5, pseudo));
    NF_TRY(test_rows(run, &space, observed));
    nf_roughness model;
    nf_auto_window window;
    NF_TRY(nf_fit_roughness(run, observed,
                            &(nf_roughness_request){.order = 2, .correlated = NF_NEVER_CORRELATED},
                            &model));
    NF_TRY(nf_select_auto_window(run, &model, NF_EPANECHNIKOV, (nf_degrees){1, 1}, 0, &window));
    window.smoother.spare_rows = 2;
    nf_smoother of_quantile = window.smoother;
    of_quantile.spare_rows += nf_spare_rows_for(tau, 1);
    NF_TRY(linearize_into(run, &space, &window.smoother, &of_quantile, tau, pseudo));
    nf_release(run, mark);
    /* A spacing of 2 m rows has the relative variance of a standard deviation with m df. */
    observed->df = fmax(1, (double)shape_window(rows, tau).neighbors * shape_step(rows, tau));
    return NF_OK;
}
