#include "surface/noise.h"

#include "errors/residuals.h"
#include "surface/passes.h"
#include "surface/select.h"

#include <math.h>

/* Residuals come from exact fits as long as those take no longer than this. */
static const double EXACT_NANOSECONDS = 3e7;

static nf_code narrower_window(nf_run *run, const nf_surface_job *job,
                               const nf_ball_rule *automatic, nf_surface_job *narrow) {
    double radius = job->window.radius, bandwidth[NF_AXES];
    if (radius == 0)
        NF_TRY(nf_typical_radius(run, job, &radius));
    bool own_is_narrower = true;
    for (int axis = 0; axis < NF_AXES; axis++) {
        double own = radius * job->window.unit[axis];
        bandwidth[axis] = own > 0 ? fmin(own, automatic->unit[axis]) : automatic->unit[axis];
        own_is_narrower &= axis >= job->rows.tree.axes || own <= automatic->unit[axis];
    }
    nf_surface_job corrected = *narrow;
    corrected.degree++;
    if (own_is_narrower && job->window.radius == 0) {
        narrow->window.neighbors = NF_MAX(job->window.neighbors, nf_least_neighbors(&corrected));
        return NF_OK;
    }
    return nf_widening_window(run, &corrected, bandwidth, &narrow->window);
}

/* A row that its fit passes through takes the others' mean square; NaN if there are none. */
static void fill_in_residuals(const nf_rows *rows, nf_residuals *residuals) {
    double squares = 0, freedom = 0;
    for (size_t i = 0; i < rows->n; i++) {
        double w = rows->w ? rows->w[i] : 1;
        if (nf_has_residual(residuals->leverage[i])) {
            squares += w * residuals->residual[i] * residuals->residual[i];
            freedom += 1 - residuals->leverage[i];
        }
    }
    for (size_t i = 0; i < rows->n; i++) {
        if (!nf_has_residual(residuals->leverage[i])) {
            double w = rows->w && rows->w[i] > 0 ? rows->w[i] : 1;
            residuals->residual[i] = sqrt(squares / freedom / w);
            residuals->leverage[i] = 0;
        }
        residuals->trace += residuals->leverage[i];
    }
}

/* Robust weights follow the noise, which makes the estimate vary more than Σ ℓ² v says: by
 * (Σ ρ / Σ ψ')² for an M-estimate (Huber 1981). For the bisquare, ψ' = 5ρ - 4√ρ. */
static double robust_inflation(const nf_cloud *rows) {
    double weights = 0, slopes = 0;
    for (size_t i = 0; rows->misfit && i < rows->tree.n; i++) {
        double robustness = nf_robustness_of(rows, i);
        weights += robustness;
        slopes += 5 * robustness - 4 * sqrt(robustness);
    }
    return slopes > 0 ? (weights / slopes) * (weights / slopes) : 1;
}

static nf_code row_variances(nf_run *run, const nf_cloud *cloud, nf_residuals residuals,
                             nf_variance kind, double *variance) {
    nf_rows rows = {.n = cloud->tree.n, .w = cloud->prior, .y = cloud->y, .responses = 1};
    if (kind == NF_CONSTANT && cloud->misfit) {
        const double *plain = residuals.residual;
        NF_NEW(run, residuals.residual, rows.n);
        for (size_t i = 0; i < rows.n; i++)
            residuals.residual[i] = plain[i] * sqrt(nf_robustness_of(cloud, i));
    }
    NF_TRY(nf_row_variances(run, &rows, &residuals, kind, variance));
    double inflation = robust_inflation(cloud);
    for (size_t i = 0; cloud->misfit && i < rows.n; i++)
        variance[i] *= inflation;
    return NF_OK;
}

static void standardise(const nf_cloud *rows, const double *leverage, double *residual) {
    double mean_weight = 0;
    for (size_t i = 0; rows->prior && i < rows->tree.n; i++)
        mean_weight += rows->prior[i] / (double)rows->tree.n;
    for (size_t i = 0; i < rows->tree.n; i++)
        residual[i] *= sqrt((rows->prior ? rows->prior[i] / mean_weight : 1) / (1 - leverage[i]));
}

nf_code nf_measure_noise(nf_run *run, const nf_surface_job *job, const nf_ball_rule *automatic,
                         const nf_options *options, nf_surface_noise *noise) {
    nf_surface_job *narrow = &noise->job;
    *narrow = *job;
    narrow->degree = job->deriv + 1;
    narrow->rows.w = job->rows.prior, narrow->rows.misfit = NULL;
    NF_TRY(narrower_window(run, job, automatic, narrow));
    double tolerance = 0;
    NF_TRY(nf_residual_tolerance(run, narrow, EXACT_NANOSECONDS, &tolerance));
    NF_TRY(nf_robust_surface(run, narrow, options->robust, tolerance));

    const nf_cloud *cloud = &narrow->rows;
    nf_rows rows = {.n = cloud->tree.n, .w = cloud->w, .y = cloud->y, .responses = 1};
    nf_surface_fits fits = {0};
    NF_TRY(nf_want_fields(run, &fits, NF_LEVERAGE, 1, rows.n));
    NF_TRY(nf_fit_rows(run, narrow, tolerance, &fits));
    nf_residuals residuals = {fits.field[NF_ESTIMATE], fits.field[NF_LEVERAGE], NULL, 0};
    for (size_t i = 0; i < rows.n; i++) {
        residuals.residual[i] = rows.y[i] - residuals.residual[i];
        residuals.leverage[i] *= rows.w ? rows.w[i] : 1;
    }
    fill_in_residuals(&rows, &residuals);

    NF_TRY(nf_padded_column(run, rows.n, &noise->variance));
    NF_TRY(row_variances(run, cloud, residuals, (nf_variance)options->variance, noise->variance));
    standardise(cloud, residuals.leverage, residuals.residual);
    noise->residual = residuals.residual;
    noise->freedom = (double)rows.n - residuals.trace;
    return NF_OK;
}
