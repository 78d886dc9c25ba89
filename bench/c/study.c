/* The seeded study of coverage and error.
 *
 *     bench_study SAMPLES ROWS[,ROWS...] [WORD | OPTION=VALUE]...
 *
 * The words: `tuned` or `held-out` keeps those curves alone; `ar`, `drift`, `runs` or `spread`
 * relates the errors, and `outliers` spoils some; `each` prints every scenario; `dump` writes the
 * samples, with their errors, to standard output for bench/study/peers.R. Options go to nf_fit.
 * Coverage leaves out scenarios whose narrowest feature spans under 30 rows. */
#include "../study/scenarios.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"

enum {
    POINTS = 21,
    STRIDE = 10,
    TARGETS = (POINTS - 1) * STRIDE + 1,
    NEW_ROWS = 8,
    MOST_ROWS = 100000
};

typedef struct study {
    int samples;
    nf_options options;
    relation relation;
    bool tuned, held_out, each, dump;
} study;

/* Shares of the samples of one scenario, and means over them. */
typedef struct tally {
    double covered[POINTS], predicted[POINTS], banded, error, log_width, serial;
} tally;

typedef struct summary {
    double scenarios, resolved, log_error, log_width, serial;
    double covered, least_mean, greatest_mean, least_point, short_points;
    double banded, least_banded, predicted[2], least_predicted, greatest_predicted;
} summary;

static double truth_at(const scenario *s, int deriv, double x) {
    const double step = 1e-5;
    double (*mean)(double) = s->curve->mean;
    return deriv == 1 ? (mean(x + step) - mean(x - step)) / (2 * step) : mean(x);
}

