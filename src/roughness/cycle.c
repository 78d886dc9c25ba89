#include "roughness/cycle.h"

#include <math.h>

enum {
    MOST_POINTS = 512,
    TIERS_APART = 3,
    LOBE = 2,        /* the taper spreads a line over this many frequencies on each side */
    NEIGHBORS = 8,   /* the frequencies beyond those that it is compared with */
    FEWEST_TURNS = 6 /* a slower cycle is a curve like any other */
};

/* Noise alone shows a line in about this share of samples. The greater of the two means beside a
 * frequency is about as sure as the mean of this many independent ones. */
static const double FALSE_ALARMS = 0.005, NEIGHBOR_DF = 6;

/* A mesh takes so many steps for each period that the fit still follows, and at most so many for
 * each turn of the cycle. */
static const double STEPS_PER_CUTOFF = 2 * M_PI, MOST_STEPS = 15 * M_PI;

/* In place, for a power of two (Cooley and Tukey 1965). */
static void fourier_transform(double *real, double *imaginary, size_t count) {
    for (size_t half = count / 2; half > 0; half /= 2) {
        double turn_real = cos(M_PI / (double)half), turn_imaginary = -sin(M_PI / (double)half);
        double c = 1, s = 0;
        for (size_t k = 0; k < half; k++) {
            for (size_t a = k, b = k + half; a < count; a += 2 * half, b += 2 * half) {
                double re = real[a] - real[b], im = imaginary[a] - imaginary[b];
                real[a] += real[b], imaginary[a] += imaginary[b];
                real[b] = re * c - im * s, imaginary[b] = re * s + im * c;
            }
            double next = c * turn_real - s * turn_imaginary;
            s = c * turn_imaginary + s * turn_real, c = next;
        }
    }
}

/* The points joined by lines and read at even steps, less their chord, under Hann's taper. */
static void resample(const nf_rows *points, size_t count, double *even) {
    const double *x = points->x, *y = points->y;
    size_t last = points->n - 1, before = 0;
    double turn = cos(2 * M_PI / (double)count), wave = 1, previous = turn;
    for (size_t i = 0; i < count; i++) {
        double share = (double)i / (double)count, at = share * (x[last] - x[0]);
        while (before + 1 < last && x[before + 1] - x[0] <= at)
            before++;
        double on = (at - (x[before] - x[0])) / (x[before + 1] - x[before]);
        double value = y[before] - y[0] + on * (y[before + 1] - y[before]);
        even[i] = (value - share * (y[last] - y[0])) * (1 - wave) / 2;
        double next = 2 * turn * wave - previous;
        previous = wave, wave = next;
    }
}

/* Leaves the spectral density per unit of length in `power`. */
static void periodogram(const nf_rows *points, size_t count, double *power, double *scratch) {
    static const double TAPER_POWER = 0.375;
    double *real = scratch, *imaginary = scratch + count;
    resample(points, count, real);
    for (size_t i = 0; i < count; i++)
        imaginary[i] = 0;
    fourier_transform(real, imaginary, count);
    for (size_t k = 0, reversed = 0; k < count; k++) {
        power[k] = (real[reversed] * real[reversed] + imaginary[reversed] * imaginary[reversed]) /
                   (TAPER_POWER * (double)count * (double)count);
        size_t bit = count / 2;
        for (; reversed & bit; bit /= 2)
            reversed ^= bit;
        reversed |= bit;
    }
}

static double mean_of(const double *values, size_t begin, size_t end) {
    double sum = 0;
    for (size_t i = begin; i < end; i++)
        sum += values[i];
    return sum / (double)(end - begin);
}

/* Where the points' middle stretch starts, or that of a much denser one: a gap would hide a cycle.
 */
static size_t choose_stretch(const nf_rows *points) {
    enum { STRIDE = MOST_POINTS / 4 };
    size_t chosen = (points->n - NF_MIN(points->n, MOST_POINTS)) / 2;
    for (size_t first = 0; first + MOST_POINTS <= points->n; first += STRIDE)
        if (M_E * (points->x[first + MOST_POINTS - 1] - points->x[first]) <
            points->x[chosen + MOST_POINTS - 1] - points->x[chosen])
            chosen = first;
    return chosen;
}

/* The strongest line in one stretch of the points. */
static nf_cycle strongest_line(nf_rows points, double *scratch) {
    size_t skipped = choose_stretch(&points), count = 1;
    points.x += skipped, points.y += skipped, points.n = NF_MIN(points.n, MOST_POINTS);
    while (count < points.n)
        count *= 2;
    double *power = scratch, length = points.x[points.n - 1] - points.x[0], strongest = 0;
    periodogram(&points, count, power, scratch + count);
    nf_cycle found = {0};
    double prominence =
        NEIGHBOR_DF * (pow((double)points.n / 6 / FALSE_ALARMS, 1 / NEIGHBOR_DF) - 1);
    /* No window follows a cycle of under three points. */
    for (size_t k = FEWEST_TURNS; 3 * k <= points.n; k++) {
        if (power[k] <= strongest || power[k] <= prominence / NEIGHBORS * power[k + LOBE + 1])
            continue;
        size_t lowest = k > LOBE + NEIGHBORS + LOBE ? k - LOBE - NEIGHBORS : LOBE;
        double noise = fmax(mean_of(power, lowest, k - LOBE),
                            mean_of(power, k + LOBE + 1, k + LOBE + 1 + NEIGHBORS));
        /* The cycle's variance, over the variance that a fit incurs by following it. */
        double gain = 1.8 * power[k] / noise / (double)k;
        if (power[k] > prominence * noise && gain > 1 && noise > 0) {
            strongest = power[k];
            double period = length / (double)k, excess = fmax(4 * sqrt(gain), gain / 2);
            double steps = fmin(MOST_STEPS, STEPS_PER_CUTOFF * sqrt(sqrt(excess)));
            found = (nf_cycle){period, excess * noise * length, period / steps};
        }
    }
    return found;
}

nf_code nf_find_cycle(nf_run *run, const nf_rows *distinct, const nf_pyramid *pyramid,
                      nf_cycle *cycle) {
    *cycle = (nf_cycle){0};
    if (distinct->n < (size_t)3 * FEWEST_TURNS)
        return NF_OK;
    nf_block *mark = nf_mark(run);
    double *scratch;
    NF_NEW(run, scratch, (size_t)3 * MOST_POINTS);
    *cycle = strongest_line(*distinct, scratch);
    size_t seen = distinct->n;
    for (size_t k = 0; k < pyramid->count && seen > MOST_POINTS && cycle->period == 0; k++) {
        const nf_rows *blocks = &pyramid->tiers[k].blocks.points;
        if (k % TIERS_APART == 0 || blocks->n <= MOST_POINTS) {
            *cycle = strongest_line(*blocks, scratch);
            seen = blocks->n;
        }
    }
    nf_release(run, mark);
    return NF_OK;
}
