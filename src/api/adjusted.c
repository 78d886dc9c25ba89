#include "api/adjusted.h"

#include <stdio.h>
#include <string.h>

#include "api/fit.h"
#include "api/units.h"
#include "base/distributions.h"
#include "base/sort.h"
#include "infer/covariance.h"

/* A binomial's coefficients are biased by about one part in the rows of a level (Neyman and Scott
 * 1948). */
static const double FEWEST_PER_LEVEL = 10, FEW_PER_LEVEL = 50;

static double rows_per_level(const nf_partial_rows *given) {
    const nf_counts *counts = &given->counts;
    return counts->family == NF_BINOMIAL && given->effects.sets
               ? nf_total_of(counts, 0, counts->rows.n) / (double)given->effects.levels
               : INFINITY;
}

nf_code nf_adjust(nf_run *run, const nf_data *data, const nf_options *options, nf_partial *model) {
    *model = (nf_partial){0};
    nf_partial_rows *given = &model->given;
    NF_TRY(nf_partial_rows_prepare(run, data, (nf_family)options->family, given));
    const nf_rows *rows = &given->counts.rows;
    NF_TRY(nf_check_size(run, "x", rows->x, rows->n, NF_LARGEST_TO_SQUARE));
    NF_TRY(nf_check_size(run, "y", rows->y, rows->n, NF_LARGEST_TO_SQUARE));
    if (rows_per_level(given) < FEWEST_PER_LEVEL)
        return nf_fail(
            run, NF_BAD_DATA,
            "with %.1f outcomes for each level of absorb, a binomial fit would be badly biased; "
            "it needs %.0f, and family=gaussian needs only 2",
            rows_per_level(given), FEWEST_PER_LEVEL);
    return nf_fit_partial(run, options, model);
}

static const char *name_of(const nf_data *data, size_t control, char spare[24]) {
    if (data->covariate_names)
        return data->covariate_names[control];
    (void)snprintf(spare, 24, "%zu", control + 1);
    return spare;
}

static nf_code explain_controls(nf_run *run, const nf_data *data, const nf_partial *model,
                                nf_result *result) {
    static const char *const FINDINGS[] = {
        [NF_CONTROL_NEAR_X] = "all but determined by x, and can hardly be told from the curve",
        [NF_CONTROL_OF_X] = "determined by x, and left to the curve",
        [NF_CONTROL_COLLINEAR] =
            "constant, or explained by earlier covariates or the effects, and left out"};
    for (nf_control_state state = NF_CONTROL_NEAR_X; state <= NF_CONTROL_COLLINEAR; state++) {
        size_t count = 0, first = 0;
        for (size_t j = model->given.controls; j-- > 0;)
            if (model->state[j] == state)
                count++, first = j;
        char spare[24], others[48] = " is";
        if (count > 1)
            (void)snprintf(others, sizeof others, " and %zu more are", count - 1);
        if (count)
            NF_TRY(nf_add_notice(
                run, result,
                state == NF_CONTROL_NEAR_X ? NF_NOTICE_THIN_DATA : NF_NOTICE_UNUSED_COVARIATES,
                "the covariate %.200s%s %s", name_of(data, first, spare), others, FINDINGS[state]));
    }
    if (model->given.constant_rows)
        NF_TRY(nf_add_notice(
            run, result, NF_NOTICE_SEPARATED,
            "%zu rows were dropped, since their level of absorb has no event or nothing else",
            model->given.constant_rows));
    if (rows_per_level(&model->given) >= FEW_PER_LEVEL)
        return NF_OK;
    return nf_add_notice(
        run, result, NF_NOTICE_THIN_DATA,
        "with %.0f outcomes for each level of absorb, log odds are exaggerated by about %.0f%%",
        rows_per_level(&model->given), 100 / rows_per_level(&model->given));
}

static nf_code correlate_coefficients(nf_run *run, nf_matrix covariance, nf_result *result) {
    size_t size = covariance.size;
    double *values;
    NF_TRY(
        nf_add_correlation_table(run, result, "coefficient_correlation", size, size, 1, &values));
    for (size_t j = 0; j < size; j++)
        memcpy(values + j * size, nf_matrix_row(covariance, j), size * sizeof *values);
    nf_to_correlations((nf_matrix){values, size, size});
    return NF_OK;
}

