/* Exact fits with several predictors: values, windows, flags and refusals. */
#include "support/sorting.h"
#include "support/surface.h"

#include <stdlib.h>
#include <string.h>

static nf_options plain_options(int degree, int neighbors) {
    nf_options options = nf_default_options();
    options.degree = degree, options.deriv = 0, options.kernel = NF_TRICUBE;
    options.neighbors = neighbors;
    options.intervals = NF_NO_INTERVALS;
    return options;
}

/* Holds every `step`-th target to the reference. Gives how many were not reduced or empty. */
static size_t assert_exact(const nf_data *data, const nf_options *options, const double *robustness,
                           size_t step) {
    nf_result *result = must(nf_fit, data, options);
    size_t count = result->tables[0].rows, compared = 0;
    const int32_t *status = nf_integers(result, "status");
    for (size_t i = 0; i < count; i += step) {
        if (status[i] & (NF_EMPTY | NF_REDUCED))
            continue;
        plain_fit plain = fit_plainly(data, options, robustness, nf_reals(result, "x") + i, count);
        for (size_t axis = 0; axis < data->predictors; axis++) {
            assert_near(nf_reals(result, "bandwidth")[axis * count + i], plain.bandwidth[axis],
                        1e-12 * plain.bandwidth[axis]);
            if (axis == 0 || options->deriv)
                assert_near(nf_reals(result, "estimate")[axis * count + i], plain.estimate[axis],
                            plain.allowed[axis]);
        }
        assert_int_equal(nf_integers(result, "count")[i], plain.count);
        if (!options->deriv)
            assert_int_equal(!!(status[i] & NF_UNSTABLE), plain.squares > 10);
        compared++;
    }
    nf_result_free(result);
    return compared;
}

TEST(random_problems_match_the_reference) {
    nf_random random = {1};
    size_t compared = 0;
    for (int round = 0; round < 700; round++) {
        size_t axes = 2 + nf_random_bits(&random) % 3, rows = 60 + nf_random_bits(&random) % 500;
        layout kind = (layout)(round % LAYOUTS);
        surface made = random_surface(&random, rows, axes, kind, 0.3);
        nf_options options = plain_options((int)(nf_random_bits(&random) % 3), NF_UNSET);
        options.kernel = (int)(nf_random_bits(&random) % 7);
        options.deriv = options.degree && nf_random_bits(&random) % 3 == 0;
        options.instructions = (int)(nf_random_bits(&random) % 3);
        made.data.weights = nf_random_bits(&random) % 2 ? made.w : NULL;
        double bandwidths[NF_MAX_PREDICTORS];
        for (size_t axis = 0; axis < axes; axis++)
            bandwidths[axis] =
                (options.kernel == NF_GAUSSIAN ? 0.4 : 1) * (0.25 + nf_random_uniform(&random));
        if (nf_random_bits(&random) % 3 == 0) {
            options.bandwidths = (nf_list){bandwidths, axes};
        } else {
            options.neighbors = 20 + (int)(nf_random_bits(&random) % (rows - 19));
            options.scale = (int)(nf_random_bits(&random) % 2);
        }
        bool at_data = nf_random_bits(&random) % 2;
        *(at_data ? &options.at_data : &options.grid) = at_data ? 1 : 7 - (int)axes;
        compared += assert_exact(&made.data, &options, NULL, at_data ? rows / 12 : 5);
        free_surface(&made);
    }
    assert_true(compared > 7000);
}

TEST(large_windows_match_the_reference) {
    nf_random random = {2};
    for (int kind = 0; kind < LAYOUTS; kind++) {
        surface made = random_surface(&random, 20000, 2, (layout)kind, 0.3);
        nf_options options = plain_options(2, 6000);
        options.grid = 12;
        assert_true(assert_exact(&made.data, &options, NULL, 29) > 0);
        free_surface(&made);
    }
}

TEST(origins_units_and_far_outliers_cost_nothing) {
    nf_random random = {3};
    surface made = random_surface(&random, 400, 2, EVEN, 0.3);
    for (size_t i = 0; i < 400; i++) {
        made.x[i] = 1.7e18 + 1e9 * made.x[i];
        made.x[400 + i] *= 1e-150;
        made.y[i] += 1e6;
    }
    made.y[7] = 1e15;
    made.x[400 + 9] = 1;
    nf_options options = plain_options(2, 40);
    options.at_data = 1;
    assert_int_equal(assert_exact(&made.data, &options, NULL, 1), 399);
    free_surface(&made);
}