static nf_result *fit_or_exit(const nf_data *data, const nf_options *options) {
    nf_result *result;
    nf_error error;
    if (nf_fit(data, options, &result, &error) != NF_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    return result;
}

static double squared_error(const nf_result *result, const double *truth) {
    const double *estimate = nf_reals(result, "estimate");
    double sum = 0;
    for (size_t i = 0; i < TARGETS; i++)
        sum += pow(estimate[i] - truth[i], 2) / TARGETS;
    return sum;
}

static void count_sample(const scenario *s, const nf_result *result, const double *truth,
                         nf_random *random, double share, tally *t) {
    const double *x = nf_reals(result, "x");
    const double *lower = nf_reals(result, "lower"), *upper = nf_reals(result, "upper");
    const double *low = nf_reals(result, "pred_lower"), *high = nf_reals(result, "pred_upper");
    for (size_t point = 0, i = 0; point < POINTS; point++, i += STRIDE) {
        if (lower) {
            t->covered[point] += share * (lower[i] <= truth[i] && truth[i] <= upper[i]);
            t->log_width += share * log(upper[i] - lower[i]) / POINTS;
        }
        for (int row = 0; low && row < NEW_ROWS; row++) {
            double y = truth[i] + deviation(s, x[i]) * draw_noise(s, random);
            t->predicted[point] += share * (low[i] <= y && y <= high[i]) / NEW_ROWS;
        }
    }
    lower = nf_reals(result, "band_lower"), upper = nf_reals(result, "band_upper");
    bool inside = lower != NULL;
    for (size_t i = 0; inside && i < TARGETS; i++)
        inside = lower[i] <= truth[i] && truth[i] <= upper[i];
    t->banded += share * inside;
    t->error += share * squared_error(result, truth);
    t->serial += share * !isnan(nf_number(result, "serial_correlation"));
}

/* One record: the curve's number, the rows, the setting, the error, the median width, the truth, x
 * and y. */
static void dump_sample(const scenario *s, const nf_data *data, const nf_result *result,
                        const double *truth) {
    double setting = 4 * s->skewed_x + 2 * s->growing_noise + s->skewed_noise, width[TARGETS];
    for (size_t i = 0; i < TARGETS; i++)
        width[i] = nf_reals(result, "upper")[i] - nf_reals(result, "lower")[i];
    double head[] = {(double)(s->curve - CURVES), (double)s->rows, setting,
                     squared_error(result, truth), nf_median(width, TARGETS)};
    (void)fwrite(head, sizeof *head, NF_COUNT(head), stdout);
    (void)fwrite(truth, sizeof *truth, TARGETS, stdout);
    (void)fwrite(data->x, sizeof *data->x, s->rows, stdout);
    (void)fwrite(data->y, sizeof *data->y, s->rows, stdout);
}

static tally run_scenario(const study *all, const scenario *s, uint64_t seed) {
    static double x[MOST_ROWS], y[MOST_ROWS], cluster[MOST_ROWS];
    double at[TARGETS], truth[TARGETS];
    for (size_t i = 0; i < TARGETS; i++) {
        at[i] = (double)i / (TARGETS - 1);
        truth[i] = truth_at(s, all->options.deriv, at[i]);
    }
    nf_data data = {.rows = s->rows, .x = x, .y = y};
    data.cluster =
        s->relation == CLUSTERS_IN_RUNS || s->relation == CLUSTERS_SPREAD ? cluster : NULL;
    nf_options options = all->options;
    options.at = (nf_list){at, TARGETS};
    tally t = {0};
    nf_random seeds = {seed};
    for (int sample = 0; sample < all->samples; sample++) {
        nf_random random = {nf_random_bits(&seeds)};
        draw_sample(s, &random, x, y, cluster);
        nf_result *result = fit_or_exit(&data, &options);
        if (all->dump)
            dump_sample(s, &data, result, truth);
        count_sample(s, result, truth, &random, 1.0 / all->samples, &t);
        nf_result_free(result);
    }
    return t;
}

static void record(const study *all, const scenario *s, const tally *t, summary *sum) {
    static const double SHORT = 0.85 - 1e-9;
    double mean = 0, short_points = 0;
    size_t worst = 0;
    for (size_t point = 0; point < POINTS; point++) {
        mean += t->covered[point] / POINTS;
        short_points += t->covered[point] < SHORT;
        worst = t->covered[point] < t->covered[worst] ? point : worst;
    }
    double quiet = t->predicted[1], noisy = t->predicted[POINTS - 2];
    if (all->each)
        printf("%-15s x:%-7s sd:%-7s e:%-6s %s error %.2e width %.3f mean %.1f worst %.1f at %.2f "
               "band %.1f new %.1f %.1f %.1f %.1f %.1f\n",
               s->curve->name, s->skewed_x ? "skewed" : "uniform",
               s->growing_noise ? "growing" : "level", s->skewed_noise ? "skewed" : "normal",
               is_resolved(s) ? "   " : "<30", t->error, exp(t->log_width), 100 * mean,
               100 * t->covered[worst], (double)worst / (POINTS - 1), 100 * t->banded,
               100 * t->predicted[0], 100 * quiet, 100 * t->predicted[POINTS / 2], 100 * noisy,
               100 * t->predicted[POINTS - 1]);
    sum->scenarios++;
    sum->log_error += log(t->error);
    sum->log_width += t->log_width;
    sum->serial += t->serial;
    if (!is_resolved(s))
        return;
    sum->resolved++;
    sum->covered += mean;
    sum->least_mean = fmin(sum->least_mean, mean);
    sum->greatest_mean = fmax(sum->greatest_mean, mean);
    sum->least_point = fmin(sum->least_point, t->covered[worst]);
    sum->short_points += short_points;
    sum->banded += t->banded;
    sum->least_banded = fmin(sum->least_banded, t->banded);
    sum->predicted[0] += quiet;
    sum->predicted[1] += noisy;
    sum->least_predicted = fmin(sum->least_predicted, fmin(quiet, noisy));
    sum->greatest_predicted = fmax(sum->greatest_predicted, fmax(quiet, noisy));
}

static void report(size_t rows, const summary *sum) {
    double percent = 100 / sum->resolved;
    printf("%5zu rows: error %.6f", rows, exp(sum->log_error / sum->scenarios));
    if (sum->covered > 0)
        printf(", width %.4f, hac %.1f%%; coverage %.1f (%.1f to %.1f), worst point %.1f, %.0f of "
               "%.0f short",
               exp(sum->log_width / sum->scenarios), 100 * sum->serial / sum->scenarios,
               percent * sum->covered, 100 * sum->least_mean, 100 * sum->greatest_mean,
               100 * sum->least_point, sum->short_points, POINTS * sum->resolved);
    if (sum->banded > 0)
        printf("; band %.1f (least %.1f)", percent * sum->banded, 100 * sum->least_banded);
    if (sum->predicted[0] > 0)
        printf("; new rows %.1f and %.1f (%.1f to %.1f)", percent * sum->predicted[0],
               percent * sum->predicted[1], 100 * sum->least_predicted,
               100 * sum->greatest_predicted);
    printf("\n");
}

static void run_size(const study *all, size_t rows) {
    summary sum = {.least_mean = 1, .least_point = 1, .least_banded = 1, .least_predicted = 1};
    for (size_t index = 0; index < 8 * NF_COUNT(CURVES); index++) {
        scenario s = {&CURVES[index / 8], rows, index & 4, index & 2, index & 1, all->relation};
        /* With skewed noise, a robust fit does not aim at the mean. */
        if ((s.curve->held_out ? all->tuned : all->held_out) ||
            (s.skewed_noise && all->options.robust > 0))
            continue;
        tally t = run_scenario(all, &s, 1000 * rows + index);
        if (!all->dump)
            record(all, &s, &t, &sum);
    }
    if (!all->dump)
        report(rows, &sum);
}

static bool read_argument(char *word, study *all) {
    static const char *const RELATIONS[] = {"independent", "ar",       "runs",
                                            "spread",      "outliers", "drift"};
    static const char *const SWITCHES[] = {"tuned", "held-out", "each", "dump"};
    static double numbers[16];
    static size_t used;
    bool *switches[] = {&all->tuned, &all->held_out, &all->each, &all->dump};
    for (size_t i = 0; i < NF_COUNT(SWITCHES); i++)
        if (strcmp(word, SWITCHES[i]) == 0)
            return *switches[i] = true;
    for (size_t i = 0; i < NF_COUNT(RELATIONS); i++) {
        if (strcmp(word, RELATIONS[i]) == 0) {
            all->relation = (relation)i;
            return true;
        }
    }
    char *value = strchr(word, '='), *end;
    if (!value || used == NF_COUNT(numbers))
        return false;
    *value++ = 0;
    numbers[used] = strtod(value, &end);
    return (*end ? nf_set_text(&all->options, word, value, NULL)
                 : nf_set_numbers(&all->options, word, &numbers[used++], 1, NULL)) == NF_OK;
}

int main(int count, char **words) {
    study all = {.samples = count > 2 ? (int)strtol(words[1], NULL, 10) : 0,
                 .options = nf_default_options()};
    all.options.threads = 1;
    bool understood = all.samples > 0;
    for (int i = 3; understood && i < count; i++)
        understood = read_argument(words[i], &all);
    for (char *size = understood ? strtok(words[2], ",") : NULL; understood && size;
         size = strtok(NULL, ",")) {
        long rows = strtol(size, NULL, 10);
        understood = rows >= CLUSTER_ROWS && rows <= MOST_ROWS;
        if (understood)
            run_size(&all, (size_t)rows);
    }
    if (!understood)
        (void)fprintf(stderr,
                      "usage: bench_study SAMPLES ROWS[,ROWS...] [WORD | OPTION=VALUE]...\n");
    return understood ? 0 : 2;
}
