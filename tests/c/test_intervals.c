#include "support/designs.h"
#include "support/noisy.h"

#include <stdio.h>
#include <string.h>

#include "base/distributions.h"
#include "base/random.h"
#include "errors/neighbors.h"
#include "infer/band.h"
#include "infer/limits.h"

#define ALL_INTERVALS "intervals=confidence,prediction,band"

static const char *const NESTED[][2] = {{"lower", "estimate"},   {"estimate", "upper"},
                                        {"pred_lower", "lower"}, {"upper", "pred_upper"},
                                        {"band_lower", "lower"}, {"upper", "band_upper"}};
static const char *const REALS[] = {"estimate",   "se",         "lower",
                                    "upper",      "pred_lower", "pred_upper",
                                    "band_lower", "band_upper", "bandwidth"};
enum { REAL_COUNT = sizeof REALS / sizeof *REALS };

static noisy sample;

static nf_result *weights_with(const char *words) {
    nf_options options = options_of(words);
    return must(nf_prediction_weights, &sample.data, &options);
}

TEST(selected_weights_sum_to_one_and_give_the_estimate) {
    enum { ROWS = 300 };
    draw_noisy(1, ROWS, 0, &sample);
    nf_result *weights = weights_with("grid=5"), *fit = fit_with(&sample.data, "grid=5");
    for (size_t target = 0; target < 5; target++) {
        const double *weight = nf_reals(weights, "weight") + target * ROWS;
        double sum = 0, moment = 0, estimate = 0, least = 0;
        for (size_t i = 0; i < ROWS; i++) {
            sum += weight[i];
            moment += weight[i] * (sample.x[i] - nf_reals(fit, "x")[target]);
            estimate += weight[i] * sample.y[i];
            least = fmin(least, weight[i]);
        }
        assert_near(sum, 1, 1e-12);
        assert_near(moment, 0, 1e-12);
        assert_near(estimate, nf_reals(fit, "estimate")[target], 1e-10);
        assert_true(target % 4 || least < 0);
    }
    nf_result_free(weights);
    nf_result_free(fit);
}

TEST(standard_errors_follow_their_formulas) {
    enum { ROWS = 200 };
    const char *const kinds[] = {"hc0", "hc1", "hc2", "hc3", "nn", "constant"};
    double prior[ROWS], neighbor[ROWS];
    draw_noisy(2, ROWS, 0, &sample);
    for (size_t i = 0; i < ROWS; i++)
        prior[i] = 1 + (double)(i % 4);
    sample.data.weights = prior;
    nf_neighbor_residuals(sample.x, sample.y, ROWS, neighbor);
    nf_result *weights = weights_with("at=0.1 span=0.3 degree=2 deriv=1");
    for (size_t kind = 0; kind < 6; kind++) {
        char words[100];
        (void)snprintf(words, sizeof words,
                       "at=0.1 span=0.3 degree=2 deriv=1 extras=residuals variance=%s",
                       kinds[kind]);
        nf_result *fit = fit_with(&sample.data, words);
        const double *residual = nf_reals(fit, "residual"), *leverage = nf_reals(fit, "leverage");
        double df = ROWS - nf_number(fit, "effective_df"), pooled = 0, variance = 0;
        for (size_t i = 0; i < ROWS; i++)
            pooled += prior[i] * residual[i] * residual[i] / df;
        for (size_t i = 0; i < ROWS; i++) {
            double square = residual[i] * residual[i], rest = 1 - leverage[i];
            double own[] = {square,
                            square * ROWS / df,
                            square / rest,
                            square / rest / rest,
                            neighbor[i] * neighbor[i],
                            pooled / prior[i]};
            variance += pow(nf_reals(weights, "weight")[i], 2) * own[kind];
        }
        assert_near(nf_reals(fit, "se")[0] / sqrt(variance), 1, 1e-8);
        nf_result_free(fit);
    }
    nf_result_free(weights);
}

TEST(neighbor_residuals_take_ties_and_equal_gaps_together) {
    const double x[] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.5}, y[] = {1, 2, 10, 4, 5, 9};
    double residual[6];
    nf_neighbor_residuals(x, y, 6, residual);
    assert_near(residual[0], sqrt(3.0 / 4) * (1 - 16.0 / 3), 1e-14);
    assert_near(residual[2], sqrt(5.0 / 6) * (10 - 21.0 / 5), 1e-14);
    assert_near(residual[5], sqrt(3.0 / 4) * (9 - 19.0 / 3), 1e-14);
}

