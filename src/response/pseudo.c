#include "response/pseudo.h"

#include "smooth/robust.h"

#include <math.h>

enum { PASSES = 3, LEAST_NEIGHBORS = 18, SCALE_ROWS = 48 };

/* Mean ψ′ is 0.83 for normal errors, and at least about this when half the rows are outliers. */
static const double LEAST_SLOPE = 0.3;

/* At least SCALE_ROWS on, where x changes. */
static size_t stretch_end(const nf_rows *rows, size_t begin) {
    size_t end = begin + SCALE_ROWS;
    while (end < rows->n && rows->x[end] == rows->x[end - 1])
        end++;
    return end + SCALE_ROWS / 2 > rows->n ? rows->n : end;
}

nf_code nf_pseudo_values(nf_run *run, const nf_rows *rows, double *values) {
    nf_block *mark = nf_mark(run);
    size_t n = rows->n, neighbors = LEAST_NEIGHBORS + (size_t)(1.5 * cbrt((double)n));
    nf_local_job job = {.rows = *rows,
                        .window = {.kernel = NF_TRICUBE, .neighbors = NF_MIN(n, neighbors)},
                        .degree = 1,
                        .at = rows->x,
                        .targets = n};
    nf_robustness robustness;
    NF_TRY(nf_robust_passes(run, &job, PASSES, &robustness));
    NF_TRY(nf_robust_fit(run, &job, &robustness, &(nf_local_fits){.estimate = values}));
    double *psi = robustness.residuals;
    for (size_t i = 0; i < n; i++)
        psi[i] = rows->y[i] - values[i];

    /* A noisy stretch takes its own scale, or its ordinary rows would count as outliers. */
    for (size_t begin = 0, end; begin < n; begin = end) {
        end = stretch_end(rows, begin);
        double scale, slope = 0;
        NF_TRY(nf_robust_scale(run, psi + begin, rows->y + begin, end - begin, &scale));
        scale = fmax(scale, robustness.scale);
        for (size_t i = begin; i < end; i++) {
            double weight = nf_bisquare(psi[i], scale);
            slope += 5 * weight - 4 * sqrt(weight);
            psi[i] *= weight;
        }
        /* So narrow a fit draws each residual in by its leverage, about 1.7 / neighbors. */
        slope = fmax(LEAST_SLOPE, slope / (double)(end - begin)) * (1 - 1.7 / (double)neighbors);
        for (size_t i = begin; i < end; i++)
            values[i] += psi[i] / slope;
    }
    nf_release(run, mark);
    return NF_OK;
}
