#include "support/designs.h"
#include "support/noisy.h"

#include <stdio.h>
#include <string.h>

#define EACH(item, list) for (const char *const *(item) = (list); *(item); (item)++)

static const char *const SELECTORS[] = {"bandwidth=auto", "bandwidth=rot", "bandwidth=plugin",
                                        "bandwidth=cv",   "bandwidth=gcv", "bandwidth=aicc",
                                        "span=cv",        "degree=auto",   NULL};

static noisy sample, other;

static nf_result *select_with(const nf_data *data, const char *words) {
    nf_options options = options_of(words);
    return must(nf_bandwidth, data, &options);
}

static double value_of(const nf_data *data, const char *words) {
    nf_result *result = select_with(data, words);
    double value = nf_number(result, "value");
    nf_result_free(result);
    return value;
}

static double squared_error(const char *words) {
    nf_result *fit = fit_with(&sample.data, words);
    double sum = 0;
    for (size_t i = 0; i < 200; i++)
        sum += pow(nf_reals(fit, "estimate")[i] - noisy_mean(nf_reals(fit, "x")[i]), 2) / 200;
    nf_result_free(fit);
    return sum;
}

/* Each row is really left out, by a weight of 0. */
static double refitted_cv(double bandwidth) {
    size_t n = sample.data.rows;
    double weights[NOISY_MOST_ROWS], sum = 0;
    nf_data data = sample.data;
    data.weights = weights;
    nf_options options = options_of("intervals=none");
    options.bandwidth = bandwidth;
    for (size_t row = 0; row < n; row++) {
        for (size_t i = 0; i < n; i++)
            weights[i] = i != row;
        options.at = (nf_list){&sample.x[row], 1};
        nf_result *fit = must(nf_fit, &data, &options);
        sum += pow(sample.y[row] - nf_reals(fit, "estimate")[0], 2) / (double)n;
        nf_result_free(fit);
    }
    return sum;
}

TEST(cv_is_exactly_leave_one_out_and_its_least_score_is_chosen) {
    draw_noisy(1, 150, 0, &sample);
    nf_result *result = select_with(&sample.data, "method=cv");
    const double *bandwidth = nf_reals(result, "bandwidth"), *score = nf_reals(result, "score");
    size_t best = 0, checked = 0;
    for (size_t i = 0; i < result->tables[0].rows; i++) {
        best = score[i] < score[best] ? i : best;
        if (nf_integers(result, "widened")[i] == 0 && ++checked)
            assert_near(score[i], refitted_cv(bandwidth[i]), 1e-10);
    }
    assert_true(checked > 10);
    assert_near(nf_number(result, "value"), bandwidth[best], 0);
    assert_near(nf_number(result, "at_bound"), 0, 0);
    nf_result_free(result);
}

TEST(gcv_and_aicc_follow_their_formulas) {
    draw_noisy(2, 300, 0, &sample);
    for (int aicc = 0; aicc < 2; aicc++) {
        nf_result *result =
            select_with(&sample.data, aicc ? "span=aicc degree=2" : "span=gcv degree=2");
        nf_options options = options_of("degree=2 intervals=none extras=residuals");
        options.span = nf_reals(result, "span")[12];
        nf_result *fit = must(nf_fit, &sample.data, &options);
        double squares = 0, trace = 0, n = 300;
        for (size_t i = 0; i < 300; i++) {
            squares += pow(nf_reals(fit, "residual")[i], 2);
            trace += nf_reals(fit, "leverage")[i];
        }
        assert_near(nf_number(fit, "effective_df"), trace, 1e-9);
        assert_near(nf_reals(result, "score")[12],
                    aicc ? log(squares / n) + (n + trace) / (n - trace - 2)
                         : n * squares / pow(n - trace, 2),
                    1e-10);
        nf_result_free(fit);
        nf_result_free(result);
    }
}

