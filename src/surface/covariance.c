#include "surface/covariance.h"

#include "base/sort.h"
#include "infer/covariance.h"
#include "surface/fitter.h"

typedef struct surface_weigher {
    nf_fitter *fitter;
    const nf_surface_targets *targets;
    int component;
} surface_weigher;

static nf_code weigh_on_surface(nf_run *run, void *context, size_t target, size_t *slot,
                                nf_row_weights *weights) {
    const surface_weigher *self = context;
    nf_fitter *fitter = self->fitter;
    double at[NF_AXES], *values, *rows;
    nf_point_fit fit = {0};
    nf_kd_point(&self->targets->tree, target, at);
    nf_find_window(fitter, at, &fit);
    NF_TRY(
        nf_fit_orthogonal(fitter, self->targets->outside && self->targets->outside[target], &fit));
    size_t count = isnan(fit.field[NF_ESTIMATE]) ? 0 : fitter->rows.count;
    NF_NEW(run, values, count);
    NF_NEW(run, rows, count);
    NF_TRY(nf_gather(run, nf_prediction_weights_of(fitter, self->component), NULL, count, values));
    NF_TRY(nf_gather(run, fitter->rows.row, NULL, count, rows));
    *slot = self->targets->tree.source[target];
    *weights = (nf_row_weights){values, count, .rows = rows};
    return NF_OK;
}

nf_code nf_correlate_surface(nf_run *run, const nf_surface_job *job,
                             const nf_surface_errors *errors, const nf_cloud_targets *targets,
                             nf_result *result) {
    size_t listed = targets->listed, width = (size_t)nf_surface_width(job);
    double *values;
    NF_TRY(nf_add_correlation_table(run, result, "correlation", listed, listed, width, &values));
    nf_surface_job working = nf_working_job(job, errors);
    working.clusters = NULL;
    nf_row_errors of_rows = {working.rows.tree.n, errors->variance, .grouped = &errors->clusters};
    for (size_t part = 0; errors->residual_df > 0 && part < width; part++) {
        nf_block *mark = nf_mark(run);
        surface_weigher weigher = {.targets = &targets->complete, .component = (int)part};
        NF_TRY(nf_fitter_new(run, &working, &weigher.fitter));
        NF_TRY(nf_correlate_estimates(
            run, &of_rows, weigh_on_surface, &weigher, targets->complete.tree.n,
            (nf_matrix){values + part * listed * listed, listed, listed}));
        nf_release(run, mark);
    }
    return NF_OK;
}