TEST(a_narrow_window_is_corrected_by_the_next_degree) {
    draw_noisy(3, 2000, 0, &sample);
    nf_result *fit = fit_with(&sample.data, "at=0.8 bandwidth=0.02 extras=corrected");
    nf_result *next = fit_with(&sample.data, "at=0.8 bandwidth=0.02 degree=2 intervals=none");
    double corrected = nf_reals(fit, "corrected")[0];
    assert_near(corrected, nf_reals(next, "estimate")[0], 1e-10);
    assert_true(nf_reals(fit, "upper")[0] - corrected >= 1.96 * nf_reals(fit, "robust_se")[0]);
    nf_result_free(fit);
    nf_result_free(next);
}

TEST(intervals_nest_and_ignore_the_other_targets) {
    const char *const windows[] = {"",         "span=0.75",    "bandwidth=plugin",       "degree=0",
                                   "robust=2", "variance=hac", "kernel=uniform degree=7"};
    draw_noisy(4, 600, 0, &sample);
    for (size_t k = 0; k < sizeof windows / sizeof *windows; k++) {
        char words[100];
        (void)snprintf(words, sizeof words, "%s " ALL_INTERVALS " at=data", windows[k]);
        nf_options options = options_of(words);
        nf_result *all = must(nf_fit, &sample.data, &options);
        for (size_t pair = 0; pair < 6; pair++)
            for (size_t i = 0; i < 600; i++)
                assert_true(nf_reals(all, NESTED[pair][0])[i] <= nf_reals(all, NESTED[pair][1])[i]);
        options.at_data = NF_UNSET;
        options.at = (nf_list){&sample.x[290], 1};
        nf_result *one = must(nf_fit, &sample.data, &options);
        for (size_t column = 0; column < REAL_COUNT; column++)
            assert_near(nf_reals(one, REALS[column])[0], nf_reals(all, REALS[column])[290], 1e-7);
        nf_result_free(all);
        nf_result_free(one);
    }
}

TEST(rows_on_the_edge_of_a_window_do_not_make_the_units_matter) {
    static noisy scaled;
    draw_noisy(11, 400, 0, &sample);
    draw_noisy(11, 400, 0, &scaled);
    for (size_t i = 0; i < 400; i++) {
        sample.x[i] = (double)i;
        scaled.x[i] = (double)i / 10;
    }
    nf_result *whole = fit_with(&sample.data, "at=data bandwidth=7");
    nf_result *tenths = fit_with(&scaled.data, "at=data bandwidth=0.7");
    assert_same_column(whole, tenths, "upper", 1, 1e-9);
    nf_result_free(whole);
    nf_result_free(tenths);
}

TEST(each_response_gets_what_it_would_alone) {
    enum { ROWS = 500 };
    static noisy second;
    draw_noisy(5, ROWS, 0, &sample);
    draw_noisy(6, ROWS, 0.6, &second);
    second.data.x = sample.x;
    memcpy(sample.y + ROWS, second.y, ROWS * sizeof *second.y);
    sample.data.responses = 2;
    nf_result *both = fit_with(&sample.data, ALL_INTERVALS " robust=1");
    nf_result *alone = fit_with(&second.data, ALL_INTERVALS " robust=1");
    for (size_t column = 0; column < REAL_COUNT; column++)
        assert_memory_equal(nf_reals(both, REALS[column]) + 200, nf_reals(alone, REALS[column]),
                            200 * sizeof(double));
    nf_result_free(both);
    nf_result_free(alone);
}

TEST(too_few_rows_leave_the_intervals_unknown) {
    const double x[] = {1, 2, 4}, y[] = {5, 3, 8};
    for (size_t rows = 1; rows <= 3; rows++) {
        nf_result *fit =
            fit_with(&(nf_data){.rows = rows, .x = x, .y = y}, "span=1 at=data " ALL_INTERVALS);
        assert_near(nf_reals(fit, "estimate")[rows - 1], y[rows - 1], 1e-12);
        for (size_t column = 1; column < REAL_COUNT - 1; column++)
            assert_true(isnan(nf_reals(fit, REALS[column])[0]));
        nf_result_free(fit);
    }
}

TEST(every_estimate_on_clustered_x_gets_limits) {
    enum { ROWS = 120, TARGETS = 101 };
    const char *const calls[] = {"grid=101", "grid=101 deriv=1", "grid=101 deriv=2",
                                 "grid=101 deriv=1 span=0.5"};
    for (uint64_t seed = 0; seed < 40; seed++) {
        nf_random random = {seed};
        draw_noisy(seed, ROWS, 0, &sample);
        draw_design(CLUSTERED_X, &random, ROWS, sample.x);
        draw_response(&random, ROWS, sample.x, sample.y);
        nf_result *fit = fit_with(&sample.data, calls[seed % 4]);
        for (size_t i = 0; i < TARGETS; i++)
            assert_int_equal(!isnan(nf_reals(fit, "estimate")[i]),
                             isfinite(nf_reals(fit, "upper")[i] - nf_reals(fit, "lower")[i]) != 0);
        nf_result_free(fit);
    }
}

