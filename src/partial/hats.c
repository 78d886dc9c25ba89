#include "partial/hats.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "errors/distinct.h"
#include "smoother/widen.h"

enum { CELLS_PER_PIECE = 6 };

static size_t place_knots(const nf_rows *rows, size_t wanted, double *knot) {
    const double *x = rows->x;
    size_t n = rows->n, count = 0, distinct = 1;
    for (size_t i = 1; i < n && distinct <= wanted; i++)
        distinct += x[i] != x[i - 1];
    double range = x[n - 1] - x[0], step = 2 / (double)(wanted - 1);
    knot[count++] = x[0];
    for (size_t i = 1, passed = 0; x[i] < x[n - 1]; i++) {
        double along = ((x[i] - x[0]) / range + (double)i / (double)(n - 1)) / step;
        bool due = along >= (double)passed + 1 && count + 1 < wanted;
        if (x[i] > knot[count - 1] && (due || distinct <= wanted))
            knot[count++] = x[i], passed = (size_t)along;
    }
    knot[count++] = x[n - 1];
    return count;
}

nf_code nf_lay_hats(nf_run *run, const nf_rows *rows, const uint32_t *curve, size_t curves,
                    size_t wanted, nf_hats *hats) {
    double *knot, *share;
    uint32_t *left;
    NF_NEW(run, knot, wanted);
    NF_NEW(run, share, rows->n);
    NF_NEW(run, left, rows->n);
    size_t knots = place_knots(rows, wanted, knot);
    for (size_t i = 0, piece = 0; i < rows->n; i++) {
        while (piece + 2 < knots && rows->x[i] >= knot[piece + 1])
            piece++;
        share[i] = (rows->x[i] - knot[piece]) / (knot[piece + 1] - knot[piece]);
        left[i] = (uint32_t)((curve ? curve[i] * knots : 0) + piece);
    }
    *hats = (nf_hats){knots, curves, knot, left, share};
    return NF_OK;
}

nf_code nf_pool_hats(nf_run *run, const nf_hats *hats, const nf_rows *rows, size_t curve,
                     nf_rows *cells) {
    size_t knots = hats->knots, most = (knots - 1) * (CELLS_PER_PIECE + 1), count = 0;
    double *w, *x, *heights, heaviest = 0;
    NF_NEW(run, w, 2 * most);
    memset(w, 0, 2 * most * sizeof *w);
    double *share = w + most;
    for (size_t i = 0; i < rows->n; i++) {
        size_t piece = hats->left[i] - curve * knots; /* wraps round for an earlier curve */
        if (piece >= knots)
            continue;
        size_t cell = piece * (CELLS_PER_PIECE + 1) + (size_t)(hats->share[i] * CELLS_PER_PIECE);
        w[cell] += nf_weight_of(rows, i), share[cell] += nf_weight_of(rows, i) * hats->share[i];
    }
    for (size_t cell = 0; cell < most; cell++)
        count += w[cell] > 0, heaviest = fmax(heaviest, w[cell]);
    NF_NEW(run, x, count);
    NF_NEW(run, heights, count * knots);
    memset(heights, 0, count * knots * sizeof *heights);
    for (size_t cell = 0, i = 0; cell < most; cell++) {
        if (!(w[cell] > 0))
            continue;
        size_t piece = cell / (CELLS_PER_PIECE + 1);
        double mean = share[cell] / w[cell];
        x[i] = hats->knot[piece] + mean * (hats->knot[piece + 1] - hats->knot[piece]);
        x[i] = i ? fmax(x[i], x[i - 1]) : x[i]; /* against rounding */
        heights[piece * count + i] = 1 - mean, heights[(piece + 1) * count + i] = mean;
        w[i++] = w[cell] / heaviest;
    }
    *cells = (nf_rows){.n = count, .x = x, .w = w, .y = heights, .responses = knots};
    return NF_OK;
}

nf_code nf_smooth_hats(nf_run *run, nf_local_job job, double **smoothed) {
    size_t targets = job.targets, knots = job.rows.responses;
    NF_NEW(run, *smoothed, targets * knots);
    nf_block *mark = nf_mark(run);
    double *bandwidths, *by_hat;
    NF_NEW(run, bandwidths, targets);
    NF_NEW(run, by_hat, targets * knots);
    for (size_t i = 0; i < targets; i++)
        bandwidths[i] = fmax(job.window.bandwidths[i], DBL_MIN);
    job.degree = NF_MAX(job.deriv, NF_MIN(job.degree, (int)job.rows.n - 1));
    nf_widen(&job.rows, (nf_support){job.window.kernel, job.degree, 0}, job.at, targets, bandwidths,
             NULL);
    job.window.bandwidths = bandwidths;
    NF_TRY(nf_local_fit(run, &job, &(nf_local_fits){.stride = targets, .estimate = by_hat}));
    for (size_t i = 0; i < targets * knots; i++) {
        double value = by_hat[i % knots * targets + i / knots];
        (*smoothed)[i] = isnan(value) ? 0 : value;
    }
    nf_release(run, mark);
    return NF_OK;
}
