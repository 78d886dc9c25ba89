#include "seasonal/even.h"

#include <math.h>

#include "local/local.h"
#include "seasonal/sweep.h"

/* Wider windows are quicker by ways whose cost does not depend on them. */
enum { MOST_TO_SWEEP = 128, MOST_TO_FILTER = 256 };

/* A window has no slope if its weight is bunched within this share of the series. On a long series
 * the original's rule takes the slope from every window, so it is capped at a share of the window.
 */
static const double BUNCHED_IN_SERIES = 0.001, BUNCHED_IN_WINDOW = 0.05;

static nf_code fit_by_engine(nf_run *run, const nf_stretch *stretch, int degree) {
    nf_block *mark = nf_mark(run);
    size_t rows = stretch->rows, targets = (size_t)(stretch->end - stretch->first);
    double *at, *x, *y, *w, *fit, *radii;
    NF_NEW(run, at, targets);
    NF_NEW(run, radii, targets);
    NF_NEW(run, fit, targets);
    NF_NEW(run, x, rows);
    NF_NEW(run, y, rows);
    NF_NEW(run, w, stretch->w ? rows : 0);
    double last = (double)(rows - 1);
    for (size_t i = 0; i < targets; i++) {
        at[i] = (double)(stretch->first + (ptrdiff_t)i);
        /* A negative excess is a window that slides, and is pushed inward at the ends. */
        double near = NF_MIN(at[i], last - at[i]), far = last - near + stretch->excess;
        radii[i] = NF_MAX(far, (far + near) / 2);
    }
    nf_local_job job = {.rows = {.x = x, .y = y, .w = stretch->w ? w : NULL, .responses = 1},
                        .window = {NF_TRICUBE, .bandwidths = radii},
                        .degree = degree,
                        .at = at,
                        .targets = targets};
    for (size_t series = 0; series < stretch->series; series++) {
        size_t kept = 0;
        for (size_t row = 0, i = series; row < rows; row++, i += stretch->stride) {
            x[kept] = (double)(ptrdiff_t)row, y[kept] = stretch->y[i];
            kept += !stretch->w || (w[kept] = stretch->w[i]) > 0;
        }
        job.rows.n = kept;
        if (kept)
            NF_TRY(nf_local_fit(run, &job, &(nf_local_fits){.estimate = fit}));
        double *to = stretch->fit + stretch->first * (ptrdiff_t)stretch->stride + series;
        for (size_t i = 0; i < targets; i++)
            to[i * stretch->stride] = kept ? fit[i] : NAN;
    }
    nf_release(run, mark);
    return NF_OK;
}

static nf_code fit_end(nf_run *run, nf_stretch stretch, int degree) {
    if (stretch.rows > MOST_TO_SWEEP)
        return fit_by_engine(run, &stretch, degree);
    NF_CHOOSE(run, &nf_sweeps)->fit_end(&stretch);
    return NF_OK;
}

static nf_stretch moved_by(nf_stretch stretch, size_t values) {
    stretch.y += values, stretch.fit += values;
    if (stretch.w)
        stretch.w += values;
    return stretch;
}

static double least_spread(nf_even_smoother smoother, size_t rows) {
    if (smoother.degree == 0)
        return INFINITY;
    return fmin(BUNCHED_IN_SERIES * (double)(rows - 1),
                BUNCHED_IN_WINDOW * (double)smoother.window);
}

static bool sweeps_middle(nf_even_smoother smoother, const nf_stretch *rows) {
    return rows->w ? smoother.window <= MOST_TO_SWEEP
                   : smoother.window <= MOST_TO_FILTER || rows->stride == 1;
}