nf_code nf_report_controls(nf_run *run, const nf_data *data, const nf_options *options,
                           const nf_partial *model, const nf_coefficients *found,
                           nf_result *result) {
    static const char *const NAMES[] = {"estimate", "se", "lower", "upper", "p_value"};
    NF_TRY(explain_controls(run, data, model, result));
    if (model->effects.sets)
        NF_TRY(nf_add_number(run, result, "absorbed", (double)model->effects.levels));
    if (!model->given.controls || !found)
        return NF_OK;
    nf_table *table;
    const char **term;
    double *column[NF_COUNT(NAMES)], t = nf_t_quantile((1 + options->level) / 2, found->df);
    NF_TRY(nf_add_table(run, result, "coefficients", model->given.controls, &table));
    NF_TRY(nf_add_texts(run, result, table, "term", &term));
    for (size_t k = 0; k < NF_COUNT(NAMES); k++) {
        NF_TRY(nf_add_reals(run, result, table, NAMES[k], 1, &column[k]));
        table->columns[k + 1].unit = k + 1 < NF_COUNT(NAMES) ? NF_UNIT_Y : NF_UNIT_NONE;
    }
    for (size_t j = 0; j < table->rows; j++) {
        char spare[24];
        NF_TRY(nf_keep_text(run, result, name_of(data, j, spare), &term[j]));
        double estimate = found->estimate[j], se = found->se[j];
        double values[] = {estimate, se, estimate - t * se, estimate + t * se,
                           isnan(estimate / se) ? NAN
                                                : 2 * nf_t_tail(fabs(estimate / se), found->df)};
        for (size_t k = 0; k < NF_COUNT(NAMES); k++)
            column[k][j] = values[k];
    }
    return options->correlations ? correlate_coefficients(run, found->covariance, result) : NF_OK;
}

nf_code nf_smooth_hats_as_in(nf_run *run, const nf_result *fit, const nf_options *options,
                             const nf_rows *cells, const uint32_t *rows, size_t count,
                             double **smoothed) {
    double *at, *bandwidths;
    NF_NEW(run, at, count);
    NF_NEW(run, bandwidths, count);
    NF_TRY(nf_gather(run, nf_reals(fit, "x"), rows, count, at));
    NF_TRY(nf_gather(run, nf_reals(fit, "bandwidth"), rows, count, bandwidths));
    nf_local_job job = {*cells,
                        {(nf_kernel)options->kernel, .bandwidths = bandwidths},
                        (int)nf_number(fit, "degree"),
                        options->deriv,
                        .at = at,
                        .targets = count};
    return nf_smooth_hats(run, job, smoothed);
}

static nf_code read_curve(nf_run *run, const nf_partial *model, size_t curve,
                          const nf_options *options, const nf_result *fit,
                          nf_adjusted_curve *found) {
    size_t count = options->at.count, knots = model->hats.knots;
    const double *lower = nf_reals(fit, "lower"), *upper = nf_reals(fit, "upper"), *sorted;
    memcpy(found->estimate, nf_reals(fit, "estimate"), count * sizeof(double));
    memcpy(found->se, nf_reals(fit, "se"), count * sizeof(double));
    memcpy(found->status, nf_integers(fit, "status"), count * sizeof(int32_t));
    for (size_t i = 0; i < count; i++) /* one side may stop at a bound of y */
        found->reach[i] = NF_MAX(upper[i] - found->estimate[i], found->estimate[i] - lower[i]);
    if (options->deriv)
        return NF_OK;
    const uint32_t *order;
    nf_rows cells;
    double *smoothed;
    NF_TRY(nf_sort_subset(run, options->at.values, NULL, count, &sorted, &order));
    NF_TRY(nf_pool_hats(run, &model->hats, &model->adjusted, curve, &cells));
    NF_TRY(nf_smooth_hats_as_in(run, fit, options, &cells, order, count, &smoothed));
    for (size_t i = 0; i < count; i++)
        memcpy(found->smoothed + (order ? order[i] : i) * knots, smoothed + i * knots,
               knots * sizeof *smoothed);
    return NF_OK;
}

double nf_plain_reach(const nf_options *options, double df) {
    return fmax(nf_t_quantile((1 + options->level) / 2, df), DBL_EPSILON);
}

nf_code nf_fit_adjusted_curve(nf_run *run, const nf_partial *model, size_t curve,
                              nf_options options, nf_list points, nf_adjusted_curve *found) {
    NF_NEW(run, found->estimate, (3 + model->hats.knots) * points.count);
    NF_NEW(run, found->status, points.count);
    found->se = found->estimate + points.count, found->reach = found->se + points.count;
    found->smoothed = found->reach + points.count;
    nf_block *mark = nf_mark(run);
    nf_sample own = {.input_rows = model->adjusted.n};
    NF_TRY(nf_rows_of_curve(run, model, curve, &own.rows, &own.source));
    nf_data data = {own.rows.n, own.rows.x, own.rows.y, 1, 1, .weights = own.rows.w};
    NF_TRY(nf_sample_column(run, &own, model->given.cluster, &data.cluster));
    NF_TRY(nf_sample_column(run, &own, model->given.time, &data.time));
    options.at = points, options.grid = NF_UNSET;
    options.family = NF_NORMAL, options.intervals = NF_CONFIDENCE, options.correlations = false;
    nf_result *fit;
    NF_TRY(nf_result_new(run, NULL, &fit));
    nf_code code = nf_fit_curve(run, &data, &options, fit);
    if (code == NF_OK)
        code = read_curve(run, model, curve, &options, fit, found);
    nf_result_free(fit);
    nf_release(run, mark);
    return code;
}
