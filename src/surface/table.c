#include "surface/table.h"

#include "errors/residuals.h"
#include "surface/passes.h"

#include <math.h>
#include <string.h>

nf_code nf_add_surface_table(nf_run *run, nf_result *result, const nf_options *options,
                             const nf_cloud_targets *targets, int width, nf_fit_columns *columns) {
    size_t listed = targets->listed, axes = (size_t)targets->complete.tree.axes;
    nf_table *table;
    double *x;
    NF_TRY(nf_add_table(run, result, "fit", listed, &table));
    NF_TRY(nf_add_reals(run, result, table, "x", axes, &x));
    memcpy(x, targets->given, listed * axes * sizeof *x);
    NF_TRY(nf_add_estimate_columns(run, result, table, options, (size_t)width, axes, columns));
    NF_TRY(nf_add_integers(run, result, table, "count", 1, &columns->count));
    NF_TRY(nf_add_status(run, result, table, 1, &columns->status));
    if (targets->complete.tree.n == listed)
        return NF_OK;
    for (const nf_column *column = table->columns + 1; column->type == NF_REAL; column++)
        nf_blank_column(table, column);
    for (size_t i = 0; i < listed; i++)
        columns->count[i] = 0, columns->status[i] = NF_EMPTY;
    return NF_OK;
}

nf_code nf_fill_surface_table(nf_run *run, const nf_surface_job *job,
                              const nf_cloud_targets *targets, const nf_fit_columns *columns,
                              nf_surface_fits *fits) {
    const nf_kd_tree *points = &targets->complete.tree;
    int width = nf_surface_width(job);
    NF_NEW(run, fits->status, points->n);
    NF_TRY(nf_want_fields(run, fits, NF_RADIUS, 1, points->n));
    NF_TRY(nf_want_fields(run, fits, NF_ROWS, 1, points->n));
    NF_TRY(nf_want_fields(run, fits, NF_ESTIMATE, width, points->n));
    NF_TRY(nf_surface_fit(run, job, &targets->complete, fits));
    for (size_t i = 0; i < points->n; i++) {
        size_t row = points->source[i];
        columns->count[row] = (int32_t)(fits->field[NF_ROWS][i] + 0.5); // NOLINT: not negative
        columns->status[row] = fits->status[i];
        for (int axis = 0; axis < points->axes; axis++, row += targets->listed) {
            columns->bandwidth[row] = fits->field[NF_RADIUS][i] * job->window.unit[axis];
            if (axis < width)
                columns->estimate[row] = fits->field[NF_ESTIMATE + axis][i];
        }
    }
    return NF_OK;
}

nf_code nf_add_surface_rows(nf_run *run, nf_result *result, const nf_surface_job *job,
                            size_t input_rows, double tolerance, nf_bounds bounds) {
    const nf_cloud *rows = &job->rows;
    nf_row_columns columns;
    NF_TRY(nf_add_row_table(run, result, input_rows, 1, &columns));
    double trace = 0, squares = 0, total = 0;
    nf_surface_fits fits = {0};
    NF_TRY(nf_want_fields(run, &fits, NF_LEVERAGE, 1, rows->tree.n));
    NF_TRY(nf_fit_rows(run, job, tolerance, &fits));
    for (size_t i = 0; i < rows->tree.n; i++) {
        size_t row = rows->tree.source[i];
        columns.fitted[row] = nf_clamp(fits.field[NF_ESTIMATE][i], bounds.least, bounds.greatest);
        columns.residual[row] = rows->y[i] - columns.fitted[row];
        double w = rows->w ? rows->w[i] : 1;
        columns.leverage[row] = w * fits.field[NF_LEVERAGE][i];
        trace += columns.leverage[row];
        squares += w * columns.residual[row] * columns.residual[row];
        total += w;
    }
    double used = trace / (double)rows->tree.n;
    NF_TRY(nf_add_number(run, result, "effective_df", trace));
    if (job->family != NF_NORMAL)
        return NF_OK;
    return nf_add_number(run, result, "residual_sd",
                         nf_has_residual(used) ? sqrt(squares / total / (1 - used)) : NAN);
}
