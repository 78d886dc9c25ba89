#include "surface/intervals.h"

#include "errors/clusters.h"
#include "infer/band.h"
#include "infer/limits.h"
#include "infer/scatter.h"
#include "surface/loops.h"
#include "surface/tube.h"

/* Of auto's window: the one that a band looks through for peaks. */
static const double NARROWER = 2.0 / 3;

/* Least squares on the working rows, and its fields at the targets. */
typedef struct linear_fit {
    nf_surface_job job;
    nf_surface_fits fits;
} linear_fit;

typedef struct interval_job {
    nf_run *run;
    const nf_surface_errors *errors;
    const nf_surface_targets *targets;
    const nf_surface_fits *estimates;
    linear_fit own, automatic, narrower, corrected; /* the last three only where they are needed */
    double *model_df;
    double level;
} interval_job;

nf_code nf_want_variances(nf_run *run, const nf_surface_job *job, size_t targets,
                          nf_surface_fits *fits) {
    int width = nf_surface_width(job);
    NF_TRY(nf_want_fields(run, fits, NF_VARIANCE, width, targets));
    NF_TRY(nf_want_fields(run, fits, NF_SANDWICH, job->clusters ? width : 0, targets));
    return nf_want_fields(run, fits, NF_FREEDOM, width, targets);
}

static nf_code fit_linearly(const interval_job *self, linear_fit *fit) {
    size_t count = self->targets->tree.n;
    fit->fits = (nf_surface_fits){0};
    NF_TRY(nf_want_fields(self->run, &fit->fits, NF_ESTIMATE, nf_surface_width(&fit->job), count));
    NF_TRY(nf_want_variances(self->run, &fit->job, count, &fit->fits));
    return nf_surface_fit(self->run, &fit->job, self->targets, &fit->fits);
}

static nf_code at_targets(const interval_job *self, const nf_field *field, double **values) {
    const nf_surface_loops *loops = nf_choose_surface_loops(self->run);
    NF_NEW(self->run, *values, self->targets->tree.n);
    for (size_t i = 0; i < self->targets->tree.n; i++) {
        double at[NF_AXES];
        nf_kd_point(&self->targets->tree, i, at);
        (*values)[i] = loops->blend(field, at).mean;
    }
    return NF_OK;
}

static nf_code find_model_df(interval_job *self) {
    size_t count = self->targets->tree.n;
    double *doubt;
    NF_TRY(at_targets(self, &self->errors->automatic.doubt, &doubt));
    NF_NEW(self->run, self->model_df, count);
    for (size_t i = 0; i < count; i++)
        self->model_df[i] = 1 / doubt[i];
    return NF_OK;
}

/* estimate ± t × se, as the fit's own variance has it. Puts se into a column. */
static nf_code plain_law(const interval_job *self, const linear_fit *fit, int part, double *se,
                         nf_error_law *law) {
    const nf_surface_errors *errors = self->errors;
    const double *estimate = self->estimates->field[NF_ESTIMATE + part];
    const double *variance =
        fit->fits.field[(fit->job.clusters ? NF_SANDWICH : NF_VARIANCE) + part];
    const double *freedom = fit->fits.field[NF_FREEDOM + part];
    *law = (nf_error_law){.count = self->targets->tree.n,
                          .slot = self->targets->tree.source,
                          .center = self->estimates->field[NF_ESTIMATE + part]};
    NF_NEW(self->run, law->spread, law->count);
    NF_NEW(self->run, law->df, law->count);
    for (size_t i = 0; i < law->count; i++) {
        bool known = !isnan(estimate[i]) && errors->residual_df > 0;
        law->spread[i] = known ? sqrt(errors->inflation * variance[i]) : NAN;
        double df = fit->job.clusters          ? nf_cluster_df(&errors->clusters.groups, freedom[i])
                    : errors->kind == NF_MODEL ? self->model_df[i]
                    : errors->kind == NF_CONSTANT ? INFINITY
                                                  : freedom[i];
        law->df[i] = fmax(1, fmin(df, errors->residual_df));
        if (se)
            se[law->slot[i]] = law->spread[i];
    }
    return NF_OK;
}

