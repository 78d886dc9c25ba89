/* β as the regression of y's residuals on the controls' (Robinson 1988; Speckman 1988), and the
 * covariances of the model. */
#include "partial/partial.h"

#include <string.h>

#include "base/sort.h"
#include "smooth/targets.h"

bool nf_uses_given_window(const nf_partial *model, const nf_options *options) {
    return nf_window_is_given(options) && options->bandwidths.count <= 1 &&
           options->degree != NF_DEGREE_AUTO && !model->effects.sets;
}

/* Takes from each of the columns, which lie side by side, its local fit at the rows of its curve.
 */
static nf_code remove_local_fits(nf_run *run, const nf_partial *model, const nf_options *options,
                                 size_t curve, double *columns) {
    size_t n = model->adjusted.n, count = model->given.controls + 1;
    nf_local_job job = {.degree = options->degree};
    const uint32_t *members;
    double *values, *fitted;
    NF_TRY(nf_rows_of_curve(run, model, curve, &job.rows, &members));
    size_t own = job.rows.n;
    NF_NEW(run, values, own * count);
    NF_NEW(run, fitted, own * count);
    for (size_t j = 0; j < count; j++)
        NF_TRY(nf_gather(run, columns + j * n, members, own, values + j * own));
    job.rows.y = values, job.rows.responses = count, job.at = job.rows.x, job.targets = own;
    NF_TRY(nf_given_window(run, options, own, NULL, &job.window));
    NF_TRY(nf_local_fit(run, &job, &(nf_local_fits){.stride = own, .estimate = fitted}));
    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; i < own; i++)
            columns[j * n + (members ? members[i] : i)] -= fitted[j * own + i];
    return NF_OK;
}

static nf_code find_residuals(nf_run *run, const nf_partial *model, const nf_options *options,
                              double *columns) {
    const nf_regression *first = &model->regression;
    size_t n = first->n, kept;
    if (nf_uses_given_window(model, options)) {
        for (size_t j = 0; j <= first->controls; j++)
            memcpy(columns + j * n, first->columns[j], n * sizeof *columns);
        for (size_t curve = 0; curve < model->hats.curves; curve++)
            NF_TRY(remove_local_fits(run, model, options, curve, columns));
        return NF_OK;
    }
    nf_matrix of_hats;
    double *combination;
    NF_NEW(run, combination, first->width);
    NF_TRY(nf_factor_columns(run, first, first->gram, first->hat_count, NULL, &of_hats, &kept));
    for (size_t j = 0; j <= first->controls; j++) {
        nf_residual_combination(first, of_hats, first->hat_count + j, combination);
        NF_TRY(nf_combine(run, first, combination, columns + j * n));
    }
    return NF_OK;
}

nf_code nf_second_stage(nf_run *run, const nf_partial *model, const nf_options *options,
                        nf_regression *stage, nf_matrix *factors, double **combination) {
    size_t n = model->regression.n, controls = model->given.controls, kept, used = 0;
    double *values;
    const double **columns;
    bool *excluded;
    NF_NEW(run, values, n * (controls + 1));
    NF_NEW(run, columns, controls + 1);
    NF_NEW(run, excluded, controls);
    NF_NEW(run, *combination, controls + 1);
    nf_block *mark = nf_mark(run);
    NF_TRY(find_residuals(run, model, options, values));
    nf_release(run, mark);
    for (size_t j = 0; j <= controls; j++)
        columns[j] = values + j * n;
    *stage = (nf_regression){n, model->regression.w, .controls = controls, .columns = columns};
    NF_TRY(nf_regression_sum(run, stage));
    for (size_t j = 0; j < controls; j++) {
        excluded[j] = model->state[j] >= NF_CONTROL_OF_X;
        used += !excluded[j];
        /* A pivot is small beside the control, and not beside its residuals. */
        size_t column = model->regression.hat_count + j;
        if (!excluded[j] && !(nf_matrix_row(stage->gram, j)[j] >
                              DBL_EPSILON * nf_matrix_row(model->regression.gram, column)[column]))
            used = SIZE_MAX / 2;
    }
    NF_TRY(nf_factor_columns(run, stage, stage->gram, controls, excluded, factors, &kept));
    if (kept < used)
        return nf_fail(run, NF_BAD_DATA,
                       "the window is so narrow that it leaves nothing of the covariates");
    nf_residual_combination(stage, *factors, controls, *combination);
    return NF_OK;
}

