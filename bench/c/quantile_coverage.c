/* Simulated coverage of the 95% intervals of quantile curves, with every default.
 * Usage: bench_quantile_coverage [samples per curve] */
#include "../study/scenarios.h"
#include "base/distributions.h"

#include <stdio.h>
#include <stdlib.h>

enum { TARGETS = 41, MOST_ROWS = 5000, BANDWIDTH_GRID = 12 };

typedef enum noise { NORMAL, GROWING, SKEWED, CAUCHY, FAINT, CLUSTERED, NOISES } noise;
static const char *const NOISE_NAMES[] = {"normal", "growing", "skewed",
                                          "cauchy", "faint",   "clustered"};

static double noise_quantile(noise kind, double tau) {
    if (kind == FAINT)
        return nf_normal_quantile(tau) / 20;
    if (kind == CAUCHY)
        return tan(M_PI * (tau - 0.5));
    return kind == SKEWED ? -log1p(-tau) - 1 : nf_normal_quantile(tau);
}

typedef struct tally {
    double samples, covered, covered_at_ends, covered_by_band, worst_curve;
    double curves, log_error_ratio;
} tally;

static nf_result *fit(const nf_data *data, const nf_options *options) {
    nf_result *result;
    nf_error error;
    if (nf_fit(data, options, &result, &error) == NF_OK)
        return result;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* Absolute error, which has a mean under any noise. */
static double total_error(const nf_result *result, const double *truth) {
    double sum = 0;
    for (size_t i = 0; i < TARGETS; i++)
        sum += fabs(nf_reals(result, "estimate")[i] - truth[i]);
    return sum;
}

static void count_coverage(const nf_result *result, const double *truth, tally *sum) {
    const double *lower = nf_reals(result, "lower"), *upper = nf_reals(result, "upper");
    const double *low = nf_reals(result, "band_lower"), *high = nf_reals(result, "band_upper");
    bool whole = true;
    for (size_t i = 0; i < TARGETS; i++) {
        bool covered = lower[i] <= truth[i] && truth[i] <= upper[i];
        sum->covered += covered / (double)TARGETS;
        sum->covered_at_ends += (i == 0 || i == TARGETS - 1) * covered / 2.0;
        whole &= low[i] <= truth[i] && truth[i] <= high[i];
    }
    sum->covered_by_band += whole;
    sum->samples++;
}

static void study_curve(const scenario *s, noise kind, double tau, int samples, nf_random *random,
                        tally *sum) {
    static double x[MOST_ROWS], y[MOST_ROWS], cluster[MOST_ROWS];
    double at[TARGETS], truth[TARGETS], error = 0, fixed_error[BANDWIDTH_GRID] = {0},
                                        before = sum->covered;
    for (int sample = 0; sample < samples; sample++) {
        draw_sample(s, random, x, y, cluster);
        for (size_t i = 0; (kind == CAUCHY || kind == FAINT) && i < s->rows; i++)
            y[i] = s->curve->mean(x[i]) +
                   deviation(s, x[i]) * noise_quantile(kind, nf_random_uniform(random));
        for (size_t i = 0; i < TARGETS; i++) {
            at[i] = x[0] + (x[s->rows - 1] - x[0]) * (double)i / (TARGETS - 1);
            truth[i] = s->curve->mean(at[i]) + deviation(s, at[i]) * noise_quantile(kind, tau);
        }
        nf_data data = {
            .rows = s->rows, .x = x, .y = y, .cluster = kind == CLUSTERED ? cluster : NULL};
        nf_options options = nf_default_options();
        options.at = (nf_list){at, TARGETS};
        options.quantile = (nf_list){&tau, 1};
        options.intervals = NF_CONFIDENCE | NF_BAND;
        options.threads = 1;
        nf_result *result = fit(&data, &options);
        count_coverage(result, truth, sum);
        error += total_error(result, truth);
        nf_result_free(result);

        data.cluster = NULL;
        options.intervals = NF_NO_INTERVALS;
        for (int step = 0; step < BANDWIDTH_GRID; step++) {
            options.bandwidth = pow(1.6, -step);
            result = fit(&data, &options);
            fixed_error[step] += total_error(result, truth);
            nf_result_free(result);
        }
    }
    double best = INFINITY;
    for (int step = 0; step < BANDWIDTH_GRID; step++)
        best = fmin(best, fixed_error[step]);
    sum->log_error_ratio += log(error / best);
    sum->worst_curve = fmin(sum->worst_curve, (sum->covered - before) / samples);
    sum->curves++;
}

static void print_row(const char *rows, const char *tau, const char *kind, const tally *sum) {
    printf("%5s %5s %-10s %8.1f %8.1f %8.1f %8.1f %8.2f\n", rows, tau, kind,
           100 * sum->covered / sum->samples, 100 * sum->worst_curve,
           100 * sum->covered_at_ends / sum->samples, 100 * sum->covered_by_band / sum->samples,
           exp(sum->log_error_ratio / sum->curves));
}

static void add_tally(tally *total, const tally *part) {
    total->samples += part->samples;
    total->covered += part->covered;
    total->covered_at_ends += part->covered_at_ends;
    total->covered_by_band += part->covered_by_band;
    total->worst_curve = fmin(total->worst_curve, part->worst_curve);
    total->curves += part->curves;
    total->log_error_ratio += part->log_error_ratio;
}

int main(int argc, char **argv) {
    static const char *const ROWS[] = {"200", "1000", "5000"}, *const TAUS[] = {"0.1", "0.5",
                                                                                "0.9"};
    int samples = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 20;
    nf_random random = {1};
    tally total = {.worst_curve = 1};
    puts(" rows   tau noise      coverage    worst     ends     band  error/best fixed");
    for (size_t size = 0; size < NF_COUNT(ROWS); size++)
        for (size_t tau = 0; tau < NF_COUNT(TAUS); tau++)
            for (noise kind = NORMAL; kind < NOISES; kind++) {
                tally sum = {.worst_curve = 1};
                for (const curve *shape = CURVES; shape < CURVES + NF_COUNT(CURVES); shape++) {
                    scenario s = {.curve = shape,
                                  .rows = strtoul(ROWS[size], NULL, 10),
                                  .skewed_x = kind == GROWING,
                                  .growing_noise = kind == GROWING,
                                  .skewed_noise = kind == SKEWED,
                                  .relation = kind == CLUSTERED ? CLUSTERS_IN_RUNS : INDEPENDENT};
                    if (is_resolved(&s))
                        study_curve(&s, kind, strtod(TAUS[tau], NULL), samples, &random, &sum);
                }
                print_row(ROWS[size], TAUS[tau], NOISE_NAMES[kind], &sum);
                add_tally(&total, &sum);
            }
    print_row("all", "all", "all", &total);
    return 0;
}
