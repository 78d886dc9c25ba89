#include "surface/errors.h"

#include "errors/clusters.h"
#include "errors/distinct.h"
#include "kernel/kernel.h"
#include "surface/passes.h"

enum { SAMPLED_MEMBERS = 32 }; /* of a cluster, to count a row's companions */

nf_surface_job nf_working_job(const nf_surface_job *job, const nf_surface_errors *errors) {
    nf_surface_job working = *job;
    working.rows = errors->working, working.family = NF_NORMAL;
    working.row_variance = errors->variance;
    working.clusters = errors->clusters.error ? &errors->clusters : NULL;
    return working;
}

/* A row that its fit passes through takes the others' mean square; NaN if there are none. */
static void fill_in_residuals(const nf_rows *rows, nf_residuals *residuals) {
    double squares = 0, freedom = 0;
    for (size_t i = 0; i < rows->n; i++) {
        if (nf_has_residual(residuals->leverage[i])) {
            squares += nf_weight_of(rows, i) * residuals->residual[i] * residuals->residual[i];
            freedom += 1 - residuals->leverage[i];
        }
    }
    for (size_t i = 0; i < rows->n; i++) {
        if (!nf_has_residual(residuals->leverage[i])) {
            double w = nf_weight_of(rows, i);
            residuals->residual[i] = w > 0 ? sqrt(squares / freedom / w) : 0;
            residuals->leverage[i] = 0;
        }
        residuals->trace += residuals->leverage[i];
    }
}

static nf_code find_residuals(nf_run *run, const nf_surface_job *job, const nf_rows *rows,
                              bool with_radii, nf_residuals *residuals) {
    double tolerance = 0;
    nf_surface_fits fits = {0};
    NF_TRY(nf_residual_tolerance(run, job, NF_EXACT_NANOSECONDS, &tolerance));
    NF_TRY(nf_want_fields(run, &fits, NF_LEVERAGE, 1, rows->n));
    NF_TRY(nf_want_fields(run, &fits, NF_RADIUS, with_radii, rows->n));
    NF_TRY(nf_fit_rows(run, job, tolerance, &fits));
    *residuals =
        (nf_residuals){fits.field[NF_ESTIMATE], fits.field[NF_LEVERAGE], fits.field[NF_RADIUS], 0};
    for (size_t i = 0; i < rows->n; i++) {
        double w = nf_weight_of(rows, i);
        residuals->residual[i] = w > 0 ? rows->y[i] - residuals->residual[i] : 0;
        residuals->leverage[i] *= w;
    }
    fill_in_residuals(rows, residuals);
    return NF_OK;
}

/* The kernel weight of a row's cluster in the row's own window, over the row's own weight. */
static double count_companions(const nf_surface_job *job, const nf_rows *rows,
                               const nf_groups *clusters, size_t row, double radius) {
    const nf_kd_tree *tree = &job->rows.tree;
    size_t first = clusters->first[clusters->of[row]];
    size_t size = clusters->first[clusters->of[row] + 1] - first;
    size_t count = NF_MIN(size, SAMPLED_MEMBERS);
    double sum = 0;
    for (size_t k = 0; k < count; k++) {
        size_t other = clusters->members[first + k * size / count];
        double squared = 0;
        for (int axis = 0; axis < tree->axes; axis++)
            squared += pow((tree->x[axis][other] - tree->x[axis][row]) / job->window.unit[axis], 2);
        sum += nf_weight_of(rows, other) *
               (squared > 0 ? nf_kernel_weight(job->window.kernel, sqrt(squared) / radius) : 1);
    }
    return sum * (double)size / (double)count / fmax(nf_weight_of(rows, row), DBL_MIN);
}

nf_code nf_estimate_variances(nf_run *run, const nf_surface_job *job, nf_surface_errors *errors) {
    const nf_groups *clusters = &errors->clusters.groups;
    errors->variance = errors->modelled;
    if (errors->kind == NF_MODEL && !clusters->count)
        return NF_OK;
    nf_surface_job working = nf_working_job(job, errors);
    const nf_cloud *cloud = &working.rows;
    nf_rows rows = {.n = cloud->tree.n, .w = cloud->w, .y = cloud->y, .responses = 1};
    nf_residuals residuals;
    double *column;
    NF_TRY(nf_padded_column(run, rows.n, &column));
    NF_TRY(find_residuals(run, &working, &rows, clusters->count > 0, &residuals));
    if (clusters->count) {
        for (size_t i = 0; i < rows.n; i++)
            column[i] = count_companions(&working, &rows, clusters, i, residuals.bandwidth[i]);
        return nf_enlarge_cluster_errors(run, &rows, &residuals, column, &errors->clusters);
    }
    errors->variance = column;
    errors->residual_df = fmin(errors->residual_df, (double)rows.n - residuals.trace);
    return nf_row_variances(run, &rows, &residuals, errors->kind, column);
}
