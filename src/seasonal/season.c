#include "seasonal/season.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/sort.h"

enum {
    MOST_BLOCKS = 2048,
    LEAST_ROWS_PER_BLOCK = 4,
    MOST_HARMONICS = 1024,
    /* The search goes this far past twice the last harmonic that was plain. */
    FURTHER_HARMONICS = 12,
    POOLED_HARMONICS = 4, /* that a guess of the noise rests on, in effect */
    MOST_PHASES = 24
};

/* Of evidence, which noise reaches once in 3,000 harmonics. */
static const double PLAIN = 10;

nf_code nf_close_step(nf_run *run, const nf_rows *rows, double *step) {
    nf_block *mark = nf_mark(run);
    double *steps;
    NF_NEW(run, steps, rows->n);
    size_t count = 0;
    for (size_t i = 1; i < rows->n; i++)
        if (rows->x[i] > rows->x[i - 1])
            steps[count++] = rows->x[i] - rows->x[i - 1];
    *step = count ? nf_select(steps, count, count / 10) : 0;
    nf_release(run, mark);
    return NF_OK;
}

/* From 0 to 1, and 0 at the first row. */
static double phase_of(const nf_season *season, double x) {
    double turns = (x - season->origin) / season->period;
    return turns - floor(turns);
}

static double place_of(const nf_season *season, double x) {
    return (x - season->origin + season->step / 2) / season->block_length;
}

static nf_code set_clock(nf_run *run, const nf_season *season, const double *x, size_t n,
                         nf_clock *clock) {
    const double *centre = season->centre;
    clock->n = n;
    NF_NEW(run, clock->cos, n);
    NF_NEW(run, clock->sin, n);
    NF_NEW(run, clock->block, n);
    NF_NEW(run, clock->share, n);
    double first = centre[0] - 0.5, last = centre[season->blocks - 1] + 0.5;
    for (size_t i = 0; i < n; i++) {
        double angle = 2 * M_PI * phase_of(season, x[i]);
        clock->cos[i] = cos(angle), clock->sin[i] = sin(angle);
        /* Beyond the rows, the amplitudes stay as they were last. */
        double place = fmin(fmax(place_of(season, x[i]), first), last);
        size_t block = nf_count_below(centre + 1, season->blocks - 2, place);
        clock->block[i] = (uint32_t)block;
        clock->share[i] = (place - centre[block]) / (centre[block + 1] - centre[block]);
    }
    return NF_OK;
}

static nf_code cut_blocks(nf_run *run, const nf_rows *rows, nf_season *season) {
    double length = rows->x[rows->n - 1] - rows->x[0] + season->step;
    double most = fmin(MOST_BLOCKS, floor((double)rows->n / LEAST_ROWS_PER_BLOCK));
    double blocks = fmax(2, fmin(most, round(length / season->period)));
    season->origin = rows->x[0], season->block_length = length / blocks, season->blocks = 0;
    NF_NEW(run, season->centre, (size_t)blocks);
    NF_NEW(run, season->first_row, (size_t)blocks + 1);
    for (size_t i = 0; i < rows->n; i++) {
        double centre = fmin(floor(place_of(season, rows->x[i])), blocks - 1) + 0.5;
        if (i == 0 || centre > season->centre[season->blocks - 1])
            season->first_row[season->blocks] = i, season->centre[season->blocks++] = centre;
    }
    season->first_row[season->blocks] = rows->n;
    return NF_OK;
}

nf_code nf_season_begin(nf_run *run, const nf_rows *rows, nf_season *season) {
    NF_TRY(cut_blocks(run, rows, season));
    /* Rows a step apart cannot tell a higher harmonic from a lower. */
    season->count = (size_t)fmin(MOST_HARMONICS, round(season->period / season->step) / 2);
    NF_NEW(run, season->harmonics, season->count);
    double *amplitudes;
    NF_NEW(run, amplitudes, 2 * season->blocks * season->count);
    memset(amplitudes, 0, 2 * season->blocks * season->count * sizeof *amplitudes);
    for (size_t k = 0; k < season->count; k++)
        season->harmonics[k] = (nf_harmonic){.amplitude = amplitudes + 2 * season->blocks * k};
    return set_clock(run, season, rows->x, rows->n, &season->clock);
}