TEST(the_curve_and_its_limits_cross_a_gap_without_a_step) {
    enum { ROWS = 300, TARGETS = 1001 };
    const char *const columns[] = {"estimate", "lower", "upper"};
    for (uint64_t seed = 0; seed < 10; seed++) {
        nf_random random = {seed};
        draw_noisy(seed, ROWS, 0, &sample);
        draw_design(GAPPED_X, &random, ROWS, sample.x);
        draw_response(&random, ROWS, sample.x, sample.y);
        nf_result *fit = fit_with(&sample.data, "grid=1001");
        const double *x = nf_reals(fit, "x");
        /* The curve falls by 2 across the gap, which is from 0.2 to 0.8. */
        for (size_t column = 0; column < 3; column++) {
            const double *value = nf_reals(fit, columns[column]);
            for (size_t i = 1; i < TARGETS; i++)
                assert_true(fabs(x[i] - 0.5) > 0.31 || fabs(value[i] - value[i - 1]) < 0.1);
        }
        assert_true(nf_reals(fit, "lower")[TARGETS / 2] < sin(6 * x[TARGETS / 2]));
        assert_true(nf_reals(fit, "upper")[TARGETS / 2] > sin(6 * x[TARGETS / 2]));
        nf_result_free(fit);
    }
}

TEST(a_huge_outlier_does_not_widen_distant_intervals) {
    draw_noisy(7, 1000, 0, &sample);
    sample.y[50] = 1e15;
    nf_result *fit = fit_with(&sample.data, "at=0.8 bandwidth=0.03 " ALL_INTERVALS);
    assert_true(nf_reals(fit, "upper")[0] - nf_reals(fit, "lower")[0] < 0.5);
    assert_true(nf_reals(fit, "pred_upper")[0] - nf_reals(fit, "pred_lower")[0] < 3);
    nf_result_free(fit);
}

TEST(the_quiet_start_of_mcycle_gets_a_narrow_prediction_interval) {
    static double x[CSV_MOST_ROWS], y[CSV_MOST_ROWS];
    nf_data data = {.rows = read_column("build/data/mcycle.csv", "times", x), .x = x, .y = y};
    read_column("build/data/mcycle.csv", "accel", y);
    nf_result *fit = fit_with(&data, "at=2.4 intervals=prediction");
    assert_true(nf_reals(fit, "pred_upper")[0] - nf_reals(fit, "pred_lower")[0] < 15);
    nf_result_free(fit);
}

/* ---- Coverage: 200 samples, so that the floors are over three standard errors from 95% ---- */

enum { SAMPLES = 200, ROWS = 500, POINTS = 21 };

typedef void spoiler(nf_random *random);

typedef struct coverage {
    double mean, peak, band, new_rows, hac;
} coverage;

static coverage measure(const char *words, double correlation, spoiler *spoil) {
    coverage found = {0};
    nf_options options = options_of(words);
    double at[POINTS];
    for (size_t i = 0; i < POINTS; i++)
        at[i] = (double)i / (POINTS - 1);
    options.at = (nf_list){at, POINTS};
    options.intervals = NF_CONFIDENCE | NF_PREDICTION | NF_BAND;
    nf_random random = {99};
    for (int k = 0; k < SAMPLES; k++) {
        draw_noisy(nf_random_bits(&random), ROWS, correlation, &sample);
        if (spoil)
            spoil(&random);
        nf_result *fit = must(nf_fit, &sample.data, &options);
        bool banded = true;
        for (size_t i = 0; i < POINTS; i++) {
            double truth = noisy_mean(at[i]), y = truth + 0.3 * nf_random_normal(&random);
            double covered =
                nf_reals(fit, "lower")[i] <= truth && truth <= nf_reals(fit, "upper")[i];
            found.mean += covered / POINTS / SAMPLES;
            found.peak += i == POINTS / 2 ? covered / SAMPLES : 0;
            found.new_rows +=
                (nf_reals(fit, "pred_lower")[i] <= y && y <= nf_reals(fit, "pred_upper")[i]) /
                (double)(POINTS * SAMPLES);
            banded &=
                nf_reals(fit, "band_lower")[i] <= truth && truth <= nf_reals(fit, "band_upper")[i];
        }
        found.band += banded / (double)SAMPLES;
        found.hac += (nf_find_fact(fit, "serial_correlation") != NULL) / (double)SAMPLES;
        nf_result_free(fit);
    }
    return found;
}