/* KernSmooth 2.23 gives 2.02767, with its Gaussian cut off at four bandwidths. */
TEST(plugin_agrees_with_dpill) {
    static double x[CSV_MOST_ROWS], y[CSV_MOST_ROWS];
    nf_data data = {.rows = read_column("build/data/cars.csv", "speed", x), .x = x, .y = y};
    read_column("build/data/cars.csv", "dist", y);
    assert_near(value_of(&data, "method=plugin kernel=gaussian"), 2.02767, 0.002);
}

/* For sin 2πx with σ = 0.3, theory gives (15 σ² / (n (2π)⁴ / 2))^(1/5) to a local line. */
TEST(selectors_approach_the_theoretical_bandwidth) {
    draw_noisy(3, 4000, 0, &sample);
    for (size_t i = 0; i < 4000; i++)
        sample.y[i] += sin(2 * M_PI * sample.x[i]) - noisy_mean(sample.x[i]);
    double best = pow(15 * 0.09 / (4000 * pow(2 * M_PI, 4) / 2), 0.2);
    assert_near(value_of(&sample.data, "method=plugin") / best, 1, 0.1);
    assert_near(value_of(&sample.data, "method=rot") / best, 1, 0.2);
    assert_near(value_of(&sample.data, "method=cv") / best, 1, 0.35);
    assert_near(value_of(&sample.data, "method=auto") / best, 1, 0.35);
}

TEST(an_optimum_at_a_bound_is_reported) {
    draw_noisy(4, 100, 0, &sample);
    for (size_t i = 0; i < 100; i++)
        sample.y[i] = 3 * sample.x[i] - 7;
    nf_result *result = select_with(&sample.data, "method=cv");
    assert_near(nf_number(result, "at_bound"), 1, 0);
    assert_non_null(strstr(result->notices[0], "greatest bandwidth"));
    nf_result_free(result);
}

static void assert_same_fit(const nf_result *expected, const char *words, double x_unit,
                            double y_unit) {
    nf_result *fit = fit_with(&other.data, words);
    assert_same_column(expected, fit, "bandwidth", x_unit, 1e-6);
    assert_same_column(expected, fit, "se", y_unit, 1e-6);
    nf_result_free(fit);
}

TEST(units_origin_order_and_the_scale_of_weights_do_not_matter) {
    enum { ROWS = 700 };
    double weights[ROWS], other_weights[ROWS];
    for (int tied = 0; tied < 2; tied++) {
        draw_noisy(5, ROWS, 0, &sample);
        for (size_t i = 0; i < ROWS; i++) {
            sample.x[i] = round(sample.x[i] * (tied ? 0x1p8 : 0x1p20)) * (tied ? 0x1p-8 : 0x1p-20);
            weights[i] = 1 + (double)(i % 3);
        }
        sample.data.weights = weights;
        other.data = (nf_data){.rows = ROWS, .x = other.x, .y = other.y, .weights = other_weights};
        EACH(words, SELECTORS) {
            nf_result *expected = fit_with(&sample.data, *words);
            const double units[][3] = {{1e-12, 0, 1e12}, {1e9, 0, 1e-100}, {1, 1000, 1e100}};
            for (size_t k = 0; k < 3; k++) {
                for (size_t i = 0; i < ROWS; i++) {
                    size_t from = i * 13 % ROWS;
                    other.x[i] = sample.x[from] * units[k][0] + units[k][1];
                    other.y[i] = (sample.y[from] + 50) * units[k][2];
                    other_weights[i] = weights[from] * 1e5;
                }
                assert_same_fit(expected, *words, units[k][0], units[k][2]);
            }
            nf_result_free(expected);
        }
    }
}