/* Auto's window sets the allowance. Another window's bias is known only as well as auto's shows the
 * surface: it is their difference, unless that is mostly the other's own noise. */
static nf_code allow_for_bias(const interval_job *self, int part, nf_error_law *law) {
    const nf_surface_errors *errors = self->errors;
    const double *of_auto = self->automatic.fits.field[NF_VARIANCE + part];
    const double *pilot = self->automatic.fits.field[NF_ESTIMATE + part];
    const double *expected = self->own.fits.field[NF_VARIANCE + part];
    NF_TRY(at_targets(self, &errors->automatic.allowance[part], &law->allowance));
    NF_NEW(self->run, law->shift, law->count);
    for (size_t i = 0; i < law->count; i++) {
        double own = NF_MAX(expected[i], law->spread[i] * law->spread[i]);
        double distance = law->center[i] - pilot[i], bias = 0;
        law->allowance[i] = expm1(law->allowance[i]) * of_auto[i];
        if (!errors->is_automatic && own > of_auto[i]) {
            bias = distance * of_auto[i] / own;
        } else if (!errors->is_automatic && !isnan(own)) {
            bias = distance, own = of_auto[i];
            law->df[i] = self->own.job.clusters ? law->df[i] : fmax(1, self->model_df[i]);
        }
        law->spread[i] = sqrt(own + law->allowance[i]);
        double strayed = errors->is_linear ? 0 : nf_strayed(distance, law->spread[i]);
        law->shift[i] = fabs(strayed) > fabs(bias) ? strayed : bias;
    }
    return NF_OK;
}

/* The next degree in the same window, with a normal quantile. `df` gets that of a t quantile. */
static nf_code corrected_law(const interval_job *self, int part, const nf_fit_columns *columns,
                             nf_error_law *law, double **df) {
    NF_TRY(plain_law(self, &self->corrected, part, columns->robust_se, law));
    double *center = self->corrected.fits.field[NF_ESTIMATE + part];
    *df = law->df;
    NF_NEW(self->run, law->df, law->count);
    for (size_t i = 0; i < law->count; i++) {
        center[i] += 0 * law->center[i];
        law->df[i] = INFINITY;
        if (columns->corrected)
            columns->corrected[law->slot[i]] = center[i];
    }
    law->center = center;
    return NF_OK;
}

static nf_code fit_narrower(interval_job *self) {
    linear_fit *fit = &self->narrower;
    *fit = (linear_fit){.job = self->automatic.job};
    for (int axis = 0; axis < NF_AXES; axis++)
        fit->job.window.unit[axis] *= NARROWER;
    NF_TRY(nf_want_fields(self->run, &fit->fits, NF_ESTIMATE, nf_surface_width(&fit->job),
                          self->targets->tree.n));
    return nf_surface_fit(self->run, &fit->job, self->targets, &fit->fits);
}

/* The spline is as rough at the tip of a peak as around it, and blunts it as the fit does. A band
 * has to hold there too, and a narrower window shows where. */
static void allow_for_peaks(const interval_job *self, int part, nf_error_law *law) {
    const double *narrow = self->narrower.fits.field[NF_ESTIMATE + part];
    const double *wide = self->automatic.fits.field[NF_ESTIMATE + part];
    for (size_t i = 0; i < law->count; i++)
        law->allowance[i] += isnan(narrow[i]) ? 0 : pow(narrow[i] - wide[i], 2);
}

