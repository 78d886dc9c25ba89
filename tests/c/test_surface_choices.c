/* With several predictors: tolerances, selected windows and intervals. */
#include "support/surface.h"

static double largest_difference(const nf_result *a, const nf_result *b, const char *name) {
    double largest = 0;
    for (size_t i = 0; i < a->tables->rows * nf_find_column(a->tables, name)->width; i++) {
        double one = nf_reals(a, name)[i], other = nf_reals(b, name)[i];
        assert_int_equal(!isnan(one), !isnan(other));
        largest = fmax(largest, fabs(one - other));
    }
    return largest;
}

TEST(a_tolerance_holds_at_every_target) {
    nf_random random = {1};
    double interpolated = 0;
    for (int round = 0; round < 2 * LAYOUTS; round++) {
        surface made = random_surface(&random, 6000, 2 + (round % 5 == 0), round % LAYOUTS, 0.3);
        nf_options options = nf_default_options();
        options.span = round % 2 ? 0.1 : 0.3, options.at_data = 1;
        options.degree = round % 3, options.deriv = round % 6 == 2, options.robust = round == 1;
        options.kernel = round % 4 ? NF_TRICUBE : NF_EPANECHNIKOV;
        options.intervals = NF_NO_INTERVALS;
        nf_result *exact = must(nf_fit, &made.data, &options);
        assert_null(nf_find_fact(exact, "interpolated"));
        for (int fine = 0; fine < 2; fine++) {
            options.tolerance = fine ? 0.003 : 0.05;
            nf_result *near = must(nf_fit, &made.data, &options);
            double error = largest_difference(near, exact, "estimate");
            assert_true(error <= options.tolerance);
            assert_true(options.robust || nf_number(near, "interpolation_error") <= error + 1e-9);
            assert_memory_equal(nf_integers(near, "status"), nf_integers(exact, "status"),
                                6000 * sizeof(int32_t));
            interpolated += nf_number(near, "interpolated") / (4.0 * LAYOUTS * 6000);
            nf_result_free(near);
        }
        nf_result_free(exact);
        free_surface(&made);
    }
    assert_true(interpolated > 0.15); /* else the test shows nothing */
}

TEST(intervals_are_interpolated_too) {
    nf_random random = {2};
    surface made = random_surface(&random, 10000, 2, EVEN, 0.3);
    nf_options options = nf_default_options();
    options.grid = 200, options.intervals = NF_PREDICTION;
    nf_result *exact = must(nf_fit, &made.data, &options);
    options.tolerance = 0.03;
    nf_result *near = must(nf_fit, &made.data, &options);
    assert_true(nf_number(near, "interpolated") > 20000);
    assert_true(largest_difference(near, exact, "lower") < 0.03);
    assert_true(largest_difference(near, exact, "pred_upper") < 0.03);
    nf_result_free(near), nf_result_free(exact);
    free_surface(&made);
}

static double error_at_rows(const surface *made, nf_options options) {
    options.at_data = 1, options.intervals = NF_NO_INTERVALS;
    nf_result *result = must(nf_fit, &made->data, &options);
    size_t rows = made->data.rows;
    double squares = 0;
    for (size_t i = 0; i < rows; i++)
        squares += pow(nf_reals(result, "estimate")[i] -
                           true_surface(made->x + i, rows, made->data.predictors),
                       2);
    nf_result_free(result);
    return sqrt(squares / (double)rows);
}

TEST(selectors_come_near_the_best_span) {
    static const char *const SELECTED[][2] = {{"bandwidth", "auto"},
                                              {"bandwidth", "cv"},
                                              {"bandwidth", "gcv"},
                                              {"span", "aicc"},
                                              {"span", "cv"}};
    nf_random random = {3};
    for (int large = 0; large < 2; large++) {
        surface made = random_surface(&random, large ? 8000 : 600, 2, BELL, 0.2);
        nf_options options = nf_default_options();
        double best = INFINITY;
        for (int step = 1; step < 8; step++) {
            options.span = ldexp(1, -step);
            best = fmin(best, error_at_rows(&made, options));
        }
        for (size_t i = 0; i < sizeof SELECTED / sizeof *SELECTED; i++) {
            options = nf_default_options();
            assert_int_equal(nf_set_text(&options, SELECTED[i][0], SELECTED[i][1], NULL), NF_OK);
            assert_true(error_at_rows(&made, options) < 1.25 * best);
        }
        free_surface(&made);
    }
}

