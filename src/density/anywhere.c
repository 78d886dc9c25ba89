/* Carries a density from the range of its local fits to any targets, and to very many. */
#include <math.h>

#include "base/lookup.h"
#include "base/parallel.h"
#include "density/evaluate.h"
#include "density/steps.h"

enum { MOST_FITTED = 4096, ROWS_PER_CHUNK = 1 << 14, BLOCK = 256, STENCIL = 4 };

/* A tail goes on as this power of the distance, which leaves next to no mass there. */
static const double FADE = 8;

static double within(const nf_density_study *study, double x) {
    return x > study->window.lower ? NF_MIN(x, study->window.upper) : study->window.lower;
}

typedef struct carrying {
    const nf_density_job *job;
    nf_list at;
    const nf_fit_columns *columns;
    /* If the targets are interpolated: */
    nf_lookup knots;
    nf_fit_columns fitted;
    double *cubics[NF_REAL_FIT_COLUMNS]; /* of each step, in the share of the way along it */
} carrying;

/* Through the four nearest knots, by divided differences. */
static void fit_cubic(const double *knots, const double *values, size_t count, size_t step,
                      double *cubic) {
    size_t first = NF_MIN(step - (step > 0), count - STENCIL);
    double place[STENCIL], difference[STENCIL];
    for (size_t k = 0; k < STENCIL; k++) {
        place[k] = (knots[first + k] - knots[step]) / (knots[step + 1] - knots[step]);
        difference[k] = values[first + k], cubic[k] = 0;
    }
    for (size_t order = 1; order < STENCIL; order++)
        for (size_t k = STENCIL - 1; k >= order; k--)
            difference[k] = (difference[k] - difference[k - 1]) / (place[k] - place[k - order]);
    for (size_t k = STENCIL; k-- > 0;) {
        for (size_t power = STENCIL - 1; power > 0; power--)
            cubic[power] = cubic[power - 1] - place[k] * cubic[power];
        cubic[0] = difference[k] - place[k] * cubic[0];
    }
}

/* A step that crosses a gap, or beside which the density vanishes, is no place for a cubic. */
static void fit_step(const double *knots, const double *values, size_t count, size_t step,
                     bool positive, double *cubic) {
    static const double STEEPEST = 2;
    double low = NF_MIN(values[step], values[step + 1]),
           high = NF_MAX(values[step], values[step + 1]);
    fit_cubic(knots, values, count, step, cubic);
    double bend = fabs(cubic[2]) + 2 * fabs(cubic[3]);
    if (!(bend <= (positive ? STEEPEST * low : fmax(high, -low))))
        cubic[0] = values[step], cubic[1] = values[step + 1] - values[step],
        cubic[2] = cubic[3] = 0;
}

static nf_code fit_knots(nf_run *run, carrying *self, double *knots, size_t count) {
    NF_TRY(nf_fit_columns_like(run, *self->columns, count, &self->fitted));
    NF_TRY(nf_evaluate_density(run, self->job, (nf_list){knots, count}, &self->fitted));
    for (size_t column = 0; column < NF_REAL_FIT_COLUMNS; column++) {
        const double *values = nf_real_fit_column(&self->fitted, column);
        if (values)
            NF_NEW(run, self->cubics[column], STENCIL * count);
        for (size_t step = 0; values && step + 1 < count; step++)
            fit_step(knots, values, count, step, !self->job->study->window.deriv,
                     self->cubics[column] + STENCIL * step);
    }
    return nf_lookup_prepare(run, knots, count, knots[0], knots[count - 1], &self->knots);
}

