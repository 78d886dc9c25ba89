/* A fit with controls: the usual curve of the adjusted rows, whose intervals are then widened for
 * the estimation of the controls. */
#include <string.h>

#include "api/adjusted.h"
#include "api/fit.h"
#include "base/distributions.h"
#include "base/memo.h"
#include "base/sort.h"
#include "errors/distinct.h"
#include "infer/covariance.h"
#include "linalg/products.h"
#include "partial/covariance.h"
#include "smooth/table.h"

enum {
    MOST_ANCHORS =
        400, /* targets at which the added variance is found; it is joined between them */
    MOST_BINS = 40,
    ROWS_PER_BIN = 5
};

typedef struct study {
    nf_partial model;
    nf_data adjusted; /* sorted, unless the table "rows" needs the input's order */
    nf_coefficients coefficients;
    nf_rows cells;
    nf_matrix added; /* to the covariance of the hats' heights */
    double df, residual_sd;
    size_t bins;
    double bin_x[MOST_BINS], bin_y[MOST_BINS];
    int32_t bin_count[MOST_BINS];
} study;

static nf_code in_input_order(nf_run *run, const nf_sample *sample, const double *values,
                              double otherwise, const double **column) {
    double *scattered;
    NF_NEW(run, scattered, sample->input_rows);
    for (size_t i = 0; sample->rows.n < sample->input_rows && i < sample->input_rows; i++)
        scattered[i] = otherwise;
    for (size_t i = 0; i < sample->rows.n; i++)
        scattered[nf_sample_source(sample, i)] = values[i];
    *column = scattered;
    return NF_OK;
}

static nf_code list_adjusted_rows(nf_run *run, const nf_data *data, const nf_options *options,
                                  const nf_partial *model, nf_data *adjusted) {
    const nf_rows *rows = &model->adjusted;
    *adjusted = (nf_data){rows->n,
                          rows->x,
                          rows->y,
                          1,
                          1,
                          rows->w,
                          .cluster = model->given.cluster,
                          .time = model->given.time};
    if (!(options->extras & NF_RESIDUALS))
        return NF_OK;
    *adjusted =
        (nf_data){data->rows, data->x, NULL, 1, 1, .cluster = data->cluster, .time = data->time};
    if (rows->w)
        NF_TRY(in_input_order(run, &model->given.sample, rows->w, 1, &adjusted->weights));
    return in_input_order(run, &model->given.sample, rows->y, NAN, &adjusted->y);
}

/* Means of about equal numbers of adjusted rows, with tied x kept together. */
static void find_bins(study *found) {
    const nf_rows *rows = &found->model.adjusted;
    nf_family family = found->model.given.counts.family;
    size_t wanted = NF_MAX(1, NF_MIN(MOST_BINS, rows->n / ROWS_PER_BIN));
    for (size_t begin = 0, end = 0; begin < rows->n; begin = end, found->bins++) {
        size_t due = NF_MAX(begin + 1, begin + (rows->n - begin) / (wanted - found->bins));
        double weight = 0, x = 0, y = 0;
        for (; end < due || (end < rows->n && rows->x[end] == rows->x[end - 1]); end++) {
            double w = nf_weight_of(rows, end);
            weight += w, x += w * (rows->x[end] - rows->x[begin]), y += w * rows->y[end];
        }
        found->bin_x[found->bins] = rows->x[begin] + x / weight;
        found->bin_y[found->bins] =
            family == NF_NORMAL ? y / weight : nf_link_mean(family, y / weight);
        found->bin_count[found->bins] = (int32_t)(end - begin);
    }
}

static double find_residual_sd(const nf_partial *model) {
    const nf_rows *rows = &model->adjusted;
    double squares = 0, weight = 0, n = (double)rows->n;
    for (size_t i = 0; i < rows->n; i++)
        squares += nf_weight_of(rows, i) * model->residual[i] * model->residual[i],
            weight += nf_weight_of(rows, i);
    double left =
        n - (double)(model->rank + nf_count_effects(model->regression.effects, &(nf_units){0}));
    return left > 0 ? sqrt(squares / weight * n / left) : NAN;
}