void nf_season_yield(nf_season *season, const nf_season *shorter) {
    double length = season->block_length * (season->centre[season->blocks - 1] + 0.5);
    for (size_t k = 1; k <= shorter->count; k++) {
        double number = (double)k * season->period / shorter->period, nearest = round(number);
        double turns_apart = fabs(number - nearest) * length / season->period;
        if (turns_apart < 0.5 && nearest <= (double)season->count)
            season->harmonics[(size_t)nearest - 1].taken = true;
    }
}

/* The cosine and sine of one harmonic after another, at each row. */
typedef struct wave {
    const nf_clock *clock;
    double *cos, *sin;
} wave;

static nf_code begin_wave(nf_run *run, const nf_clock *clock, wave *made) {
    made->clock = clock;
    NF_NEW(run, made->cos, clock->n);
    NF_NEW(run, made->sin, clock->n);
    for (size_t i = 0; i < clock->n; i++)
        made->cos[i] = 1, made->sin[i] = 0;
    return NF_OK;
}

static void next_harmonic(wave now) {
    const nf_clock *clock = now.clock;
    for (size_t i = 0; i < clock->n; i++) {
        double c = now.cos[i], s = now.sin[i];
        now.cos[i] = c * clock->cos[i] - s * clock->sin[i];
        now.sin[i] = s * clock->cos[i] + c * clock->sin[i];
    }
}

static void add_harmonic(wave now, const double *amplitude, double *values) {
    const nf_clock *clock = now.clock;
    for (size_t i = 0; i < clock->n; i++) {
        const double *a = amplitude + 2 * (size_t)clock->block[i];
        double share = clock->share[i];
        values[i] += (a[0] + share * (a[2] - a[0])) * now.cos[i] +
                     (a[1] + share * (a[3] - a[1])) * now.sin[i];
    }
}

/* Weighted sums of the products of a cosine, a sine and the residuals. */
typedef struct products {
    double cc, cs, ss, cr, sr, rr;
} products;

static products sum_products(wave now, const double *w, const double *residuals, size_t begin,
                             size_t end) {
    products sums = {0};
    for (size_t i = begin; i < end; i++) {
        double weight = w ? w[i] : 1, c = now.cos[i], s = now.sin[i], r = residuals[i];
        double wc = weight * c, ws = weight * s;
        sums.cc += wc * c, sums.cs += wc * s, sums.ss += ws * s;
        sums.cr += wc * r, sums.sr += ws * r, sums.rr += weight * r * r;
    }
    return sums;
}

typedef struct workspace {
    wave now;
    products *sums;
    nf_amplitudes observed;
    double *fitted; /* as a harmonic's amplitudes */
    double noise;   /* that the last few harmonics showed; NaN at first */
} workspace;

/* Sets work->fitted. The wave is shifted so that its two parts are orthogonal over the rows, which
 * lets each be fitted by itself. Where they still overlap in a block, both take shorter steps. */
static nf_code refit_harmonic(nf_run *run, const nf_harmonic *harmonic, double bandwidth,
                              workspace *work, nf_amplitude_fit *fit) {
    nf_amplitudes *observed = &work->observed;
    double across = 0, along = 0, squares = 0;
    for (const products *sums = work->sums; sums < work->sums + observed->blocks; sums++)
        across += 2 * sums->cs, along += sums->cc - sums->ss, squares += sums->rr;
    observed->noise = fmin(work->noise, squares / (double)work->now.clock->n);
    double shift = atan2(across, along) / 2;
    const double axes[2][2] = {{cos(shift), sin(shift)}, {-sin(shift), cos(shift)}};
    for (size_t block = 0; block < observed->blocks; block++) {
        const double *old = harmonic->amplitude + 2 * block;
        products sums = work->sums[block];
        for (size_t part = 0; part < 2; part++) {
            double c = axes[part][0], s = axes[part][1];
            double overlap = (c * c - s * s) * sums.cs + c * s * (sums.ss - sums.cc);
            double weight = c * c * sums.cc + 2 * c * s * sums.cs + s * s * sums.ss + fabs(overlap);
            bool seen = weight > FLT_EPSILON * (sums.cc + sums.ss);
            observed->weight[part][block] = weight;
            observed->value[part][block] =
                c * old[0] + s * old[1] + (seen ? (c * sums.cr + s * sums.sr) / weight : 0);
        }
    }
    NF_TRY(nf_fit_amplitudes(run, observed, bandwidth, fit));
    work->noise = observed->noise + (fit->noise - observed->noise) / POOLED_HARMONICS;
    for (size_t block = 0; block < observed->blocks; block++)
        for (size_t part = 0; part < 2; part++)
            work->fitted[2 * block + part] = axes[0][part] * observed->value[0][block] +
                                             axes[1][part] * observed->value[1][block];
    return NF_OK;
}