TEST(robust_passes_follow_the_definition) {
    enum { ROWS = 201 };
    nf_random random = {4};
    surface made = random_surface(&random, ROWS, 2, EVEN, 0.1);
    made.data.weights = made.w;
    for (size_t i = 0; i < ROWS; i += 15)
        made.y[i] += 3;
    nf_options options = plain_options(1, 60);
    double robustness[ROWS], misfit[ROWS], sorted[ROWS];
    for (options.robust = 1; options.robust <= 3; options.robust++) {
        for (size_t i = 0; i < ROWS; i++) {
            plain_fit fit = fit_plainly(&made.data, &options,
                                        options.robust > 1 ? robustness : NULL, made.x + i, ROWS);
            sorted[i] = misfit[i] = fabs(made.y[i] - fit.estimate[0]);
        }
        sort_doubles(sorted, ROWS);
        for (size_t i = 0; i < ROWS; i++)
            robustness[i] = pow(fmax(0, 1 - pow(misfit[i] / (6 * sorted[ROWS / 2]), 2)), 2);
        options.grid = 6;
        assert_int_equal(assert_exact(&made.data, &options, robustness, 1), 36);
    }
    free_surface(&made);
}

TEST(robust_passes_keep_a_noisy_part_beside_a_flat_one) {
    enum { ROWS = 3000 };
    nf_random random = {5};
    surface made = random_surface(&random, ROWS, 2, EVEN, 0);
    for (size_t i = 0; i < ROWS; i++)
        made.y[i] = made.x[i] < 0.7 ? 0 : 5 + 0.1 * nf_random_normal(&random);
    nf_options options = plain_options(1, 30);
    options.robust = 3;
    options.at = (nf_list){(double[]){0.3, 0.9, 0.5, 0.5}, 4};
    nf_result *result = must(nf_fit, &made.data, &options);
    assert_near(nf_reals(result, "estimate")[0], 0, 0);
    assert_near(nf_reals(result, "estimate")[1], 5, 0.1);
    nf_result_free(result);
    free_surface(&made);
}

TEST(threads_do_not_change_a_bit) {
    nf_random random = {6};
    surface made = random_surface(&random, 6000, 2, BELL, 0.3);
    for (int interpolated = 0; interpolated < 2; interpolated++) {
        nf_options options = nf_default_options();
        options.at_data = 1, options.robust = 1, options.tolerance = 0.05 * interpolated;
        options.threads = 1;
        nf_result *one = must(nf_fit, &made.data, &options);
        options.threads = 5;
        nf_result *five = must(nf_fit, &made.data, &options);
        assert_memory_equal(nf_reals(one, "estimate"), nf_reals(five, "estimate"),
                            6000 * sizeof(double));
        assert_memory_equal(nf_reals(one, "lower"), nf_reals(five, "lower"), 6000 * sizeof(double));
        nf_result_free(one), nf_result_free(five);
    }
    free_surface(&made);
}

TEST(a_grid_runs_along_the_first_axis_first) {
    double x[] = {0, 1, 0, 1, 10, 10, 30, 30}, y[] = {1, 3, 61, 63};
    nf_data data = {.rows = 4, .x = x, .y = y, .predictors = 2};
    nf_options options = plain_options(1, NF_UNSET);
    options.bandwidth = 100, options.grid = 3, options.deriv = 1;
    nf_result *result = must(nf_fit, &data, &options);
    const double grid[] = {0, 0.5, 1, 0, 0.5, 1, 0, 0.5, 1, 10, 10, 10, 20, 20, 20, 30, 30, 30};
    assert_memory_equal(nf_reals(result, "x"), grid, sizeof grid);
    assert_int_equal(nf_number(result, "grid"), 3);
    assert_int_equal(nf_find_column(result->tables, "estimate")->width, 2);
    for (size_t i = 0; i < 9; i++) {
        assert_near(nf_reals(result, "estimate")[i], 2, 1e-9);
        assert_near(nf_reals(result, "estimate")[9 + i], 3, 1e-9);
        assert_false(nf_integers(result, "status")[i] & NF_EXTRAPOLATED);
    }
    nf_result_free(result);
}

TEST(dropped_rows_keep_their_places) {
    nf_random random = {7};
    surface made = random_surface(&random, 100, 2, EVEN, 0.3);
    made.data.weights = made.w;
    made.y[3] = NAN, made.x[100 + 5] = NAN, made.w[8] = 0, made.y[8] = 999;
    nf_options options = nf_default_options();
    options.at_data = 1, options.span = 0.5, options.extras = NF_RESIDUALS;
    nf_result *result = must(nf_fit, &made.data, &options);
    assert_int_equal(nf_number(result, "dropped"), 3);
    for (size_t i = 0; i < 100; i++) {
        double estimate = nf_reals(result, "estimate")[i];
        assert_true(i == 5 ? isnan(estimate) : fabs(estimate) < 2);
        assert_int_equal(!!isnan(nf_reals(result, "upper")[i]), i == 5);
        assert_int_equal(nf_integers(result, "status")[i] & NF_EMPTY, i == 5);
        if (i != 3 && i != 5 && i != 8)
            assert_near(nf_reals(result, "residual")[i], made.y[i] - estimate, 1e-12);
    }
    nf_result_free(result);
    free_surface(&made);
}