/* For whole series of one length. */
static nf_code fit_all_but_middle(nf_run *run, nf_even_smoother smoother, nf_stretch whole) {
    size_t rows = whole.rows, half = smoother.window / 2;
    whole.least_spread = least_spread(smoother, rows);
    if (rows < smoother.window) {
        whole.excess = floor((double)(smoother.window - rows) / 2);
        return fit_end(run, whole, smoother.degree);
    }
    if (!sweeps_middle(smoother, &whole)) {
        whole.excess = (double)smoother.window - (double)rows;
        return fit_by_engine(run, &whole, smoother.degree);
    }
    size_t skipped = rows - smoother.window;
    nf_stretch head = whole, tail = moved_by(whole, skipped * whole.stride);
    head.rows = tail.rows = smoother.window;
    head.end = (ptrdiff_t)half;
    tail.first = (ptrdiff_t)half + 1, tail.end -= (ptrdiff_t)skipped;
    NF_TRY(fit_end(run, head, smoother.degree));
    return fit_end(run, tail, smoother.degree);
}

static double tricube(size_t distance, size_t radius) {
    double u = (double)distance / (double)radius, rest = 1 - u * u * u;
    return rest * rest * rest;
}

static void fit_middle(const nf_run *run, nf_even_smoother smoother, nf_stretch self, size_t n) {
    size_t half = smoother.window / 2, margin = half * self.stride;
    self.least_spread = least_spread(smoother, (n + self.stride - 1) / self.stride);
    self.rows = smoother.window, self.first = (ptrdiff_t)margin, self.end = (ptrdiff_t)(n - margin);
    double kernel[MOST_TO_FILTER], total = 1;
    for (size_t d = 1; d < half; d++)
        total += 2 * tricube(d, half);
    if (smoother.window > MOST_TO_FILTER) {
        NF_CHOOSE(run, &nf_sweeps)->slide(&self, total);
        return;
    }
    for (size_t d = 0; d <= half; d++)
        kernel[half - d] = kernel[half + d] = tricube(d, half) / total;
    NF_CHOOSE(run, &nf_sweeps)->fit_middle(&self, kernel);
}

static void fill_empty_windows(nf_even_series series, double *fit) {
    for (size_t i = 0; i < series.n; i++)
        fit[i] = isnan(fit[i]) ? series.y[i] : fit[i];
    for (size_t i = 0; series.extended && i < series.stride; i++) {
        double *before = fit - series.stride + i, *after = fit + series.n + i;
        *before = isnan(*before) ? fit[i] : *before;
        *after = isnan(*after) ? *(after - series.stride) : *after;
    }
}

static void join_jumps(size_t rows, size_t stride, size_t jump, double *fit) {
    for (size_t from = 0; from + 1 < rows; from += jump) {
        size_t to = NF_MIN(from + jump, rows - 1);
        double step = (fit[to * stride] - fit[from * stride]) / (double)(to - from);
        for (size_t i = from + 1; i < to; i++)
            fit[i * stride] = fit[from * stride] + step * (double)(i - from);
    }
}

nf_code nf_smooth_even(nf_run *run, nf_even_smoother smoother, nf_even_series series, double *fit) {
    size_t stride = series.stride, rows = series.n / stride, longer = series.n % stride;
    nf_stretch self = {series.y, series.w, fit, .stride = stride, .first = -series.extended};
    for (size_t extra = 0; extra <= (longer > 0); extra++) {
        nf_stretch whole = moved_by(self, extra ? 0 : longer);
        whole.series = extra ? longer : stride - longer;
        whole.rows = rows + extra, whole.end = (ptrdiff_t)whole.rows + series.extended;
        NF_TRY(fit_all_but_middle(run, smoother, whole));
    }
    if (sweeps_middle(smoother, &self) && series.n > (smoother.window - 1) * stride)
        fit_middle(run, smoother, self, series.n);
    if (series.w)
        fill_empty_windows(series, fit);
    for (size_t i = 0; smoother.jump > 1 && i < stride; i++)
        join_jumps(rows + (i < longer), stride, smoother.jump, fit + i);
    return NF_OK;
}
