#include "loess/model.h"

#include "base/result.h"

#include <math.h>

/* loess's own allowance for a count that falls just short of a whole number. */
static const double SPAN_ROUNDING = 1e-5;
/* loess rounds the robustness weights that are this near to either end of the scale. */
static const double ROBUST_CUTOFF = 0.001;

static unsigned bits_of(nf_list switches) {
    unsigned bits = 0;
    for (size_t i = 0; i < switches.count; i++)
        bits |= (unsigned)(switches.values[i] != 0) << i;
    return bits;
}

static void set_window(const nf_options *options, nf_loess_model *model) {
    nf_surface_job *job = &model->surface;
    bool wide = !isnan(options->wide_span);
    double count =
        wide ? (double)model->n : floor((double)model->n * options->span + SPAN_ROUNDING);
    job->window.kernel = NF_TRICUBE;
    job->window.neighbors = (size_t)fmax(1, count);
    job->window.stretch = wide ? sqrt(options->wide_span) : 1;
    job->window.parametric = bits_of(options->parametric);
    job->degree = options->degree;
    job->dropped_squares = bits_of(options->drop_square);
    job->skips_terms = true; /* at a row, that is the fit of loess's pseudo-inverse */
}

nf_code nf_loess_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                         nf_loess_model *model) {
    *model =
        (nf_loess_model){data->predictors == 1 ? &NF_LOESS_CURVE : &NF_LOESS_SURFACE, .data = data};
    NF_TRY(model->engine->keep_rows(run, options, model));
    set_window(options, model);
    if (!options->robust)
        return NF_OK;
    nf_row_smoother smoother;
    NF_TRY(model->engine->at_rows(run, model, &smoother));
    return nf_bisquare_passes(run, smoother, options->robust, ROBUST_CUTOFF, &model->robustness);
}

static nf_code inverse_weights(nf_run *run, const nf_loess_model *model, const double **inverse) {
    double *values = NULL;
    if (model->data->weights)
        NF_TRY(nf_padded_column(run, model->n, &values));
    for (size_t i = 0; values && i < model->n; i++)
        values[i] = 1 / nf_loess_weight(model, i);
    *inverse = values;
    return NF_OK;
}

nf_code nf_loess_predict(nf_run *run, const nf_loess_model *model, const nf_options *options,
                         nf_result *result, nf_loess_curve *curve) {
    nf_loess_targets targets;
    nf_table *table;
    NF_TRY(model->engine->find_targets(run, model, options, &targets));
    *curve = (nf_loess_curve){.count = targets.listed, .complete = targets.complete};
    NF_TRY(nf_add_table(run, result, "fit", targets.listed, &table));
    NF_TRY(nf_add_reals(run, result, table, "estimate", 1, &curve->estimate));
    if (options->intervals)
        NF_TRY(nf_add_reals(run, result, table, "se", 1, &curve->unit_variance));
    for (size_t i = 0; targets.complete < targets.listed && i < table->column_count; i++)
        nf_blank_column(table, &table->columns[i]);

    nf_loess_fit fit = {&targets, model->y, .estimate = curve->estimate};
    if (options->robust) {
        fit.robustness = &model->robustness;
        NF_TRY(model->engine->fit(run, model, &fit));
        fit.robustness = NULL, fit.estimate = NULL;
    }
    fit.variance = curve->unit_variance;
    if (fit.variance)
        NF_TRY(inverse_weights(run, model, &fit.row_variance));
    return fit.estimate || fit.variance ? model->engine->fit(run, model, &fit) : NF_OK;
}