/* The hull of the corners of a simplex and of points within it is known. */
TEST(targets_outside_the_hull_are_extrapolated) {
    enum { ROWS = 500 };
    nf_random random = {8};
    for (size_t axes = 2; axes <= 4; axes++) {
        surface made = random_surface(&random, ROWS, axes, EVEN, 0.3);
        for (size_t i = 0; i < ROWS; i++)
            for (size_t axis = 0; axis < axes; axis++)
                made.x[axis * ROWS + i] =
                    i <= axes ? axis == i : made.x[axis * ROWS + i] / (double)axes;
        nf_options options = plain_options(0, 10);
        options.grid = axes == 2 ? 101 : 11;
        nf_result *result = must(nf_fit, &made.data, &options);
        size_t count = result->tables[0].rows;
        for (size_t i = 0; i < count; i++) {
            double sum = 0;
            for (size_t axis = 0; axis < axes; axis++)
                sum += nf_reals(result, "x")[axis * count + i];
            assert_int_equal(!!(nf_integers(result, "status")[i] & NF_EXTRAPOLATED), sum > 1.001);
        }
        nf_result_free(result);
        free_surface(&made);
    }
}

static void assert_target(const nf_data *data, nf_options options, double first, double second,
                          int status, double estimate) {
    options.at = (nf_list){(double[]){first, second}, 2};
    nf_result *result = must(nf_fit, data, &options);
    assert_int_equal(nf_integers(result, "status")[0], status);
    if (isnan(estimate))
        assert_true(isnan(nf_reals(result, "estimate")[0]));
    else
        assert_near(nf_reals(result, "estimate")[0], estimate, 1e-12);
    nf_result_free(result);
}

TEST(thin_windows_are_flagged_and_never_fail) {
    double on_a_line[] = {0, 0, 0, 1, 2, 3, 0, 0, 0, 1, 2, 3}, y[] = {1, 2, 6, 4, 5, 7};
    nf_data data = {.rows = 6, .x = on_a_line, .y = y, .predictors = 2};
    assert_target(&data, plain_options(2, 2), 0, 0, NF_REDUCED, 3);
    assert_target(&data, plain_options(0, 1), 1.5, 1.5, 0, 4.5);
    assert_target(&data, plain_options(0, 1), 1, 2, NF_EXTRAPOLATED, 4.5);
    nf_options options = plain_options(1, NF_UNSET);
    options.bandwidth = 0.1;
    assert_target(&data, options, 0.5, 0.5, NF_EMPTY, NAN);
    options.bandwidth = 9, options.kernel = NF_UNIFORM;
    assert_target(&data, options, 0.5, 0.5, NF_REDUCED, 25.0 / 6);
    options.deriv = 1;
    assert_target(&data, options, 0.5, 0.5, NF_REDUCED, NAN);
}

TEST(tiny_samples_give_their_own_values) {
    double x[] = {0, 1, 0, 0, 0, 1}, y[] = {4, 5, 7};
    for (size_t rows = 1; rows <= 3; rows++) {
        nf_data data = {.rows = rows, .x = x, .y = y, .predictors = 2};
        nf_options options = nf_default_options();
        options.at_data = 1, options.intervals = NF_PREDICTION;
        nf_result *result = must(nf_fit, &data, &options);
        assert_true(rows == 2 || fabs(nf_reals(result, "estimate")[0] - 4) < 1e-9);
        assert_true(rows == 2 || isnan(nf_reals(result, "lower")[0]));
        nf_result_free(result);
    }
}

static void assert_sane(const nf_result *result, int deriv) {
    const double *estimate = nf_reals(result, "estimate");
    const int32_t *status = nf_integers(result, "status");
    for (size_t i = 0; i < result->tables->rows; i++) {
        assert_true(isfinite(estimate[i]) ||
                    (status && status[i] & (NF_EMPTY | (deriv ? NF_REDUCED : 0))));
        assert_false(nf_reals(result, "lower")[i] > estimate[i]);
        assert_false(nf_reals(result, "upper")[i] < estimate[i]);
    }
}