static nf_code find_covariance(nf_run *run, const nf_partial *model, const nf_regression *stage,
                               nf_matrix factors, const double *residual, const nf_units *units,
                               nf_matrix *covariance, double *df) {
    nf_scores scores;
    size_t rank = model->rank + nf_count_effects(model->regression.effects, units);
    NF_TRY(nf_find_scores(run, stage, units, residual, rank, false, &scores));
    NF_TRY(nf_coefficient_covariance(run, &scores, factors, stage->controls, covariance));
    /* Taking the crossing from two-way clusters can leave nothing. It is then kept. */
    bool positive = true;
    for (size_t j = 0; j < stage->controls; j++)
        positive &= !(nf_matrix_row(*covariance, j)[j] < 0);
    for (size_t u = 0; !positive && u < scores.values.size; u++)
        scores.factor[u] = fmax(0, scores.factor[u]);
    if (!positive)
        NF_TRY(nf_coefficient_covariance(run, &scores, factors, stage->controls, covariance));
    *df = scores.df;
    return NF_OK;
}

nf_code nf_find_coefficients(nf_run *run, const nf_partial *model, const nf_options *options,
                             nf_coefficients *found) {
    size_t controls = model->given.controls;
    NF_NEW(run, found->estimate, controls);
    NF_NEW(run, found->se, controls);
    NF_TRY(nf_new_matrix(run, controls, controls, &found->covariance));
    nf_block *mark = nf_mark(run);
    nf_regression stage;
    nf_matrix factors;
    double *combination, *residual;
    NF_TRY(nf_second_stage(run, model, options, &stage, &factors, &combination));
    NF_NEW(run, residual, stage.n);
    NF_TRY(nf_combine(run, &stage, combination, residual));
    nf_matrix by_units;
    double df;
    NF_TRY(find_covariance(run, model, &stage, factors, residual, &model->units, &by_units,
                           &found->df));
    /* A stretch of a series cannot show the error of a control that lies within it. */
    nf_matrix by_rows = by_units;
    if (model->units.sets && !model->given.cluster)
        NF_TRY(
            find_covariance(run, model, &stage, factors, residual, &(nf_units){0}, &by_rows, &df));
    for (size_t j = 0; j < controls; j++) {
        double unit = model->state[j] >= NF_CONTROL_OF_X ? NAN : 1 / model->given.deviation[j];
        const double *row = nf_matrix_row(by_units, j);
        found->estimate[j] = -combination[j] * unit;
        found->se[j] = sqrt(NF_MAX(nf_matrix_row(by_rows, j)[j], row[j])) * unit;
        memcpy(nf_matrix_row(found->covariance, j), row, controls * sizeof *row);
    }
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_hat_scores(nf_run *run, const nf_partial *model, const nf_regression *regression,
                      const nf_units *units, const double *residuals, size_t rank,
                      nf_scores *scores) {
    rank += nf_count_effects(regression->effects, units);
    NF_TRY(nf_find_scores(run, regression, units, residuals, rank, true, scores));
    for (size_t u = 0; !units->sets && u < scores->values.size; u++)
        scores->factor[u] *= model->inflation;
    if (model->units.sets)
        scores->df = fmin(scores->df, (double)model->units.set[0].count - 1);
    return NF_OK;
}

static nf_code covariance_if_known(nf_run *run, const nf_partial *model, nf_matrix *covariance) {
    nf_regression regression = model->regression;
    nf_units units = *nf_units_for_hats(model);
    nf_matrix factors;
    nf_scores scores;
    size_t rank, hats = regression.hat_count;
    regression.effects = NULL, regression.controls = 0, regression.width = hats + 1;
    units.sets = NF_MIN(units.sets, 1);
    NF_TRY(nf_factor_columns(run, &regression, regression.plain_gram, hats, NULL, &factors, &rank));
    NF_TRY(nf_hat_scores(run, model, &regression, &units, model->residual, rank, &scores));
    for (size_t u = 0; u < scores.values.size; u++)
        scores.factor[u] *= model->stretch * model->stretch;
    return nf_coefficient_covariance(run, &scores, factors, hats, covariance);
}

nf_code nf_find_hat_covariance(nf_run *run, const nf_partial *model, nf_other_covariance other,
                               nf_hat_covariance *found) {
    const nf_regression *regression = &model->regression;
    nf_scores scores;
    NF_TRY(nf_hat_scores(run, model, regression, nf_units_for_hats(model), model->residual,
                         model->rank, &scores));
    NF_TRY(nf_coefficient_covariance(run, &scores, model->factors, regression->hat_count,
                                     &found->full));
    found->df = scores.df, found->other = found->full;
    if (other == NF_IF_KNOWN)
        return covariance_if_known(run, model, &found->other);
    if (!nf_units_for_hats(model)->sets)
        return NF_OK;
    NF_TRY(nf_hat_scores(run, model, regression, &(nf_units){0}, model->residual, model->rank,
                         &scores));
    return nf_coefficient_covariance(run, &scores, model->factors, regression->hat_count,
                                     &found->other);
}

double nf_greater_variance(const nf_hat_covariance *covariance, const double *weights) {
    size_t size = covariance->full.size;
    double full = nf_bilinear(covariance->full, weights, 0, weights, 0, size);
    double other = nf_bilinear(covariance->other, weights, 0, weights, 0, size);
    return NF_MAX(full, other);
}
