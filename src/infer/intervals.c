#include "infer/intervals.h"

#include <math.h>

#include "errors/textbook.h"
#include "infer/band.h"
#include "infer/limits.h"
#include "infer/scatter.h"
#include "kernel/kernel.h"

static bool is_automatic(const nf_interval_job *job) {
    return job->automatic && job->smoother == &job->automatic->smoother;
}

/* The model's variance is the default where nothing else would allow for what it found. */
static bool needs_model(const nf_interval_job *job) {
    const nf_roughness *model = job->errors->model;
    return model->correlation.dependence != NF_INDEPENDENT || model->residual_df == INFINITY;
}

static nf_variance chosen_or(const nf_interval_job *job, nf_variance usual) {
    if (job->variance != NF_UNSET)
        return (nf_variance)job->variance;
    if (job->errors->model->correlation.dependence == NF_SERIAL)
        return NF_HAC;
    return needs_model(job) ? NF_MODEL : usual;
}

nf_variance nf_variance_of_se(const nf_interval_job *job) {
    bool by_model = job->shortest || (job->bias == NF_BIAS_AUTO && is_automatic(job));
    return chosen_or(job, job->bias == NF_BIAS_CORRECTED ? NF_NN : by_model ? NF_MODEL : NF_HC3);
}

static nf_code at_targets(nf_run *run, const nf_interval_job *job, const nf_profile *profile,
                          double **values) {
    NF_NEW(run, *values, job->fit.targets);
    nf_profile_at(profile, job->fit.at, job->fit.targets, *values);
    return NF_OK;
}

static nf_code model_df(nf_run *run, const nf_interval_job *job, double **df) {
    nf_profile profile;
    NF_TRY(nf_noise_df(run, job->errors->model, &profile));
    return at_targets(run, job, &profile, df);
}

/* Puts the roots of variances into a column, as far as there are estimates. */
static void put_roots(const nf_targets *targets, const double *variance, const double *estimate,
                      double *column) {
    for (size_t i = 0; column && i < targets->count; i++) {
        size_t slot = nf_target_slot(targets, i);
        column[slot] = isnan(estimate[slot]) ? NAN : sqrt(variance[i]);
    }
}

/* ---- bias = auto ---- */

/* Beyond the data, the error at the end grows as the end's polynomial does, and the curve goes on
 * bending as it did there. */
static void grow_outside(const nf_interval_job *job, double *variance, double *allowance) {
    static const double LEVER = 0.35, LONGEST_LEVER = 0.6; /* in windows, and in ranges */
    const nf_roughness *model = job->errors->model;
    const nf_smoother *smoother = &job->automatic->smoother;
    const nf_profile *window = &smoother->bandwidth;
    size_t last = window->count - 1;
    double range = window->offset[last] - window->offset[0], deriv = job->fit.deriv;
    double reach =
        NF_KERNEL_SHAPES[smoother->kernel].deviation / NF_KERNEL_SHAPES[NF_EPANECHNIKOV].deviation;
    for (size_t i = 0; i < job->fit.targets && range > 0; i++) {
        double offset = job->fit.at[i] - window->origin;
        double beyond = NF_MAX(window->offset[0] - offset, offset - window->offset[last]);
        if (beyond <= 0)
            continue;
        bool right = offset > window->offset[last];
        double lever = fmin(LEVER * reach * window->value[right ? last : 0], LONGEST_LEVER * range);
        double growth = pow(1 + beyond / lever, 2 * (smoother->degree - deriv));
        variance[i] *= growth;
        size_t end = right ? model->mesh.count - 1 : 0;
        allowance[i] = growth * allowance[i] +
                       nf_unseen_variance(model, end, job->fit.deriv, lever + beyond) -
                       nf_unseen_variance(model, end, job->fit.deriv, lever);
    }
}

/* The variance and the squared allowance for bias of auto's own window. */
static nf_code auto_error(nf_run *run, const nf_interval_job *job, double **variance,
                          double **allowance) {
    NF_TRY(at_targets(run, job, &job->automatic->se, variance));
    NF_TRY(at_targets(run, job, &job->automatic->allowance, allowance));
    for (size_t i = 0; i < job->fit.targets; i++)
        (*variance)[i] *= (*variance)[i], (*allowance)[i] *= (*allowance)[i];
    grow_outside(job, *variance, *allowance);
    return NF_OK;
}

/* Any other window is biased by what it makes of the model's curve. A fit that is not linear can
 * also stray from that curve, as a likelihood does where the outcomes are separated. */