static nf_code begin_work(nf_run *run, const nf_season *season, workspace *work) {
    size_t blocks = season->blocks;
    work->noise = NAN;
    work->observed = (nf_amplitudes){.blocks = blocks, .centre = season->centre};
    for (size_t part = 0; part < 2; part++) {
        NF_NEW(run, work->observed.value[part], blocks);
        NF_NEW(run, work->observed.weight[part], blocks);
    }
    NF_NEW(run, work->sums, blocks);
    NF_NEW(run, work->fitted, 2 * blocks);
    return begin_wave(run, &season->clock, &work->now);
}

static size_t last_harmonic(const nf_season *season) {
    size_t count = season->count;
    while (count && season->harmonics[count - 1].bandwidth == 0)
        count--;
    return count;
}

nf_code nf_season_update(nf_run *run, nf_season *season, const double *w, bool may_drift,
                         double *residuals) {
    nf_block *mark = nf_mark(run);
    workspace work;
    NF_TRY(begin_work(run, season, &work));
    double bandwidth = may_drift ? season->bandwidth / season->block_length : INFINITY;
    size_t reach = NF_MAX(FURTHER_HARMONICS, last_harmonic(season));
    for (size_t k = 1; k <= NF_MIN(reach, season->count); k++) {
        nf_harmonic *harmonic = &season->harmonics[k - 1];
        next_harmonic(work.now);
        if (harmonic->taken)
            continue;
        for (size_t block = 0; block < season->blocks; block++)
            work.sums[block] = sum_products(work.now, w, residuals, season->first_row[block],
                                            season->first_row[block + 1]);
        nf_amplitude_fit fit;
        NF_TRY(refit_harmonic(run, harmonic, bandwidth, &work, &fit));
        if (fit.evidence > PLAIN)
            reach = NF_MAX(reach, 2 * k + FURTHER_HARMONICS);
        if (fit.bandwidth == 0 && harmonic->bandwidth == 0)
            continue;
        harmonic->bandwidth = fit.bandwidth;
        for (size_t i = 0; i < 2 * season->blocks; i++) {
            double fall = harmonic->amplitude[i] - work.fitted[i];
            harmonic->amplitude[i] = work.fitted[i], work.fitted[i] = fall;
        }
        add_harmonic(work.now, work.fitted, residuals);
    }
    nf_release(run, mark);
    return NF_OK;
}

static nf_code evaluate(nf_run *run, const nf_season *season, const nf_clock *clock,
                        double *values) {
    wave now;
    NF_TRY(begin_wave(run, clock, &now));
    for (size_t i = 0; i < clock->n; i++)
        values[i] = isnan(clock->cos[i]) ? NAN : 0;
    for (size_t k = 0, count = last_harmonic(season); k < count; k++) {
        next_harmonic(now);
        if (season->harmonics[k].bandwidth > 0)
            add_harmonic(now, season->harmonics[k].amplitude, values);
    }
    return NF_OK;
}

nf_code nf_season_at(nf_run *run, const nf_season *season, const double *x, size_t count,
                     double *values) {
    nf_block *mark = nf_mark(run);
    nf_clock clock;
    NF_TRY(set_clock(run, season, x, count, &clock));
    NF_TRY(evaluate(run, season, &clock, values));
    nf_release(run, mark);
    return NF_OK;
}

static bool sees_whole_cycle(const nf_season *season, const nf_rows *rows) {
    double phases = fmin(MOST_PHASES, round(season->period / season->step));
    uint32_t seen = 0;
    for (size_t i = 0; i < rows->n; i++)
        seen |= 1U << (size_t)round(phase_of(season, rows->x[i]) * phases) % (size_t)phases;
    return seen == (1U << (size_t)phases) - 1;
}

nf_code nf_season_level(nf_run *run, const nf_season *season, const nf_rows *rows, double *level) {
    *level = 0;
    if (sees_whole_cycle(season, rows))
        return NF_OK;
    nf_block *mark = nf_mark(run);
    double *values;
    NF_NEW(run, values, rows->n);
    NF_TRY(evaluate(run, season, &season->clock, values));
    for (size_t i = 0; i < rows->n; i++)
        *level += values[i] / (double)rows->n;
    nf_release(run, mark);
    return NF_OK;
}
