/* The curves, designs and noises of the coverage and error study, on 0 ≤ x ≤ 1. */
#ifndef BENCH_STUDY_SCENARIOS_H
#define BENCH_STUDY_SCENARIOS_H

#include "base/random.h"
#include "base/run.h"

static double bump(double x, double middle, double deviation) {
    return exp(-0.5 * pow((x - middle) / deviation, 2));
}

static double line(double x) {
    return 1 + 2 * x;
}
static double sine(double x) {
    return sin(2 * M_PI * x);
}
static double waves(double x) {
    return 0.7 * sin(8 * M_PI * x);
}
static double gentle(double x) {
    return 0.3 * cos(3 * M_PI * x) + x;
}
static double peak(double x) {
    return sin(8 * x - 4) + 2 * bump(x, 0.5, 0.044);
}
static double narrow_bump(double x) {
    return x + 1.5 * bump(x, 0.3, 0.015);
}
static double faint_bump(double x) {
    return x + 0.7 * bump(x, 0.4, 0.016);
}
static double spike(double x) {
    return sin(3 * x) + bump(x, 0.35, 0.004);
}
static double kink(double x) {
    return 3 * fabs(x - 0.5);
}
static double faint_waves(double x) {
    return 0.12 * sin(10 * M_PI * x);
}
static double steep_boundary(double x) {
    return 3 * exp(-15 * x);
}
static double chirp(double x) {
    return sin(2.1 * M_PI / (x + 0.25));
}
static double logistic(double x) {
    return 2 / (1 + exp(-30 * (x - 0.6)));
}

static double parabola(double x) {
    return 4 * (x - 0.4) * (x - 0.4);
}
static double two_bumps(double x) {
    return bump(x, 0.2, 0.025) + 1.5 * bump(x, 0.65, 0.1);
}
static double damped(double x) {
    return 2 * exp(-3 * x) * cos(5 * M_PI * x);
}
static double logarithm(double x) {
    return log(x + 0.03);
}
static double rising_chirp(double x) {
    return sin(6 * M_PI * x * x);
}
static double steep_right(double x) {
    return 2 * pow(x, 8);
}
static double runge(double x) {
    return 2 / (1 + 400 * (x - 0.45) * (x - 0.45));
}
static double low_bump(double x) {
    return 0.7 * bump(x, 0.55, 0.03);
}
static double falling_line(double x) {
    return 0.5 - 0.8 * x;
}
static double tall_bump(double x) {
    return 0.5 * sin(2 * x) + 2 * bump(x, 0.5, 0.02);
}
static double notch(double x) {
    return x * x - bump(x, 0.15, 0.012);
}
static double reciprocal(double x) {
    return 0.2 / (x + 0.05);
}
static double steep_end(double x) {
    return 2.5 * exp(20 * (x - 1));
}
static double doppler(double x) {
    return 2 * sqrt(x + 0.05) * sin(2.4 * M_PI / (x + 0.3));
}
static double ripples(double x) {
    return x + 0.25 * sin(14 * x + 1);
}
static double hinge(double x) {
    return 4 * fmax(0, x - 0.7);
}

static double level(double x) {
    return 2 + 0 * x;
}
static double cubic(double x) {
    return 12 * (x - 0.15) * (x - 0.55) * (x - 0.9);
}
static double gompertz(double x) {
    return 2.5 * exp(-6 * exp(-7 * x));
}
static double absorption(double x) {
    return 3 * (exp(-3 * x) - exp(-25 * x));
}
static double sinc(double x) {
    return x == 0.625 ? 1.5 : 1.5 * sin(22 * (x - 0.625)) / (22 * (x - 0.625));
}
static double three_peaks(double x) {
    return 1.2 * bump(x, 0.25, 0.05) + 0.8 * bump(x, 0.45, 0.03) + 1.6 * bump(x, 0.8, 0.07);
}
static double dip(double x) {
    return sqrt(x + 0.1) - 1.3 * bump(x, 0.62, 0.018);
}
static double harmonics(double x) {
    return 0.6 * cos(4 * M_PI * x) + 0.3 * sin(9 * M_PI * x);
}
static double plateau(double x) {
    return 0.7 * (tanh(25 * (x - 0.3)) - tanh(12 * (x - 0.75)));
}
static double broken_stick(double x) {
    return 2.5 * fmin(x, 0.35) - fmax(0, x - 0.35);
}
static double slight_arch(double x) {
    return x + 0.15 * sin(M_PI * x);
}
static double growing_wave(double x) {
    return 1.5 * x * sin(13 * x);
}
static double lorentz(double x) {
    return 1.8 / (1 + pow((x - 0.18) / 0.025, 2)) - x;
}
static double root(double x) {
    return 2 * sqrt(1.01 - x);
}

typedef struct curve {
    const char *name;
    double (*mean)(double);
    double feature_at, feature_width; /* of its narrowest feature */
    bool held_out;                    /* had no part in the choice of any constant */
} curve;