TEST(selection_ignores_units_and_finds_an_idle_predictor) {
    enum { ROWS = 1000 };
    nf_random random = {4};
    surface made = random_surface(&random, ROWS, 2, EVEN, 0);
    for (size_t i = 0; i < ROWS; i++)
        made.y[i] = sin(12 * made.x[i]) + 0.2 * nf_random_normal(&random);
    nf_result *plain = must(nf_fit, &made.data, NULL);
    assert_true(nf_number(plain, "bandwidth_2") > 4 * nf_number(plain, "bandwidth_1"));
    for (size_t i = 0; i < ROWS; i++)
        made.x[i] = 1e6 + 1e3 * made.x[i], made.x[ROWS + i] *= 1e-9;
    nf_result *moved = must(nf_fit, &made.data, NULL);
    assert_near(nf_number(moved, "bandwidth_1"), 1e3 * nf_number(plain, "bandwidth_1"), 1e-6);
    assert_true(largest_difference(plain, moved, "upper") < 1e-6);
    nf_result_free(plain), nf_result_free(moved);
    free_surface(&made);
}

TEST(a_few_tied_levels_are_not_smoothed_away) {
    nf_random random = {5};
    surface made = random_surface(&random, 200000, 2, LATTICE, 0.1);
    assert_true(error_at_rows(&made, nf_default_options()) < 0.003);
    free_surface(&made);
}

TEST(a_constant_and_an_outlier_do_not_upset_selection) {
    nf_random random = {6};
    surface made = random_surface(&random, 500, 2, EVEN, 0.1);
    nf_options options = nf_default_options();
    options.robust = 3;
    made.y[17] = 1e15;
    assert_true(error_at_rows(&made, options) < 0.05);
    for (size_t i = 0; i < 500; i++)
        made.y[i] = 0.7;
    options.intervals = NF_PREDICTION;
    nf_result *result = must(nf_fit, &made.data, &options);
    for (size_t i = 0; i < result->tables->rows; i++)
        assert_near(nf_reals(result, "pred_lower")[i], 0.7, 0);
    nf_result_free(result);
    free_surface(&made);
}

/* The share of 95% intervals that hold the truth, over a grid from edge to edge. */
static void assert_coverage(nf_options options, uint64_t seed) {
    enum { SAMPLES = 60, STEPS = 5, TARGETS = STEPS * STEPS };
    nf_random random = {seed};
    options.grid = STEPS, options.intervals = NF_PREDICTION;
    double covered = 0, predicted = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        surface made = random_surface(&random, 400, 2, EVEN, 0.1);
        nf_result *fit = must(nf_fit, &made.data, &options);
        for (size_t i = 0; i < TARGETS; i++) {
            double truth = true_surface(nf_reals(fit, "x") + i, TARGETS, 2);
            double fresh = truth + 0.1 * nf_random_normal(&random);
            double lower = nf_reals(fit, "lower")[i], upper = nf_reals(fit, "upper")[i];
            double least = nf_reals(fit, "pred_lower")[i], most = nf_reals(fit, "pred_upper")[i];
            double estimate = nf_reals(fit, "estimate")[i];
            assert_true(least <= lower && lower <= estimate && estimate <= upper && upper <= most);
            covered += lower <= truth && truth <= upper;
            predicted += least <= fresh && fresh <= most;
        }
        nf_result_free(fit);
        free_surface(&made);
    }
    assert_true(covered / (SAMPLES * TARGETS) > 0.93);
    /* Robust intervals err on the wide side. */
    assert_true(covered / (SAMPLES * TARGETS) < 0.99 || options.robust > 0);
    assert_near(predicted / (SAMPLES * TARGETS), 0.96, 0.03);
}

TEST(intervals_cover_whatever_the_window) {
    nf_options options = nf_default_options();
    assert_coverage(options, 7);
    options.span = 0.75;
    assert_coverage(options, 8);
    options = nf_default_options();
    options.robust = 2, options.variance = NF_CONSTANT;
    assert_coverage(options, 9);
}