static nf_code add_band(const interval_job *self, int part, nf_error_law *law,
                        const nf_fit_columns *columns) {
    const nf_surface_errors *errors = self->errors;
    const linear_fit *fit = errors->bias == NF_BIAS_CORRECTED ? &self->corrected : &self->own;
    double lengths[NF_AXES], of_auto[NF_AXES] = {0};
    NF_TRY(nf_tube_lengths(self->run, &fit->job, part, lengths));
    if (errors->bias == NF_BIAS_AUTO && !errors->is_automatic)
        NF_TRY(nf_tube_lengths(self->run, &self->automatic.job, part, of_auto));
    if (errors->bias == NF_BIAS_AUTO)
        allow_for_peaks(self, part, law);
    for (int axis = 0; axis < NF_AXES; axis++)
        lengths[axis] = fmax(lengths[axis], of_auto[axis]);
    return nf_set_band(self->run, law, nf_band_tail(lengths, self->targets->tree.axes, self->level),
                       columns);
}

static nf_code add_prediction(const interval_job *self, const nf_error_law *law,
                              const nf_fit_columns *columns) {
    const nf_surface_errors *errors = self->errors;
    double down = 0, up = 0, *noise;
    NF_TRY(nf_residual_quantiles(self->run, &errors->sample, errors->sample.rows.y, errors->spent,
                                 self->level, &down, &up));
    NF_TRY(at_targets(self, &errors->automatic.noise, &noise));
    for (size_t i = 0; i < law->count; i++)
        noise[i] *= errors->new_row;
    nf_set_prediction(law, (nf_new_rows){down, up, noise, self->model_df}, self->level, columns);
    return NF_OK;
}

static nf_code bound_component(const interval_job *self, int part, const nf_fit_columns *columns) {
    nf_bias bias = self->errors->bias;
    nf_error_law law, corrected;
    double *corrected_df = NULL;
    NF_TRY(plain_law(self, &self->own, part, columns->se, &law));
    if (columns->corrected || bias == NF_BIAS_CORRECTED)
        NF_TRY(corrected_law(self, part, columns, &corrected, &corrected_df));
    if (!columns->lower)
        return NF_OK;
    if (bias == NF_BIAS_AUTO)
        NF_TRY(allow_for_bias(self, part, &law));
    if (bias == NF_BIAS_CORRECTED)
        law = corrected;
    NF_TRY(nf_set_limits(self->run, &law, (1 - self->level) / 2, columns->lower, columns->upper));
    if (columns->pred_lower)
        NF_TRY(add_prediction(self, &law, columns));
    if (bias == NF_BIAS_CORRECTED)
        law.df = corrected_df;
    return columns->band_lower ? add_band(self, part, &law, columns) : NF_OK;
}

nf_code nf_surface_intervals(nf_run *run, const nf_surface_job *job,
                             const nf_surface_errors *errors, const nf_cloud_targets *targets,
                             const nf_surface_fits *fits, double level,
                             const nf_fit_columns *columns) {
    nf_block *mark = nf_mark(run);
    run->stage = "building intervals";
    interval_job self = {run,
                         errors,
                         &targets->complete,
                         fits,
                         .own = {nf_working_job(job, errors), *fits},
                         .level = level};
    if (!errors->is_linear)
        NF_TRY(fit_linearly(&self, &self.own));
    self.automatic = self.corrected = self.own;
    if (columns->lower && errors->bias == NF_BIAS_AUTO &&
        (!errors->is_automatic || errors->variance != errors->modelled)) {
        nf_surface_job *pilot = &self.automatic.job;
        pilot->window = errors->automatic.rule, pilot->degree = errors->automatic.degree;
        pilot->row_variance = errors->modelled;
        NF_TRY(fit_linearly(&self, &self.automatic));
    }
    if (columns->band_lower && errors->bias == NF_BIAS_AUTO)
        NF_TRY(fit_narrower(&self));
    if (columns->corrected || errors->bias == NF_BIAS_CORRECTED) {
        self.corrected.job.degree++, self.corrected.job.skips_terms = true;
        NF_TRY(fit_linearly(&self, &self.corrected));
    }
    NF_TRY(find_model_df(&self));
    for (int part = 0; part < nf_surface_width(job); part++) {
        nf_fit_columns own =
            nf_fit_columns_of(*columns, &(nf_targets){.listed = targets->listed}, (size_t)part);
        NF_TRY(bound_component(&self, part, &own));
    }
    nf_release(run, mark);
    return NF_OK;
}
