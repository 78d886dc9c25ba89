#include "seasonal/stl.h"

#include <math.h>
#include <string.h>

#include "smooth/bisquare.h"

/* Robust weights are exactly 1 up to this share of the scale, and 0 within it of the scale. */
static const double CUTOFF = 0.001;

typedef struct workspace {
    size_t n;
    double *input;  /* of the next smoother */
    double *cycles; /* the smoothed subseries, with a period more on either side */
} workspace;

static void subtract(const double *from, const double *values, size_t n, double *difference) {
    for (size_t i = 0; i < n; i++)
        difference[i] = from[i] - values[i];
}

/* Moving averages of a period, a period and 3 take n + 2 periods of values to n. The first two are
 * one triangle, whose second differences have three terms. */
static void average_cycles(const double *cycles, size_t n, size_t period, double *averages) {
    double older = 0, newer = 0, triangle = 0, scale = 1 / (3 * (double)period * (double)period);
    for (size_t i = 0; i < period; i++)
        older += cycles[i];
    newer = older;
    for (size_t i = 0; i < period; i++)
        triangle += newer, newer += cycles[i + period] - cycles[i];
    for (size_t i = 0; i < n; i++) {
        double next = triangle + (newer - older);
        older += cycles[i + period] - cycles[i];
        newer += cycles[i + 2 * period] - cycles[i + period];
        averages[i] = scale * (triangle + 2 * next + (newer - older));
        triangle = next;
    }
}

/* Updates the season and then the trend. */
static nf_code inner_pass(nf_run *run, const nf_stl_season *season, const double *y,
                          const double *w, workspace work, nf_stl_parts parts) {
    size_t n = work.n, period = season->period;
    subtract(y, parts.trend, n, work.input);
    NF_TRY(nf_smooth_even(run, season->seasonal, (nf_even_series){n, period, work.input, w, true},
                          work.cycles + period));
    average_cycles(work.cycles, n, period, work.input);
    NF_TRY(nf_smooth_even(run, season->low_pass, (nf_even_series){n, 1, .y = work.input},
                          parts.seasonal));
    for (size_t i = 0; i < n; i++) {
        parts.seasonal[i] = work.cycles[period + i] - parts.seasonal[i];
        work.input[i] = y[i] - parts.seasonal[i];
    }
    return nf_smooth_even(run, season->trend, (nf_even_series){n, 1, work.input, .w = w},
                          parts.trend);
}

static nf_code reweigh(nf_run *run, const double *y, workspace work, nf_stl_parts parts) {
    double scale = 0, *residuals = work.input;
    subtract(work.input, parts.trend, work.n, residuals);
    NF_TRY(nf_robust_scale(run, residuals, y, work.n, &scale));
    for (size_t i = 0; i < work.n; i++) {
        double size = fabs(residuals[i]), kept = size <= (1 - CUTOFF) * scale;
        parts.weight[i] =
            size <= CUTOFF * scale || scale == 0 ? 1 : kept * nf_bisquare(size, scale);
    }
    return NF_OK;
}

static nf_code fit_season(nf_run *run, const nf_stl_job *job, const nf_stl_season *season,
                          const double *y, workspace work, nf_stl_parts parts) {
    memset(parts.trend, 0, job->n * sizeof *parts.trend);
    for (int outer = 0; outer <= job->robust; outer++) {
        if (outer)
            NF_TRY(reweigh(run, y, work, parts));
        for (int inner = 0; inner < job->inner; inner++)
            NF_TRY(inner_pass(run, season, y, outer ? parts.weight : NULL, work, parts));
        NF_TRY(nf_report(run, (outer + 1.0) / (job->robust + 1)));
    }
    return NF_OK;
}

nf_code nf_stl_decompose(nf_run *run, const nf_stl_job *job, nf_stl_parts parts) {
    size_t n = job->n, longest = 0;
    for (size_t k = 0; k < job->count; k++)
        longest = NF_MAX(longest, job->seasons[k].period);
    workspace work = {.n = n};
    NF_NEW(run, work.input, n);
    NF_NEW(run, work.cycles, n + 2 * longest);
    run->stage = "decomposing";
    const double *adjusted = job->y; /* less the seasons so far */
    for (int round = 0; round < job->rounds; round++) {
        for (size_t k = 0; k < job->count; k++) {
            nf_stl_parts own = parts;
            own.seasonal += k * n;
            for (size_t i = 0; round && i < n; i++)
                parts.remainder[i] += own.seasonal[i];
            NF_TRY(fit_season(run, job, &job->seasons[k], adjusted, work, own));
            subtract(adjusted, own.seasonal, n, parts.remainder);
            adjusted = parts.remainder;
        }
    }
    subtract(adjusted, parts.trend, n, parts.remainder);
    for (size_t i = 0; !job->robust && i < n; i++)
        parts.weight[i] = 1;
    return NF_OK;
}