TEST(a_narrow_window_is_corrected_by_one_more_degree) {
    nf_random random = {10};
    surface made = random_surface(&random, 2000, 2, EVEN, 1);
    nf_options options = nf_default_options();
    options.neighbors = 60, options.grid = 4, options.kernel = NF_TRICUBE, options.deriv = 0;
    options.extras = NF_CORRECTED, options.variance = NF_CONSTANT;
    nf_result *fit = must(nf_fit, &made.data, &options);
    for (size_t i = 0; i < 16; i++) {
        options.degree = 1;
        plain_fit line = fit_plainly(&made.data, &options, NULL, nf_reals(fit, "x") + i, 16);
        options.degree = 2;
        plain_fit curved = fit_plainly(&made.data, &options, NULL, nf_reals(fit, "x") + i, 16);
        assert_near(nf_reals(fit, "corrected")[i], curved.estimate[0], curved.allowed[0]);
        double noise = nf_reals(fit, "se")[i] / sqrt(line.squares);
        assert_near(noise, 1, 0.05);
        assert_near(nf_reals(fit, "robust_se")[i], noise * sqrt(curved.squares), 1e-8);
    }
    nf_result_free(fit);
    free_surface(&made);
}

TEST(targets_that_are_all_missing_or_far_away_do_no_harm) {
    nf_random random = {11};
    surface made = random_surface(&random, 100, 2, EVEN, 0.1);
    nf_options options = nf_default_options();
    options.intervals = NF_PREDICTION, options.tolerance = 0.1;
    for (int far = 0; far < 3; far++) {
        options.at = (nf_list){(double[]){0.5, far == 0 ? NAN : far == 1 ? 1e17 : 1e300}, 2};
        nf_result *result = must(nf_fit, &made.data, &options);
        assert_true(nf_integers(result, "status")[0] & (far ? NF_EXTRAPOLATED : NF_EMPTY));
        nf_result_free(result);
    }
    free_surface(&made);
}

/* Over families, clusters, weights and each bias, from three rows to a few blocks of cells. */
TEST(every_kind_of_surface_is_bounded_alike_on_any_threads) {
    static const size_t ROWS[] = {3, 7, 40, 300, 1500};
    static const char *const COLUMNS[] = {"estimate", "se", "lower", "band_upper"};
    nf_random random = {12};
    for (int round = 0; round < 90; round++) {
        size_t rows = ROWS[round % 5], axes = 2 + (size_t)(round % 7 == 0) * (1 + round % 2);
        surface made = random_surface(&random, rows, axes, round / 5 % LAYOUTS, 0.2);
        uint64_t bits = nf_random_bits(&random);
        nf_options options = nf_default_options();
        options.grid = 3, options.intervals = NF_BAND, options.deriv = (bits & 3) == 0;
        options.family = round % 3, options.bias = (int)((bits >> 2) % 3);
        options.span = bits >> 8 & 1 ? 0.6 : NAN;
        double cluster[1500], weights[1500];
        for (size_t i = 0; i < rows; i++) {
            cluster[i] = (double)(i % (2 + rows / 8)),
            weights[i] = 0.1 + nf_random_uniform(&random);
            made.y[i] = options.family == NF_NORMAL ? made.y[i] : made.y[i] > 0.3;
        }
        made.data.cluster = bits >> 9 & 1 ? cluster : NULL;
        made.data.weights = bits >> 10 & 1 ? weights : NULL;
        options.threads = 1;
        nf_result *one = must(nf_fit, &made.data, &options);
        options.threads = 3;
        nf_result *three = must(nf_fit, &made.data, &options);
        size_t count = one->tables->rows * nf_find_column(one->tables, "se")->width;
        for (size_t k = 0; k < sizeof COLUMNS / sizeof *COLUMNS; k++)
            assert_memory_equal(nf_reals(one, COLUMNS[k]), nf_reals(three, COLUMNS[k]),
                                count * sizeof(double));
        for (size_t i = 0; rows >= 300 && i < count; i++)
            assert_true(isnan(nf_reals(one, "estimate")[i]) ||
                        (nf_reals(one, "lower")[i] <= nf_reals(one, "upper")[i] &&
                         nf_reals(one, "upper")[i] <= nf_reals(one, "band_upper")[i]));
        nf_result_free(one), nf_result_free(three);
        free_surface(&made);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tolerance_holds_at_every_target),
        cmocka_unit_test(intervals_are_interpolated_too),
        cmocka_unit_test(selectors_come_near_the_best_span),
        cmocka_unit_test(selection_ignores_units_and_finds_an_idle_predictor),
        cmocka_unit_test(a_few_tied_levels_are_not_smoothed_away),
        cmocka_unit_test(a_constant_and_an_outlier_do_not_upset_selection),
        cmocka_unit_test(intervals_cover_whatever_the_window),
        cmocka_unit_test(a_narrow_window_is_corrected_by_one_more_degree),
        cmocka_unit_test(targets_that_are_all_missing_or_far_away_do_no_harm),
        cmocka_unit_test(every_kind_of_surface_is_bounded_alike_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
