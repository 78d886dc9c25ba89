#include "seasonal/amplitude.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The criterion is AICc with this cost for a degree of freedom, which lets in one harmonic of noise
 * in twenty. The first guess of the noise counts as so many values, for series of few cycles. */
static const double COST_OF_DF = 3, GUESS_DF = 8;

/* The bandwidths, in blocks, rise from the least by this factor. */
static const double LEAST_BANDWIDTH = 2.5, GROWTH = 1.6;

/* Of the mean weight: below it, the rows lie on the wave's zeros. */
static const double UNSEEN = 1e-4;

/* One amplitude, with its weights scaled for the engine. */
typedef struct series {
    nf_rows rows;
    double unit; /* of the weights */
    double *fit, *leverage;
} series;

typedef struct score {
    double squares, df;
} score;

static void fit_constant(const series *one, score *total) {
    double weight = 0, sum = 0;
    for (size_t i = 0; i < one->rows.n; i++)
        weight += one->rows.w[i], sum += one->rows.w[i] * one->rows.y[i];
    for (size_t i = 0; i < one->rows.n; i++)
        one->fit[i] = sum / weight;
    total->df += 1;
}

static nf_code fit_lines(nf_run *run, const series *one, double bandwidth, score *total) {
    nf_local_job job = {.rows = one->rows,
                        .window = {NF_TRICUBE, .bandwidth = bandwidth},
                        .degree = 1,
                        .at = one->rows.x,
                        .targets = one->rows.n};
    NF_TRY(
        nf_local_fit(run, &job, &(nf_local_fits){.estimate = one->fit, .leverage = one->leverage}));
    for (size_t i = 0; i < one->rows.n; i++)
        total->df += one->rows.w[i] * one->leverage[i];
    return NF_OK;
}

static nf_code fit_both(nf_run *run, const series both[2], double bandwidth, score *total) {
    *total = (score){0};
    for (const series *one = both; one < both + 2; one++) {
        if (bandwidth == 0 || one->unit == 0)
            memset(one->fit, 0, one->rows.n * sizeof *one->fit);
        else if (isinf(bandwidth))
            fit_constant(one, total);
        else
            NF_TRY(fit_lines(run, one, bandwidth, total));
        for (size_t i = 0; one->unit > 0 && i < one->rows.n; i++) {
            double residual = one->rows.y[i] - one->fit[i];
            total->squares += one->unit * one->rows.w[i] * residual * residual;
        }
    }
    return NF_OK;
}

static nf_code judge(nf_run *run, const series both[2], double bandwidth, score guess,
                     double *criterion) {
    score found;
    NF_TRY(fit_both(run, both, bandwidth, &found));
    *criterion = guess.df * (log(found.squares + guess.squares + DBL_MIN) +
                             COST_OF_DF * found.df / (guess.df - found.df - 1));
    return NF_OK;
}

/* Counts the values that the rows show into `seen`. */
static nf_code prepare(nf_run *run, const nf_amplitudes *observed, series both[2], double *seen) {
    size_t n = observed->blocks;
    double least = 0;
    for (size_t i = 0; i < n; i++)
        least += UNSEEN * (observed->weight[0][i] + observed->weight[1][i]) / (double)n;
    for (size_t part = 0; part < 2; part++) {
        const double *weight = observed->weight[part];
        double *w, unit = 0;
        NF_NEW(run, w, 3 * n);
        for (size_t i = 0; i < n; i++)
            if (weight[i] > least)
                unit = fmax(unit, weight[i]), ++*seen;
        for (size_t i = 0; i < n; i++)
            w[i] = weight[i] > least ? weight[i] / unit : DBL_EPSILON;
        both[part] = (series){{n, observed->centre, w, observed->value[part], .responses = 1},
                              unit,
                              w + n,
                              w + 2 * n};
    }
    return NF_OK;
}

nf_code nf_fit_amplitudes(nf_run *run, const nf_amplitudes *observed, double bandwidth,
                          nf_amplitude_fit *fit) {
    nf_block *mark = nf_mark(run);
    series both[2];
    score guess = {GUESS_DF * observed->noise, GUESS_DF};
    NF_TRY(prepare(run, observed, both, &guess.df));
    double without = 0, best = 0, criterion = 0;
    NF_TRY(judge(run, both, 0, guess, &without));
    fit->bandwidth = isnan(bandwidth) ? INFINITY : bandwidth;
    NF_TRY(judge(run, both, fit->bandwidth, guess, &best));
    double range = observed->centre[observed->blocks - 1] - observed->centre[0];
    for (double tried = LEAST_BANDWIDTH; isnan(bandwidth) && tried < 2 * GROWTH * range;) {
        NF_TRY(judge(run, both, tried, guess, &criterion));
        if (criterion < best)
            best = criterion, fit->bandwidth = tried;
        tried *= GROWTH;
    }
    fit->evidence = without - best;
    score left;
    NF_TRY(fit_both(run, both, fit->bandwidth, &left));
    double spare = guess.df - GUESS_DF - left.df;
    fit->noise = spare >= 1 ? left.squares / spare : NAN;
    if (fit->evidence <= 0) {
        fit->bandwidth = 0;
        NF_TRY(fit_both(run, both, 0, &left));
    }
    for (size_t part = 0; part < 2; part++)
        memcpy(observed->value[part], both[part].fit, observed->blocks * sizeof(double));
    nf_release(run, mark);
    return NF_OK;
}