TEST(default_intervals_cover) {
    coverage found = measure("", 0, NULL);
    assert_near(found.mean, 0.97, 0.02);
    assert_near(found.new_rows, 0.95, 0.02);
    assert_true(found.peak > 0.9 && found.band > 0.92 && found.hac < 0.02);
}

TEST(a_window_that_hides_the_bump_still_covers_it) {
    assert_true(measure("span=0.75", 0, NULL).peak > 0.9);
}

TEST(serial_correlation_is_found_and_allowed_for) {
    coverage found = measure("", 0.6, NULL);
    assert_true(found.mean > 0.92 && found.hac > 0.98);
    draw_noisy(1, NOISY_MOST_ROWS, 0.6, &sample);
    nf_result *fit = fit_with(&sample.data, "");
    assert_near(nf_number(fit, "serial_correlation"), 0.6, 0.12);
    assert_non_null(strstr(fit->notices[0], "intervals allow for that"));
    nf_result_free(fit);
    fit = fit_with(&sample.data, "variance=hc3");
    assert_non_null(strstr(fit->notices[0], "too narrow"));
    nf_result_free(fit);
}

static void add_outliers(nf_random *random) {
    for (size_t i = 0; i < ROWS; i++)
        sample.y[i] += nf_random_uniform(random) < 0.05 ? 20 : 0;
}

static bool is_called_serial(void) {
    nf_result *fit = fit_with(&sample.data, "grid=5");
    bool serial = !isnan(nf_number(fit, "serial_correlation"));
    nf_result_free(fit);
    return serial;
}

TEST(a_drift_beneath_larger_noise_is_found_but_a_wave_is_signal) {
    enum { SIZE = NOISY_MOST_ROWS, SERIES = 10, PERIOD = 30 };
    int drifts = 0, waves = 0;
    for (uint64_t seed = 0; seed < SERIES; seed++) {
        nf_random random = {~seed};
        draw_noisy(seed, SIZE, 0.9, &sample);
        for (size_t i = 0; i < SIZE; i++)
            sample.y[i] += 0.45 * nf_random_normal(&random);
        drifts += is_called_serial();
        draw_noisy(seed, SIZE, 0, &sample);
        for (size_t i = 0; i < SIZE; i++)
            sample.y[i] += 0.25 * sin(2 * M_PI * sample.x[i] * SIZE / PERIOD);
        waves += is_called_serial();
    }
    assert_in_range(drifts, SERIES - 2, SERIES);
    assert_in_range(waves, 0, 1);
}

TEST(the_tip_of_a_corner_is_not_short) {
    enum { SIZE = NOISY_MOST_ROWS };
    int covered = 0;
    for (uint64_t seed = 0; seed < SAMPLES; seed++) {
        draw_noisy(seed, SIZE, 0, &sample);
        for (size_t i = 0; i < SIZE; i++)
            sample.y[i] += 3 * fabs(sample.x[i] - 0.5) - noisy_mean(sample.x[i]);
        nf_result *fit = fit_with(&sample.data, "at=0.5");
        covered += nf_reals(fit, "lower")[0] <= 0 && nf_reals(fit, "upper")[0] >= 0;
        nf_result_free(fit);
    }
    assert_in_range(covered, SAMPLES * 85 / 100, SAMPLES);
}

TEST(robust_intervals_cover_despite_outliers) {
    assert_true(measure("robust=3", 0, add_outliers).mean > 0.93);
    nf_result *fit = fit_with(&sample.data, "robust=3 at=0.25");
    assert_true(nf_reals(fit, "upper")[0] - nf_reals(fit, "lower")[0] < 0.4);
    nf_result_free(fit);
}

static double labels[ROWS];

static void add_clusters(nf_random *random) {
    double shared = 0;
    for (size_t i = 0; i < ROWS; i++) {
        labels[i] = floor((double)i / 8);
        shared = i % 8 ? shared : 0.3 * nf_random_normal(random);
        sample.y[i] += shared;
    }
    sample.data.cluster = labels;
}

/* Time sweeps over x five times. */
static void add_drift_in_time(nf_random *random) {
    double drift = nf_random_normal(random);
    for (size_t time = 0; time < ROWS; time++) {
        size_t row = time % (ROWS / 5) * 5 + time / (ROWS / 5);
        drift = 0.7 * drift + sqrt(1 - 0.49) * nf_random_normal(random);
        labels[row] = (double)time;
        sample.y[row] = noisy_mean(sample.x[row]) + 0.3 * drift;
    }
    sample.data.time = labels;
}