TEST(every_design_and_size_gets_a_usable_window) {
    const size_t sizes[] = {1, 2, 3, 4, 5, 8, 13, 50, 400};
    const char *const shapes[] = {"", "deriv=1", "kernel=gaussian", "robust=2", NULL};
    nf_random random = {6};
    for (design kind = 0; kind < DESIGN_COUNT; kind++) {
        for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
            nf_data data = {.rows = sizes[k], .x = sample.x, .y = sample.y};
            draw_design(kind, &random, data.rows, sample.x);
            draw_response(&random, data.rows, sample.x, sample.y);
            EACH(selector, SELECTORS) {
                EACH(shape, shapes) {
                    char words[100];
                    (void)snprintf(words, sizeof words, "%s %s grid=15 intervals=confidence,band",
                                   *selector, *shape);
                    nf_result *fit = fit_with(&data, words);
                    bool thin = data.rows < 8 || strstr(words, "span") || strstr(words, "deriv");
                    for (size_t i = 0; i < 15; i++) {
                        double estimate = nf_reals(fit, "estimate")[i],
                               upper = nf_reals(fit, "band_upper")[i];
                        if (!isfinite(nf_reals(fit, "bandwidth")[i]) || upper < estimate ||
                            (!thin && !isfinite(upper)))
                            fail_msg("%s, %zu rows, %s: %g up to %g", DESIGN_NAMES[kind], data.rows,
                                     words, estimate, upper);
                    }
                    nf_result_free(fit);
                }
            }
        }
    }
}

TEST(a_stray_x_leaves_the_rest_well_fitted) {
    const char *const calls[] = {"at=0.25", "at=0.25 bandwidth=plugin", "at=0.25 bandwidth=cv",
                                 NULL};
    const double strays[] = {-1e30, -1e15, 999999, 1e15};
    for (size_t k = 0; k < 4; k++) {
        draw_noisy(14, 500, 0, &sample);
        sample.x[0] = strays[k];
        EACH(words, calls) {
            nf_result *fit = fit_with(&sample.data, *words);
            assert_near(nf_reals(fit, "estimate")[0], 1, 0.15);
            assert_near(nf_reals(fit, "upper")[0], 1, 0.35);
            nf_result_free(fit);
        }
    }
}

TEST(heavily_tied_rows_are_not_blurred_into_their_neighbours) {
    draw_noisy(15, 2000, 0, &sample);
    for (size_t i = 0; i < 2000; i++) {
        sample.y[i] += (i % 5 == 2 ? 10 : 0) - noisy_mean(sample.x[i]);
        sample.x[i] = (double)(i % 5);
    }
    nf_result *fit = fit_with(&sample.data, "at=2");
    assert_near(nf_reals(fit, "estimate")[0], 10, 0.1);
    nf_result_free(fit);
}

TEST(constant_y_gets_a_positive_bandwidth) {
    draw_noisy(7, 60, 0, &sample);
    for (size_t i = 0; i < 60; i++)
        sample.y[i] = 0.7;
    EACH(words, SELECTORS) {
        nf_result *fit = fit_with(&sample.data, *words);
        assert_true(nf_reals(fit, "bandwidth")[100] > 0.1);
        assert_near(nf_reals(fit, "lower")[100], 0.7, 1e-12);
        assert_near(nf_reals(fit, "upper")[100], 0.7, 1e-12);
        nf_result_free(fit);
    }
}

TEST(only_a_selected_bandwidth_is_widened_in_a_gap) {
    draw_noisy(8, 200, 0, &sample);
    for (size_t i = 100; i < 200; i++)
        sample.x[i] += 5;
    const char *const calls[] = {"at=3", "at=3 bandwidth=plugin", "at=3 bandwidth=cv", NULL};
    EACH(words, calls) {
        nf_result *fit = fit_with(&sample.data, *words);
        assert_int_equal(nf_integers(fit, "status")[0], NF_WIDENED);
        assert_near(nf_reals(fit, "estimate")[0], 0, 1);
        nf_result_free(fit);
    }
    nf_result *fit = fit_with(&sample.data, "at=3 bandwidth=0.2");
    assert_int_equal(nf_integers(fit, "status")[0], NF_EMPTY);
    assert_true(isnan(nf_reals(fit, "lower")[0]));
    nf_result_free(fit);
}

TEST(auto_narrows_at_a_bump_and_beats_a_constant_bandwidth) {
    double adaptive = 0, constant = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        draw_noisy(seed, 1000, 0, &sample);
        adaptive += squared_error("intervals=none");
        constant += squared_error("intervals=none bandwidth=cv");
    }
    assert_true(adaptive < 0.8 * constant);
    nf_result *fit = fit_with(&sample.data, "grid=5");
    assert_true(nf_reals(fit, "bandwidth")[2] < nf_reals(fit, "bandwidth")[1] / 2);
    nf_result_free(fit);
}