static nf_code study_controls(nf_run *run, const nf_data *data, const nf_options *options,
                              study *found) {
    *found = (study){0};
    nf_partial *model = &found->model;
    NF_TRY(nf_adjust(run, data, options, model));
    NF_TRY(list_adjusted_rows(run, data, options, model, &found->adjusted));
    if (model->given.controls)
        NF_TRY(nf_find_coefficients(run, model, options, &found->coefficients));
    find_bins(found);
    found->residual_sd = find_residual_sd(model);
    if (!nf_is_uncertain(options))
        return NF_OK;
    nf_hat_covariance covariance;
    NF_TRY(nf_pool_hats(run, &model->hats, &model->adjusted, 0, &found->cells));
    NF_TRY(nf_find_hat_covariance(run, model, NF_IF_KNOWN, &covariance));
    found->added = covariance.full, found->df = covariance.df;
    nf_add_multiple(found->added.values, -1, covariance.other.values,
                    found->added.size * found->added.size);
    return NF_OK;
}

/* For the targets in ascending order. */
static nf_code find_added_variance(nf_run *run, const study *found, const nf_options *options,
                                   const nf_result *result, const nf_targets *targets,
                                   double *variance) {
    size_t count = NF_MIN(targets->count, MOST_ANCHORS), knots = found->model.hats.knots;
    uint32_t *rows;
    double *smoothed, *at, *value;
    NF_NEW(run, rows, count);
    NF_NEW(run, at, 2 * count);
    value = at + count;
    for (size_t i = 0; i < count; i++) {
        size_t target = count > 1 ? i * (targets->count - 1) / (count - 1) : 0;
        rows[i] = (uint32_t)nf_target_slot(targets, target), at[i] = targets->at[target];
    }
    NF_TRY(nf_smooth_hats_as_in(run, result, options, &found->cells, rows, count, &smoothed));
    for (size_t i = 0; i < count; i++) {
        double added =
            nf_bilinear(found->added, smoothed + i * knots, 0, smoothed + i * knots, 0, knots);
        value[i] = NF_MAX(0, added);
    }
    for (size_t i = 0, before = 0; i < targets->count; i++) {
        while (before + 1 < count && at[before + 1] <= targets->at[i])
            before++;
        double moved = targets->at[i] - at[before];
        variance[i] = value[before] + (moved > 0 ? moved / (at[before + 1] - at[before]) *
                                                       (value[before + 1] - value[before])
                                                 : 0);
    }
    return NF_OK;
}

/* The added error is independent of the curve's own, so the two add in squares. */
static void widen(const nf_table *fit, size_t row, double se, double t) {
    const double *lower = nf_column_values(fit, "lower"), *upper = nf_column_values(fit, "upper");
    const double *band_lower = nf_column_values(fit, "band_lower");
    double usual = lower ? upper[row] - lower[row] : 0;
    for (const nf_column *column = fit->columns; column < fit->columns + fit->column_count;
         column++) {
        double *values = column->values;
        if (column->role == NF_ROLE_STANDARD_ERROR)
            values[row] = hypot(values[row], se);
        if (column->role != NF_ROLE_LOWER)
            continue;
        double *above = column[1].values, half = (above[row] - values[row]) / 2;
        double more =
            hypot(half, t * se * (values == band_lower && usual > 0 ? 2 * half / usual : 1)) - half;
        values[row] -= more, above[row] += more;
        if (lower && values != lower &&
            !isnan(more)) /* a lopsided prediction interval still holds the other */
            values[row] = fmin(values[row], lower[row]), above[row] = fmax(above[row], upper[row]);
    }
}