static nf_code find_shift(nf_run *run, const nf_interval_job *job, const double *on_fitted,
                          nf_error_law *law) {
    nf_profile curve;
    NF_TRY(nf_fitted_curve(run, job->errors->model, job->fit.deriv, &curve));
    NF_TRY(at_targets(run, job, &curve, &law->shift));
    for (size_t i = 0; i < job->fit.targets; i++) {
        double bias = on_fitted ? on_fitted[i] - law->shift[i] : 0;
        double strayed =
            job->linear ? 0 : nf_strayed(law->center[i] - law->shift[i], law->spread[i]);
        law->shift[i] = fabs(strayed) > fabs(bias) ? strayed : bias;
    }
    return NF_OK;
}

static nf_code law_for_true_curve(nf_run *run, const nf_interval_job *job,
                                  const nf_fit_columns *columns, nf_error_law *law) {
    double *of_auto, *allowance;
    NF_TRY(auto_error(run, job, &of_auto, &allowance));
    nf_variance kind = chosen_or(job, NF_MODEL), of_se = nf_variance_of_se(job);
    nf_variances own = {.variance = of_auto, .safe = of_auto}, modelled = {0};
    if (!is_automatic(job) || kind < NF_HAC || job->errors->grouped.groups.count)
        NF_TRY(nf_find_variances(run, job->errors, job->fit, kind, &own));
    nf_variances for_se = own;
    if (of_se != kind && !job->errors->grouped.groups.count)
        NF_TRY(nf_find_variances(run, job->errors, job->fit, of_se, &for_se));
    put_roots(job->targets, for_se.variance, columns->estimate, columns->se);
    if (!is_automatic(job) && !own.on_fitted)
        NF_TRY(nf_find_variances(run, job->errors, job->fit, NF_MODEL, &modelled));

    NF_NEW(run, law->spread, job->fit.targets);
    law->allowance = allowance, law->df = own.df;
    /* The bias of another window is known only as well as auto's window shows the curve. */
    for (size_t i = 0; i < job->fit.targets; i++)
        law->spread[i] = sqrt(allowance[i] +
                              (is_automatic(job) ? own.safe[i] : NF_MAX(of_auto[i], own.safe[i])));
    if (is_automatic(job))
        return job->linear ? NF_OK : find_shift(run, job, NULL, law);
    return find_shift(run, job, own.on_fitted ? own.on_fitted : modelled.on_fitted, law);
}

/* ---- bias = ignored and corrected; bounded starts as ignored (infer/worst_case.h) ---- */

static nf_code law_for_smoothed_curve(nf_run *run, const nf_interval_job *job,
                                      const nf_fit_columns *columns, nf_error_law *law) {
    nf_variances own;
    NF_TRY(nf_find_variances(run, job->errors, job->fit, nf_variance_of_se(job), &own));
    put_roots(job->targets, own.variance, columns->estimate, columns->se);
    law->spread = own.variance, law->df = own.df;
    for (size_t i = 0; i < job->fit.targets; i++)
        law->spread[i] = sqrt(own.variance[i]);
    return NF_OK;
}

static nf_code textbook_variances(nf_run *run, const nf_interval_job *job, nf_local_job fit,
                                  nf_variances *found) {
    const nf_errors *errors = job->errors;
    nf_variance kind = chosen_or(job, NF_NN);
    if (!errors->clustered && (kind > NF_NN || errors->grouped.groups.count))
        return nf_find_variances(run, errors, fit, kind, found);
    *found = (nf_variances){0};
    NF_NEW(run, found->variance, fit.targets);
    NF_NEW(run, found->df, fit.targets);
    for (size_t i = 0; i < fit.targets; i++)
        found->df[i] = INFINITY;
    fit.rows = errors->working.rows;
    nf_textbook how = {errors->clustered ? NF_HC1 : kind, job->fit.degree,
                       errors->clustered ? &errors->grouped.groups : NULL};
    return nf_textbook_variances(run, &fit, &how, found->variance);
}

/* The next degree in the same window. */
static nf_code law_of_corrected_fit(nf_run *run, const nf_interval_job *job,
                                    const nf_fit_columns *columns, nf_error_law *law) {
    nf_local_job next = job->fit;
    next.rows = job->errors->working.rows;
    next.degree = NF_MIN(next.degree + 1, NF_MAX_DEGREE);
    *law = (nf_error_law){.count = next.targets, .slot = job->targets->slot};
    NF_NEW(run, law->center, next.targets);
    NF_TRY(nf_local_fit(run, &next, &(nf_local_fits){.estimate = law->center}));
    nf_variances robust;
    NF_TRY(textbook_variances(run, job, next, &robust));
    put_roots(job->targets, robust.variance, columns->estimate, columns->robust_se);
    law->spread = robust.variance, law->df = robust.df;
    for (size_t i = 0; i < next.targets; i++) {
        size_t slot = nf_target_slot(job->targets, i);
        law->spread[i] = sqrt(robust.variance[i]);
        law->center[i] += 0 * columns->estimate[slot];
        if (columns->corrected)
            columns->corrected[slot] = law->center[i];
    }
    return NF_OK;
}

