#include "density/evaluate.h"

#include <math.h>

#include "base/parallel.h"
#include "infer/band.h"
#include "infer/limits.h"

enum { TARGETS_PER_CHUNK = 32 };

/* A density's error is taken on the scale of its logarithm, and a derivative's on its own. */
typedef struct evaluation {
    const nf_density_job *job;
    nf_list at;
    const nf_fit_columns *columns;
    nf_error_law law;
    double *level; /* that the limits are around */
} evaluation;

/* Of the estimate over the density. Dividing by the total takes out what the number of rows would
 * add, if that were left to chance as it is within a window. */
static double relative_variance(const nf_density_study *study, double x,
                                const nf_local_density *fit) {
    double turns = study->period ? 2 : 1, ratio = fit->estimate / fit->level;
    double inflation = nf_density_profile_at(study, &study->inflation, x);
    double of_total = ratio * ratio * turns / study->clumps.weight;
    return inflation * fmax(fit->variance - of_total, 0) +
           fmax(study->mean_inflation - inflation, 0) * of_total;
}

static void describe_error(const nf_run *run, const evaluation *self, size_t target,
                           nf_density_window window, nf_local_density fit) {
    const nf_density_study *study = self->job->study;
    const nf_error_law *law = &self->law;
    double variance = fit.level > 0 ? relative_variance(study, window.at, &fit) : 0, allowance = 0;
    self->columns->se[target] = fit.level / self->job->total * sqrt(variance);
    law->shift[target] = 0;
    if (self->job->bias == NF_BIAS_CORRECTED) {
        window.degree++;
        fit = nf_local_density_of_points(run, &window, &study->points);
        variance = fit.level > 0 ? relative_variance(study, window.at, &fit) : 0;
    } else if (self->job->bias == NF_BIAS_AUTO) {
        allowance = nf_density_profile_at(study, &study->allowance, window.at) * variance;
        if (study->given)
            law->shift[target] = nf_density_profile_at(study, &study->shift, window.at);
    }
    self->level[target] = fit.level / self->job->total;
    law->center[target] = window.deriv && fit.level > 0 ? fit.estimate / fit.level : 0;
    law->spread[target] = sqrt(variance + allowance), law->allowance[target] = allowance;
    law->df[target] = INFINITY;
}

static nf_code evaluate_chunk(nf_run *worker, void *context, size_t chunk) {
    const evaluation *self = context;
    const nf_density_study *study = self->job->study;
    const nf_fit_columns *columns = self->columns;
    nf_range range = nf_chunk(self->at.count, TARGETS_PER_CHUNK, chunk);
    for (size_t i = range.begin; i < range.end; i++) {
        nf_density_window window = nf_density_window_at(study, self->at.values[i]);
        nf_local_density fit = nf_local_density_of_points(worker, &window, &study->points);
        columns->estimate[i] = fit.estimate / self->job->total;
        columns->bandwidth[i] = window.bandwidth;
        /* An automatic window is reduced only in gaps, where the estimate is next to 0. */
        columns->status[i] = study->given ? fit.status & NF_REDUCED : 0;
        if (columns->se)
            describe_error(worker, self, i, window, fit);
    }
    return NF_OK;
}

double nf_density_ceiling(const nf_density_study *study, double x, double tail) {
    double distance = nf_distance_to_rows(&study->clumps, x, 2), turns = study->period ? 2 : 1;
    return (2 - log(tail)) * turns * nf_density_profile_at(study, &study->inflation, x) /
           (study->clumps.weight * distance);
}

/* The factor that a change of the logarithm stands for on the scale where a count is nearly normal
 * (Wilson and Hilferty 1931). */
static double by_cube_root(double change) {
    double root = fmax(0, 1 + change / 3);
    return root * root * root;
}

/* From limits relative to the density. Its lower one is 0 beyond the outermost row of a tail. Where
 * the logarithm is all but unknown, the distance to the nearest rows holds its upper one down. */
static void scale_limits(const evaluation *self, double tail, double *lower, double *upper) {
    const nf_density_study *study = self->job->study;
    const nf_density_end *end = study->ends;
    for (size_t i = 0; i < self->at.count; i++) {
        double level = self->level[i], x = self->at.values[i];
        if (study->window.deriv) {
            lower[i] *= level, upper[i] *= level;
            continue;
        }
        double ceiling = nf_density_ceiling(study, x, tail);
        bool unseen =
            (x < end[0].outermost && !end[0].sharp) || (x > end[1].outermost && !end[1].sharp);
        lower[i] = unseen ? 0 : level * by_cube_root(lower[i]);
        upper[i] = level > 0
                       ? fmin(level * exp(upper[i]), fmax(level * by_cube_root(upper[i]), ceiling))
                       : ceiling;
    }
}

static nf_code band_tail(nf_run *run, const nf_density_job *job, double *tail) {
    const nf_density_study *study = job->study;
    nf_smoother smoother = {study->window.kernel,
                            study->window.degree + (job->bias == NF_BIAS_CORRECTED),
                            .bandwidth = study->bandwidth, .widen = true};
    double length;
    NF_TRY(nf_tube_length_on_mesh(run, &study->model, &smoother, study->window.deriv, &length));
    *tail = nf_band_tail(&(double){study->period ? length / 2 : length}, 1, job->level);
    return NF_OK;
}

nf_code nf_evaluate_density(nf_run *run, const nf_density_job *job, nf_list at,
                            const nf_fit_columns *columns) {
    nf_block *mark = nf_mark(run);
    evaluation self = {job, at, columns, .law.count = at.count};
    nf_error_law *law = &self.law;
    double **arrays[] = {&law->center,    &law->spread, &law->df,
                         &law->allowance, &law->shift,  &self.level};
    for (size_t k = 0; columns->se && k < NF_COUNT(arrays); k++)
        NF_NEW(run, *arrays[k], at.count);
    NF_TRY(nf_parallel(run, nf_chunk_count(at.count, TARGETS_PER_CHUNK),
                       nf_density_cost(job->study) * (double)at.count, evaluate_chunk, &self));
    double tail = (1 - job->level) / 2;
    if (columns->lower) {
        NF_TRY(nf_set_limits(run, law, tail, columns->lower, columns->upper));
        scale_limits(&self, tail, columns->lower, columns->upper);
    }
    if (columns->band_lower) {
        NF_TRY(band_tail(run, job, &tail));
        NF_TRY(nf_set_band(run, law, tail, columns));
        scale_limits(&self, tail, columns->band_lower, columns->band_upper);
    }
    nf_release(run, mark);
    return NF_OK;
}
