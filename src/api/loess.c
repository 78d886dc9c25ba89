#include "api/call.h"
#include "api/gaps.h"
#include "api/units.h"
#include "base/distributions.h"
#include "loess/statistics.h"

#include <math.h>

enum { MOST_DEGREE = 2 };

static const double USUAL_SPAN = 0.75;

/* At most `most` of the predictors may be chosen. */
static nf_code check_switches(nf_run *run, const nf_data *data, const char *name, nf_list list,
                              size_t most) {
    if (list.count && list.count != data->predictors)
        return nf_fail(run, NF_BAD_OPTION, "%s has %zu values for %zu predictors", name, list.count,
                       data->predictors);
    size_t chosen = 0;
    for (size_t i = 0; i < list.count; i++)
        chosen += list.values[i] != 0;
    if (chosen && data->predictors == 1)
        return nf_fail(run, NF_BAD_OPTION, "%s cannot be used with one predictor", name);
    if (chosen > most)
        return nf_fail(run, NF_BAD_OPTION, "%s cannot apply to every predictor", name);
    return NF_OK;
}

static nf_code settle(nf_run *run, const nf_data *data, nf_options *options) {
    if (isnan(options->wide_span) && isnan(options->span))
        options->span = USUAL_SPAN;
    if (options->degree == NF_UNSET)
        options->degree = MOST_DEGREE;
    NF_TRY(nf_settle_smoothing(run, data, options));
    if (!data->y)
        return nf_fail(run, NF_BAD_DATA, "y is missing");
    NF_TRY(check_switches(run, data, "parametric", options->parametric, data->predictors - 1));
    return check_switches(run, data, "drop_square", options->drop_square, data->predictors);
}

/* A dropped row gets `otherwise`. */
static nf_code add_row_column(nf_run *run, nf_result *result, nf_table *table, const char *name,
                              const nf_loess_model *model, const double *kept, double otherwise) {
    double *values;
    NF_TRY(nf_add_reals(run, result, table, name, 1, &values));
    for (size_t i = 0; model->n < table->rows && i < table->rows; i++)
        values[i] = otherwise;
    for (size_t i = 0; i < model->n; i++)
        values[nf_loess_source(model, i)] = kept[i];
    return NF_OK;
}

static nf_code add_rows(nf_run *run, nf_result *result, const nf_loess_model *model,
                        const nf_loess_statistics *statistics) {
    nf_table *table;
    double *weights;
    NF_NEW(run, weights, model->n);
    for (size_t i = 0; i < model->n; i++)
        weights[i] =
            nf_loess_weight(model, i) * (statistics->robustness ? statistics->robustness[i] : 1);
    NF_TRY(nf_add_table(run, result, "rows", model->data->rows, &table));
    NF_TRY(add_row_column(run, result, table, "leverage", model, statistics->leverage, 0));
    NF_TRY(add_row_column(run, result, table, "weight", model, weights, 0));
    return statistics->pseudo_values ? add_row_column(run, result, table, "pseudo_value", model,
                                                      statistics->pseudo_values, NAN)
                                     : NF_OK;
}

static nf_code add_intervals(nf_run *run, nf_result *result, const nf_loess_curve *curve,
                             double residual_scale, double critical) {
    double *lower, *upper, *se = curve->unit_variance;
    NF_TRY(nf_add_reals(run, result, result->tables, "lower", 1, &lower));
    NF_TRY(nf_add_reals(run, result, result->tables, "upper", 1, &upper));
    for (size_t i = 0; i < curve->count; i++) {
        se[i] = residual_scale * sqrt(se[i]);
        lower[i] = curve->estimate[i] - critical * se[i];
        upper[i] = curve->estimate[i] + critical * se[i];
    }
    return NF_OK;
}

static nf_code add_statistics(nf_run *run, nf_result *result, const nf_options *options,
                              const nf_loess_model *model, const nf_loess_curve *curve) {
    static const char *const DIVISORS[] = {"divisor_1", "divisor_2", "divisor_3", "divisor_4"};
    nf_loess_statistics found;
    NF_TRY(nf_loess_summarise(run, model, options, &found));
    double df = found.one_delta * found.one_delta / found.two_delta;
    NF_TRY(nf_add_number(run, result, "trace", found.trace));
    NF_TRY(nf_add_number(run, result, "enp", found.parameters));
    NF_TRY(nf_add_number(run, result, "one_delta", found.one_delta));
    NF_TRY(nf_add_number(run, result, "two_delta", found.two_delta));
    NF_TRY(nf_add_number(run, result, "residual_scale", found.residual_scale));
    NF_TRY(nf_add_number(run, result, "df", df));
    bool scaled = model->data->predictors > 1 && options->scale != 0;
    for (size_t axis = 0; axis < model->data->predictors; axis++)
        NF_TRY(nf_add_number(run, result, DIVISORS[axis],
                             scaled ? model->surface.window.unit[axis] : 1));
    if (options->intervals)
        NF_TRY(add_intervals(run, result, curve, found.residual_scale,
                             nf_t_quantile((1 + options->level) / 2, df)));
    return options->extras ? add_rows(run, result, model, &found) : NF_OK;
}

/* No window of neighbours is empty, so only a missing target has reason to lack an estimate. */
static nf_code check_estimates(nf_run *run, const nf_loess_curve *curve) {
    size_t fitted = 0;
    for (size_t i = 0; i < curve->count; i++)
        fitted += !isnan(curve->estimate[i]);
    if (fitted == curve->complete)
        return NF_OK;
    return nf_fail(run, NF_BAD_DATA,
                   "the distances overflow a double: look for a stray x of enormous size");
}

static nf_code fit(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    nf_loess_model model;
    nf_loess_curve curve;
    NF_TRY(nf_loess_prepare(run, data, options, &model));
    NF_TRY(nf_check_size(run, "y", model.y, model.n, NF_LARGEST_TO_SQUARE));
    for (size_t axis = 0; axis < data->predictors; axis++)
        NF_TRY(nf_check_size(run, "x", data->x + axis * data->rows, data->rows, NF_LARGEST_TO_SUM));
    NF_TRY(nf_loess_predict(run, &model, options, result, &curve));
    NF_TRY(check_estimates(run, &curve));
    NF_TRY(nf_add_number(run, result, "rows", (double)model.n));
    if (!options->intervals && !options->extras)
        return NF_OK;
    return add_statistics(run, result, options, &model, &curve);
}

static nf_code loess(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    NF_TRY(settle(run, data, options));
    NF_TRY(nf_in_moderate_units(run, data, options, result, fit, NF_UNITS_OF_Y));
    return nf_account_for_gaps(run, result);
}

nf_code nf_loess(const nf_data *data, const nf_options *options, nf_result **result,
                 nf_error *error) {
    return nf_call(NF_FOR_LOESS, loess, data, options, result, error);
}