/* ---- Limits ---- */

static nf_code add_band(nf_run *run, const nf_interval_job *job, const nf_error_law *law,
                        const nf_fit_columns *columns) {
    double own = 0, of_auto = 0;
    nf_smoother smoother = *job->smoother;
    if (job->bias == NF_BIAS_CORRECTED)
        smoother.degree = NF_MIN(job->fit.degree + 1, NF_MAX_DEGREE);
    if (job->bias != NF_BIAS_AUTO || !is_automatic(job))
        NF_TRY(nf_tube_length(run, &job->errors->working.rows, &smoother, job->fit.deriv, &own));
    if (job->bias == NF_BIAS_AUTO)
        NF_TRY(nf_tube_length_on_mesh(run, job->errors->model, &job->automatic->smoother,
                                      job->fit.deriv, &of_auto));
    nf_error_law wide = *law;
    if (job->bias == NF_BIAS_CORRECTED) {
        double *df;
        nf_local_job in_rows = job->fit;
        in_rows.rows = job->errors->working.rows;
        NF_TRY(nf_window_df(run, &in_rows, INFINITY, &df));
        for (size_t i = 0; i < job->fit.targets; i++)
            df[i] = fmax(1, fmin(law->df[i], df[i] / (2 * (smoother.degree + 1))));
        wide.df = df;
    }
    double length = fmax(own, of_auto);
    return nf_set_band(run, &wide, nf_band_tail(&length, 1, job->level), columns);
}

static nf_code add_prediction(nf_run *run, const nf_interval_job *job, const nf_error_law *law,
                              const nf_fit_columns *columns) {
    double down, up, *noise, *df;
    nf_profile profile;
    const nf_roughness *model = job->errors->model;
    double spent = model->order;
    for (size_t i = 0; i < model->mesh.count; i++)
        spent += model->smoothed[i].spent_df;
    NF_TRY(nf_residual_quantiles(run, &job->errors->working, job->observed, spent, job->level,
                                 &down, &up));
    NF_TRY(nf_fitted_noise(run, job->errors->model, &profile));
    NF_TRY(at_targets(run, job, &profile, &noise));
    NF_TRY(model_df(run, job, &df));
    for (size_t i = 0; i < job->fit.targets; i++)
        noise[i] *= job->row_variance;
    nf_set_prediction(law, (nf_new_rows){down, up, noise, df}, job->level, columns);
    return NF_OK;
}

nf_code nf_add_intervals(nf_run *run, const nf_interval_job *job, const nf_fit_columns *columns) {
    nf_block *mark = nf_mark(run);
    run->stage = "building intervals";
    nf_error_law law = {.count = job->fit.targets, .slot = job->targets->slot}, corrected;
    if (columns->corrected || job->bias == NF_BIAS_CORRECTED)
        NF_TRY(law_of_corrected_fit(run, job, columns, &corrected));
    if (job->bias == NF_BIAS_CORRECTED) {
        nf_variances own;
        NF_TRY(textbook_variances(run, job, job->fit, &own));
        put_roots(job->targets, own.variance, columns->estimate, columns->se);
        law = corrected;
    } else {
        NF_NEW(run, law.center, job->fit.targets);
        for (size_t i = 0; i < job->fit.targets; i++)
            law.center[i] = columns->estimate[nf_target_slot(job->targets, i)];
        NF_TRY(job->bias == NF_BIAS_AUTO ? law_for_true_curve(run, job, columns, &law)
                                         : law_for_smoothed_curve(run, job, columns, &law));
    }
    if (!law.df)
        NF_TRY(model_df(run, job, &law.df));
    if (columns->lower)
        NF_TRY(nf_set_limits(run, &law, (1 - job->level) / 2, columns->lower, columns->upper));
    if (columns->lower && columns->band_lower)
        NF_TRY(add_band(run, job, &law, columns));
    if (columns->lower && columns->pred_lower)
        NF_TRY(add_prediction(run, job, &law, columns));
    nf_release(run, mark);
    return NF_OK;
}