TEST(clusters_and_a_separate_time_are_allowed_for) {
    assert_true(measure("", 0, add_clusters).mean > 0.92);
    assert_true(measure("", 0, add_drift_in_time).mean > 0.92);
}

TEST(clusters_of_one_row_give_hc3) {
    draw_noisy(8, ROWS, 0, &sample);
    nf_result *plain = fit_with(&sample.data, "variance=hc3");
    sample.data.cluster = sample.y;
    nf_result *clustered = fit_with(&sample.data, "");
    assert_same_column(plain, clustered, "se", 1, 1e-9);
    nf_result_free(plain);
    nf_result_free(clustered);
}

TEST(interpolated_design_effects_stay_close_to_exact_ones) {
    draw_noisy(9, ROWS, 0, &sample);
    add_clusters(&(nf_random){9});
    nf_result *few = fit_with(&sample.data, "bandwidth=0.3 grid=11");
    nf_result *many = fit_with(&sample.data, "bandwidth=0.3 grid=100001");
    for (size_t i = 0; i < 11; i++)
        assert_near(nf_reals(many, "se")[10000 * i] / nf_reals(few, "se")[i], 1, 0.05);
    nf_result_free(few);
    nf_result_free(many);
}

TEST(conflicting_dependence_is_refused) {
    static const double same[ROWS] = {0};
    draw_noisy(10, ROWS, 0, &sample);
    nf_options options = options_of("variance=nn");
    sample.data.time = sample.x;
    must_fail(nf_fit, &sample.data, &options, NF_BAD_OPTION, "time");
    sample.data.cluster = same;
    must_fail(nf_fit, &sample.data, NULL, NF_BAD_OPTION, "with cluster");
    sample.data.time = NULL;
    must_fail(nf_fit, &sample.data, NULL, NF_BAD_DATA, "cluster has only one value");
}

TEST(multipliers_match_the_t_quantile) {
    const double df[] = {1, 1.3, 2, 4.5, 30, 1e4, INFINITY}, tails[] = {0.25, 0.025, 1e-4};
    double multiplier[7];
    for (size_t k = 0; k < 3; k++) {
        nf_t_multipliers(tails[k], df, 7, multiplier);
        for (size_t i = 0; i < 7; i++)
            assert_near(multiplier[i] / -nf_t_quantile(tails[k], df[i]), 1, k < 2 ? 1e-6 : 1e-4);
    }
    assert_near(nf_band_tail((double[]){0}, 1, 0.95), 0.025, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selected_weights_sum_to_one_and_give_the_estimate),
        cmocka_unit_test(standard_errors_follow_their_formulas),
        cmocka_unit_test(neighbor_residuals_take_ties_and_equal_gaps_together),
        cmocka_unit_test(a_narrow_window_is_corrected_by_the_next_degree),
        cmocka_unit_test(intervals_nest_and_ignore_the_other_targets),
        cmocka_unit_test(rows_on_the_edge_of_a_window_do_not_make_the_units_matter),
        cmocka_unit_test(each_response_gets_what_it_would_alone),
        cmocka_unit_test(too_few_rows_leave_the_intervals_unknown),
        cmocka_unit_test(every_estimate_on_clustered_x_gets_limits),
        cmocka_unit_test(the_curve_and_its_limits_cross_a_gap_without_a_step),
        cmocka_unit_test(a_huge_outlier_does_not_widen_distant_intervals),
        cmocka_unit_test(the_quiet_start_of_mcycle_gets_a_narrow_prediction_interval),
        cmocka_unit_test(default_intervals_cover),
        cmocka_unit_test(a_window_that_hides_the_bump_still_covers_it),
        cmocka_unit_test(serial_correlation_is_found_and_allowed_for),
        cmocka_unit_test(a_drift_beneath_larger_noise_is_found_but_a_wave_is_signal),
        cmocka_unit_test(the_tip_of_a_corner_is_not_short),
        cmocka_unit_test(robust_intervals_cover_despite_outliers),
        cmocka_unit_test(clusters_and_a_separate_time_are_allowed_for),
        cmocka_unit_test(clusters_of_one_row_give_hc3),
        cmocka_unit_test(interpolated_design_effects_stay_close_to_exact_ones),
        cmocka_unit_test(conflicting_dependence_is_refused),
        cmocka_unit_test(multipliers_match_the_t_quantile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