TEST(auto_resolves_structure_finer_than_its_usual_bins) {
    draw_noisy(9, 4000, 0, &sample);
    for (size_t i = 0; i < 4000; i++)
        sample.y[i] += sin(2 * M_PI * 125 * sample.x[i]);
    nf_result *fit = fit_with(&sample.data, "");
    assert_true(nf_number(fit, "bandwidth") < 0.003);
    assert_string_equal(nf_find_fact(fit, "variance")->text, "model");
    nf_result_free(fit);
}

TEST(auto_does_not_chase_correlated_noise) {
    draw_noisy(10, 2000, 0.6, &sample);
    assert_true(value_of(&sample.data, "") > 8 * value_of(&sample.data, "method=cv"));
}

TEST(weights_that_are_not_precisions_do_not_narrow_the_window) {
    double weights[2000];
    nf_random random = {11};
    draw_noisy(11, 2000, 0, &sample);
    double unweighted = value_of(&sample.data, "");
    for (size_t i = 0; i < 2000; i++)
        weights[i] = exp(nf_random_normal(&random));
    sample.data.weights = weights;
    assert_true(value_of(&sample.data, "") > unweighted);
}

TEST(degree_auto_follows_the_curve) {
    for (int curved = 0; curved < 2; curved++) {
        draw_noisy(12, 2000, 0, &sample);
        for (size_t i = 0; i < 2000; i++)
            sample.y[i] +=
                (curved ? 20 * pow(sample.x[i] - 0.4, 2) : sample.x[i]) - noisy_mean(sample.x[i]);
        const char *const calls[] = {"degree=auto", "degree=auto span=1", NULL};
        EACH(words, calls) {
            nf_result *fit = fit_with(&sample.data, *words);
            assert_near(nf_number(fit, "degree"), 1 + curved, 0);
            nf_result_free(fit);
        }
    }
}

TEST(what_does_not_apply_is_refused) {
    draw_noisy(13, 50, 0, &sample);
    nf_options options = options_of("span=plugin");
    must_fail(nf_fit, &sample.data, &options, NF_BAD_OPTION, "cv, gcv or aicc");
    sample.y[0] = 1e200;
    must_fail(nf_fit, &sample.data, NULL, NF_BAD_DATA, "y reaches 1e+200");
    sample.data.y = NULL;
    must_fail(nf_bandwidth, &sample.data, NULL, NF_BAD_DATA, "y is needed");
    must_fail(nf_prediction_weights, &sample.data, NULL, NF_BAD_DATA, "y is needed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cv_is_exactly_leave_one_out_and_its_least_score_is_chosen),
        cmocka_unit_test(gcv_and_aicc_follow_their_formulas),
        cmocka_unit_test(plugin_agrees_with_dpill),
        cmocka_unit_test(selectors_approach_the_theoretical_bandwidth),
        cmocka_unit_test(an_optimum_at_a_bound_is_reported),
        cmocka_unit_test(units_origin_order_and_the_scale_of_weights_do_not_matter),
        cmocka_unit_test(every_design_and_size_gets_a_usable_window),
        cmocka_unit_test(a_stray_x_leaves_the_rest_well_fitted),
        cmocka_unit_test(heavily_tied_rows_are_not_blurred_into_their_neighbours),
        cmocka_unit_test(constant_y_gets_a_positive_bandwidth),
        cmocka_unit_test(only_a_selected_bandwidth_is_widened_in_a_gap),
        cmocka_unit_test(auto_narrows_at_a_bump_and_beats_a_constant_bandwidth),
        cmocka_unit_test(auto_resolves_structure_finer_than_its_usual_bins),
        cmocka_unit_test(auto_does_not_chase_correlated_noise),
        cmocka_unit_test(weights_that_are_not_precisions_do_not_narrow_the_window),
        cmocka_unit_test(degree_auto_follows_the_curve),
        cmocka_unit_test(what_does_not_apply_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