TEST(small_and_degenerate_samples_always_give_an_answer) {
    nf_random random = {10};
    for (int round = 0; round < 1500; round++) {
        uint64_t bits = nf_random_bits(&random);
        size_t axes = 2 + bits % 3, rows = 1 + (bits >> 8) % 30;
        surface made = random_surface(&random, rows, axes, round % LAYOUTS, round % 5 ? 0.3 : 0);
        for (size_t i = 0; i < rows * axes && bits >> 16 & 1; i++)
            made.x[i] = round % 7 ? floor(2 * made.x[i]) : 3;
        made.data.weights = bits >> 17 & 1 ? made.w : NULL;
        nf_options options = nf_default_options();
        options.degree = (int)((bits >> 18) % 3), options.robust = (int)((bits >> 24) % 3);
        *(bits >> 30 & 1 ? &options.grid : &options.at_data) = bits >> 30 & 1 ? 2 : 1;
        options.span = bits >> 31 & 1 ? nf_random_uniform(&random) : NAN;
        options.extras = NF_RESIDUALS;
        made.data.predictors = axes - (bits >> 32 & 1);
        nf_result *result = must(nf_loess, &made.data, &options);
        assert_sane(result, 0);
        nf_result_free(result);

        made.data.predictors = axes;
        options.kernel = (int)((bits >> 33) % 7), options.deriv = options.degree && bits >> 40 & 1;
        options.intervals = options.deriv ? NF_CONFIDENCE : NF_PREDICTION;
        options.variance = bits >> 41 & 1 ? NF_CONSTANT : (int)((bits >> 42) % 4);
        if (isnan(options.span) && bits >> 44 & 1)
            options.bandwidth = nf_random_uniform(&random);
        result = must(nf_fit, &made.data, &options);
        assert_sane(result, options.deriv);
        nf_result_free(result);
        free_surface(&made);
    }
}

TEST(what_does_not_apply_is_refused_by_name) {
    static const char *const REFUSED[][3] = {{"degree", "auto", "degree=auto"},
                                             {"variance", "nn", "variance=nn"},
                                             {"variance", "hac", "hac"},
                                             {"bandwidth", "plugin", "plugin"},
                                             {"span", "rot", "rot"}};
    nf_random random = {9};
    surface made = random_surface(&random, 50, 2, EVEN, 0.3);
    for (size_t i = 0; i < sizeof REFUSED / sizeof *REFUSED; i++) {
        nf_options options = nf_default_options();
        options.neighbors = i == 0 ? 20 : NF_UNSET;
        assert_int_equal(nf_set_text(&options, REFUSED[i][0], REFUSED[i][1], NULL), NF_OK);
        must_fail(nf_fit, &made.data, &options, NF_BAD_OPTION, REFUSED[i][2]);
    }
    const double three[] = {1, 2, 3};
    nf_options options = plain_options(3, 20);
    must_fail(nf_fit, &made.data, &options, NF_BAD_OPTION, "degree above 2");
    options = nf_default_options(), options.deriv = 2;
    must_fail(nf_fit, &made.data, &options, NF_BAD_OPTION, "deriv above 1");
    options = nf_default_options(), options.quantile = (nf_list){(double[]){0.5}, 1};
    must_fail(nf_fit, &made.data, &options, NF_BAD_OPTION, "quantile");
    options = nf_default_options(), options.bandwidths = (nf_list){three, 3};
    must_fail(nf_fit, &made.data, &options, NF_BAD_OPTION, "3 bandwidths for 2 predictors");
    options = nf_default_options(), options.at = (nf_list){three, 3};
    must_fail(nf_fit, &made.data, &options, NF_BAD_OPTION, "2 numbers for each target");
    options = nf_default_options(), options.grid = 100000;
    must_fail(nf_fit, &made.data, &options, NF_BAD_OPTION, "1e+10 targets");
    options = nf_default_options(), options.bandwidth = 1, options.scale = 1;
    must_fail(nf_fit, &made.data, &options, NF_BAD_OPTION, "scale");
    made.x[50 + 4] = INFINITY;
    must_fail(nf_fit, &made.data, NULL, NF_BAD_DATA, "infinite");
    free_surface(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_problems_match_the_reference),
        cmocka_unit_test(large_windows_match_the_reference),
        cmocka_unit_test(origins_units_and_far_outliers_cost_nothing),
        cmocka_unit_test(robust_passes_follow_the_definition),
        cmocka_unit_test(robust_passes_keep_a_noisy_part_beside_a_flat_one),
        cmocka_unit_test(threads_do_not_change_a_bit),
        cmocka_unit_test(a_grid_runs_along_the_first_axis_first),
        cmocka_unit_test(dropped_rows_keep_their_places),
        cmocka_unit_test(targets_outside_the_hull_are_extrapolated),
        cmocka_unit_test(thin_windows_are_flagged_and_never_fail),
        cmocka_unit_test(tiny_samples_give_their_own_values),
        cmocka_unit_test(small_and_degenerate_samples_always_give_an_answer),
        cmocka_unit_test(what_does_not_apply_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