static const curve CURVES[] = {
    {"line", line, 0.5, 1, false},
    {"sine", sine, 0.75, 0.5, false},
    {"waves", waves, 0.9, 0.125, false},
    {"gentle", gentle, 0.7, 0.33, false},
    {"peak", peak, 0.5, 0.18, false},
    {"narrow_bump", narrow_bump, 0.3, 0.06, false},
    {"faint_bump", faint_bump, 0.4, 0.064, false},
    {"spike", spike, 0.35, 0.016, false},
    {"kink", kink, 0.5, 0.5, false},
    {"faint_waves", faint_waves, 0.5, 0.1, false},
    {"steep_boundary", steep_boundary, 0, 0.15, false},
    {"chirp", chirp, 0, 0.03, false},
    {"logistic", logistic, 0.6, 0.15, false},
    {"parabola", parabola, 0.5, 1, false},
    {"two_bumps", two_bumps, 0.2, 0.1, false},
    {"damped", damped, 0.6, 0.2, false},
    {"logarithm", logarithm, 0, 0.06, false},
    {"rising_chirp", rising_chirp, 0.95, 0.09, false},
    {"steep_right", steep_right, 0.95, 0.2, false},
    {"runge", runge, 0.45, 0.1, false},
    {"low_bump", low_bump, 0.55, 0.12, false},
    {"falling_line", falling_line, 0.5, 1, false},
    {"tall_bump", tall_bump, 0.5, 0.08, false},
    {"notch", notch, 0.15, 0.048, false},
    {"reciprocal", reciprocal, 0, 0.05, false},
    {"steep_end", steep_end, 0.97, 0.1, false},
    {"doppler", doppler, 0, 0.04, false},
    {"ripples", ripples, 0.8, 0.22, false},
    {"hinge", hinge, 0.7, 0.3, false},
    {"level", level, 0.5, 1, true},
    {"cubic", cubic, 0.75, 0.5, true},
    {"gompertz", gompertz, 0.25, 0.3, true},
    {"absorption", absorption, 0.05, 0.1, true},
    {"sinc", sinc, 0.625, 0.28, true},
    {"three_peaks", three_peaks, 0.45, 0.12, true},
    {"dip", dip, 0.62, 0.072, true},
    {"harmonics", harmonics, 0.8, 0.11, true},
    {"plateau", plateau, 0.3, 0.16, true},
    {"broken_stick", broken_stick, 0.35, 0.5, true},
    {"slight_arch", slight_arch, 0.5, 1, true},
    {"growing_wave", growing_wave, 0.85, 0.24, true},
    {"lorentz", lorentz, 0.18, 0.07, true},
    {"root", root, 0.98, 0.1, true},
};

typedef enum relation {
    INDEPENDENT,
    AUTOREGRESSIVE,
    CLUSTERS_IN_RUNS,
    CLUSTERS_SPREAD,
    CONTAMINATED,
    DRIFTING
} relation;

typedef struct scenario {
    const curve *curve;
    size_t rows;
    bool skewed_x, growing_noise, skewed_noise;
    relation relation;
} scenario;

enum { CLUSTER_ROWS = 10 };
static const double SKEW_RATE = 3, AUTOCORRELATION = 0.6, OUTLIER_SHARE = 0.05, OUTLIER_SIZE = 30;
/* A drift is an AR(1) series that makes up this share of the variance. */
static const double DRIFT_CORRELATION = 0.9, DRIFT_SHARE = 0.3;

/* Skewed x is exponential, cut at 1: twenty times as dense at one end as at the other. */
static double density(const scenario *s, double x) {
    return s->skewed_x ? SKEW_RATE * exp(-SKEW_RATE * x) / -expm1(-SKEW_RATE) : 1;
}

static double deviation(const scenario *s, double x) {
    return s->growing_noise ? 0.1 + 0.4 * x : 0.3;
}

/* Skewed noise is a centred exponential. */
static double draw_noise(const scenario *s, nf_random *random) {
    return s->skewed_noise ? -log(nf_random_uniform(random)) - 1 : nf_random_normal(random);
}

static bool is_resolved(const scenario *s) {
    return (double)s->rows * density(s, s->curve->feature_at) * s->curve->feature_width >= 30;
}

/* Draws x in ascending order, from exponential gaps. Half the variance of a cluster's rows is
 * shared. */
static void draw_sample(const scenario *s, nf_random *random, double *x, double *y,
                        double *cluster) {
    double total = 0, carried = draw_noise(s, random);
    for (size_t i = 0; i < s->rows; i++)
        x[i] = total -= log(nf_random_uniform(random));
    total -= log(nf_random_uniform(random));
    size_t clusters = s->rows / CLUSTER_ROWS;
    bool clustered = s->relation == CLUSTERS_IN_RUNS || s->relation == CLUSTERS_SPREAD;
    uint64_t effects = nf_random_bits(random);
    for (size_t i = 0; i < s->rows; i++) {
        x[i] /= total;
        if (s->skewed_x)
            x[i] = -log1p(x[i] * expm1(-SKEW_RATE)) / SKEW_RATE;
        double noise = draw_noise(s, random);
        if (s->relation == AUTOREGRESSIVE)
            noise = carried = AUTOCORRELATION * carried + sqrt(1 - pow(AUTOCORRELATION, 2)) * noise;
        if (s->relation == DRIFTING) {
            carried = DRIFT_CORRELATION * carried + sqrt(1 - pow(DRIFT_CORRELATION, 2)) * noise;
            noise = sqrt(DRIFT_SHARE) * carried + sqrt(1 - DRIFT_SHARE) * draw_noise(s, random);
        }
        if (s->relation == CONTAMINATED && nf_random_uniform(random) < OUTLIER_SHARE)
            noise += OUTLIER_SIZE;
        if (clustered) {
            size_t label = s->relation == CLUSTERS_IN_RUNS ? i / CLUSTER_ROWS
                                                           : nf_random_bits(random) % clusters;
            cluster[i] = (double)label;
            noise = M_SQRT1_2 * (noise + draw_noise(s, &(nf_random){effects + label}));
        }
        y[i] = s->curve->mean(x[i]) + deviation(s, x[i]) * noise;
    }
}

#endif