static nf_code correlate(nf_run *run, const study *found, const nf_options *options,
                         const nf_targets *targets, nf_result *result) {
    size_t listed = targets->listed, controls = found->model.given.controls;
    double *own = nf_column_values(nf_find_table(result, "correlation"), "correlation");
    double *smoothed, *cross = NULL;
    if (controls)
        NF_TRY(nf_add_correlation_table(run, result, "cross_correlation", listed, controls, 1,
                                        &cross));
    if (!targets->count)
        return NF_OK;
    NF_TRY(nf_smooth_hats_as_in(run, result, options, &found->cells, targets->slot, targets->count,
                                &smoothed));
    nf_curve_of_hats curve = {targets, smoothed, nf_reals(result, "se"), {own, listed, listed}};
    return nf_correlate_with_controls(run, &found->model, found->added, &curve, cross);
}

static nf_code widen_intervals(nf_run *run, const study *found, const nf_options *options,
                               nf_result *result) {
    nf_block *mark = nf_mark(run);
    const nf_table *fit = result->tables;
    nf_options listed = *options;
    listed.at = (nf_list){nf_reals(result, "x"), fit->rows};
    nf_targets targets;
    double *variance, t = nf_t_quantile((1 + options->level) / 2, found->df);
    NF_TRY(nf_targets_prepare(run, NULL, &listed, NULL, 0, 0, &targets));
    if (options->correlations && options->intervals)
        NF_TRY(correlate(run, found, options, &targets, result));
    NF_NEW(run, variance, targets.count);
    if (targets.count)
        NF_TRY(find_added_variance(run, found, options, result, &targets, variance));
    for (size_t i = 0; i < targets.count; i++)
        widen(fit, nf_target_slot(&targets, i), sqrt(variance[i]), t);
    nf_release(run, mark);
    return NF_OK;
}

/* The curve's own fitted values become the whole model's. */
static nf_code complete_rows(nf_run *run, const nf_data *data, const nf_partial *model,
                             nf_result *result, nf_table *rows) {
    double *fitted = nf_column_values(rows, "fitted"),
           *residual = nf_column_values(rows, "residual"), *offset;
    NF_TRY(nf_add_blank_reals(run, result, rows, "offset", 1, &offset));
    for (size_t i = 0; i < model->adjusted.n; i++) {
        size_t row = nf_sample_source(&model->given.sample, i);
        offset[row] = model->offset[i];
        fitted[row] += offset[row];
        residual[row] = data->y[row] - fitted[row];
    }
    return NF_OK;
}

static nf_code add_bins(nf_run *run, const study *found, nf_result *result) {
    nf_table *table;
    double *x, *y;
    int32_t *count;
    NF_TRY(nf_add_table(run, result, "bins", found->bins, &table));
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    NF_TRY(nf_add_reals(run, result, table, "y", 1, &y));
    NF_TRY(nf_add_integers(run, result, table, "count", 1, &count));
    for (size_t i = 0; i < found->bins; i++)
        x[i] = found->bin_x[i], y[i] = found->bin_y[i], count[i] = found->bin_count[i];
    return NF_OK;
}

nf_code nf_fit_with_controls(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    study *found = nf_recall(run, NF_STAGE_CONTROLS);
    if (!found) {
        NF_NEW(run, found, 1);
        NF_TRY(study_controls(run, data, options, found));
        nf_remember(run, NF_STAGE_CONTROLS, found);
    }
    nf_data adjusted = found->adjusted;
    nf_options of_curve = *options;
    of_curve.family = NF_NORMAL;
    if (options->at_data > 0)
        of_curve.at = (nf_list){data->x, data->rows};
    NF_TRY(nf_fit_curve(run, &adjusted, &of_curve, result));
    NF_TRY(nf_add_row_facts(run, result, data->rows, found->model.adjusted.n));
    if (nf_is_uncertain(options))
        NF_TRY(widen_intervals(run, found, options, result));
    if (options->extras & NF_RESIDUALS)
        NF_TRY(complete_rows(run, data, &found->model, result, &result->tables[1]));
    if (options->family == NF_NORMAL)
        NF_TRY(nf_add_number(run, result, "residual_sd", found->residual_sd));
    else
        nf_drop_fact(result, "residual_sd");
    NF_TRY(nf_report_controls(run, data, options, &found->model, &found->coefficients, result));
    return data->covariates || data->absorb ? add_bins(run, found, result) : NF_OK;
}
