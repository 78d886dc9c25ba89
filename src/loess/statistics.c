#include "loess/statistics.h"

#include <math.h>

/* The most rows for which tr A² is exact: its time grows as their cube. */
enum { USUAL_ROWS = 400, MOST_ROWS = 4096 };

/* Below this share of the rows, tr A is rounding: the fit passes through every row. */
static const double NO_FREEDOM = 1e-7;

/* Responses that give a least-squares fit the variance of the robust one (Huber 1981):
 * fitted + ψ(residual) / mean ψ'. For the bisquare, ψ' = √ρ (1 - 5 (residual / scale)²). */
static nf_code pseudo_values(nf_run *run, const nf_loess_model *model, nf_loess_statistics *found) {
    size_t n = model->n;
    double *weighted, scale = 0, slopes = 0;
    NF_TRY(nf_padded_column(run, n, &found->pseudo_values));
    NF_NEW(run, found->robustness, n);
    NF_NEW(run, weighted, n);
    double *fitted = found->pseudo_values, *robustness = found->robustness;
    nf_loess_fit fit = {.y = model->y, .robustness = &model->robustness, .estimate = fitted};
    NF_TRY(model->engine->fit(run, model, &fit));
    for (size_t i = 0; i < n; i++) {
        robustness[i] = nf_bisquare(model->robustness.residuals[i], model->robustness.scale);
        weighted[i] = (model->y[i] - fitted[i]) * sqrt(nf_loess_weight(model, i));
    }
    NF_TRY(nf_robust_scale(run, weighted, model->y, n, &scale));
    for (size_t i = 0; i < n; i++) {
        double ratio = scale > 0 && robustness[i] > 0 ? weighted[i] / scale : 0;
        slopes += sqrt(robustness[i]) * (1 - 5 * ratio * ratio);
    }
    for (size_t i = 0; i < n; i++)
        fitted[i] += (double)n / slopes * robustness[i] * (model->y[i] - fitted[i]);
    return NF_OK;
}

nf_code nf_loess_summarise(nf_run *run, const nf_loess_model *model, const nf_options *options,
                           nf_loess_statistics *statistics) {
    size_t n = model->n;
    *statistics = (nf_loess_statistics){0};
    if (options->robust)
        NF_TRY(pseudo_values(run, model, statistics));
    const double *y = options->robust ? statistics->pseudo_values : model->y;
    NF_NEW(run, statistics->leverage, n);
    nf_block *mark = nf_mark(run);
    nf_loess_fit rows = {.y = y, .leverage = statistics->leverage};
    NF_NEW(run, rows.estimate, n);
    NF_NEW(run, rows.variance, n);
    NF_TRY(model->engine->fit(run, model, &rows));
    double residual_squares = 0, trace = 0, parameters = 0;
    for (size_t i = 0; i < n; i++) {
        double residual = y[i] - rows.estimate[i];
        residual_squares += nf_loess_weight(model, i) * residual * residual;
        rows.leverage[i] *= model->w ? model->w[i] : 1;
        trace += rows.leverage[i];
        parameters += rows.variance[i];
    }
    nf_release(run, mark);
    statistics->trace = trace, statistics->parameters = parameters;
    statistics->one_delta = (double)n - 2 * trace + parameters;
    if (statistics->one_delta <= NO_FREEDOM * (double)n) {
        statistics->one_delta = 0, statistics->residual_scale = NAN;
        return NF_OK;
    }
    statistics->residual_scale = sqrt(residual_squares / statistics->one_delta);
    return nf_loess_two_delta(run, model, options->exact_statistics == 1 ? MOST_ROWS : USUAL_ROWS,
                              statistics);
}