static void interpolate(const carrying *self, nf_range rows) {
    const nf_lookup knots = self->knots;
    size_t step[BLOCK], count = rows.end - rows.begin;
    double share[BLOCK];
    for (size_t i = 0; i < count; i++) {
        double x = within(self->job->study, self->at.values[rows.begin + i]);
        size_t found = nf_lookup_find(&knots, x);
        step[i] = found = NF_MIN(NF_MAX(found, 1), knots.count - 1) - 1;
        share[i] = (x - knots.cuts[found]) / (knots.cuts[found + 1] - knots.cuts[found]);
        self->columns->status[rows.begin + i] = self->fitted.status[found + (share[i] > 0.5)];
    }
    for (size_t column = 0; column < NF_REAL_FIT_COLUMNS; column++) {
        double *values = nf_real_fit_column(self->columns, column);
        for (size_t i = 0; values && i < count; i++) {
            const double *cubic = self->cubics[column] + STENCIL * step[i], s = share[i];
            values[rows.begin + i] = cubic[0] + s * (cubic[1] + s * (cubic[2] + s * cubic[3]));
        }
    }
}

/* The row has the values at the nearer end of the fits. They are 0 beyond a bound, and fade beyond
 * a tail. Only a bound that was known is sure enough for an upper limit of 0. */
static void go_beyond(const carrying *self, size_t row) {
    const nf_density_study *study = self->job->study;
    const nf_fit_columns *columns = self->columns;
    double x = self->at.values[row], distance = fabs(x - within(study, x));
    const nf_density_end *end = &study->ends[x > study->window.upper];
    bool outside = x < study->ends[0].bound || x > study->ends[1].bound;
    double bandwidth = columns->bandwidth[row], near = bandwidth / (bandwidth + distance);
    double fade = isnan(x) ? NAN : outside || study->given ? 0 : pow(near, FADE);
    double *upper[] = {columns->upper, columns->band_upper}, kept[NF_COUNT(upper)];
    for (size_t k = 0; k < NF_COUNT(upper); k++)
        kept[k] = upper[k] ? upper[k][row] : 0;
    for (size_t column = 0; column < NF_REAL_FIT_COLUMNS; column++)
        if (nf_real_fit_column(columns, column))
            nf_real_fit_column(columns, column)[row] *= fade;
    columns->bandwidth[row] = isnan(x) ? NAN : bandwidth;
    columns->status[row] = isnan(x) ? NF_EMPTY : fade > 0 ? NF_EXTRAPOLATED : 0;
    if (isnan(x) || study->window.deriv || !columns->upper || (outside && !end->found))
        return;
    double ceiling = nf_density_ceiling(study, x, (1 - self->job->level) / 2);
    for (size_t k = 0; k < NF_COUNT(upper); k++)
        if (upper[k])
            upper[k][row] = fmax(columns->estimate[row], fmin(kept[k], ceiling));
}

static nf_code carry_chunk(nf_run *worker, void *context, size_t chunk) {
    (void)worker;
    const carrying *self = context;
    const nf_density_window *window = &self->job->study->window;
    nf_range rows = nf_chunk(self->at.count, ROWS_PER_CHUNK, chunk);
    for (size_t row = rows.begin; self->knots.count && row < rows.end; row += BLOCK)
        interpolate(self, (nf_range){row, NF_MIN(row + BLOCK, rows.end)});
    for (size_t row = rows.begin; row < rows.end; row++)
        if (!(self->at.values[row] >= window->lower && self->at.values[row] <= window->upper))
            go_beyond(self, row);
    return NF_OK;
}

nf_code nf_density_anywhere(nf_run *run, const nf_density_job *job, nf_list at,
                            const nf_fit_columns *columns) {
    const nf_density_study *study = job->study;
    carrying self = {job, at, .columns = columns};
    double *places = NULL;
    size_t count = 0;
    nf_step_rule knots = {study->period ? 0 : study->window.lower,
                          study->period ? study->period : study->window.upper, .even = 1000,
                          .per_bandwidth = 32};
    if (at.count > MOST_FITTED)
        NF_TRY(nf_density_steps(run, study, knots, &places, &count));
    if (count >= STENCIL && count < at.count) {
        NF_TRY(fit_knots(run, &self, places, count));
    } else {
        NF_NEW(run, places, at.count);
        for (size_t i = 0; i < at.count; i++)
            places[i] = within(study, at.values[i]);
        NF_TRY(nf_evaluate_density(run, job, (nf_list){places, at.count}, columns));
    }
    return nf_parallel(run, nf_chunk_count(at.count, ROWS_PER_CHUNK), 10 * (double)at.count,
                       carry_chunk, &self);
}
