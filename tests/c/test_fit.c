/* What nf_fit promises beyond each estimate's value. */
#include <string.h>

#include "support/check.h"
#include "support/designs.h"

enum { ROWS = 3000, RESPONSES = 20 };

static double x[ROWS], y[RESPONSES * ROWS], w[ROWS];

static nf_data draw(design kind, size_t responses) {
    nf_random random = {kind};
    draw_design(kind, &random, ROWS, x);
    for (size_t r = 0; r < responses; r++)
        draw_response(&random, ROWS, x, y + r * ROWS);
    for (size_t i = 0; i < ROWS; i++)
        w[i] = nf_random_uniform(&random);
    return (nf_data){.rows = ROWS, .x = x, .y = y, .responses = responses};
}

static nf_options estimates_only(void) {
    nf_options options = nf_default_options();
    options.intervals = NF_NO_INTERVALS;
    return options;
}

static double polynomial(double at, int degree, int deriv) {
    double sum = 0;
    for (int power = deriv; power <= degree; power++)
        sum += cos(power) * tgamma(power + 1) / tgamma(power - deriv + 1) * pow(at, power - deriv);
    return sum;
}

TEST(polynomials_are_reproduced_up_to_the_boundary) {
    nf_data data = draw(UNIFORM_X, 1);
    for (int degree = 0; degree <= NF_MAX_DEGREE; degree++) {
        for (size_t i = 0; i < ROWS; i++)
            y[i] = polynomial(x[i], degree, 0);
        for (int kernel = 0; kernel <= NF_GAUSSIAN; kernel++) {
            nf_options options = estimates_only();
            options.kernel = kernel;
            options.degree = degree;
            options.deriv = kernel % (degree + 1);
            options.span = 0.6;
            nf_result *result = must(nf_fit, &data, &options);
            /* Each derivative magnifies the rounding of y. */
            for (size_t i = 0; i < 200; i++)
                assert_near(nf_reals(result, "estimate")[i],
                            polynomial(nf_reals(result, "x")[i], degree, options.deriv),
                            1e-11 * pow(12, options.deriv));
            assert_near(nf_number(result, "flagged"), 0, 0);
            nf_result_free(result);
        }
    }
}

TEST(steps_of_a_tenth_behave_as_steps_of_one) {
    nf_data data = draw(UNIFORM_X, 1);
    const double origins[] = {0, -150, 1.7e9};
    for (size_t origin = 0; origin < 3; origin++) {
        for (size_t i = 0; i < ROWS; i++)
            x[i] = origins[origin] + 0.1 * (double)i;
        for (int by_count = 0; by_count < 2; by_count++) {
            nf_options options = estimates_only();
            options.kernel = NF_UNIFORM;
            options.at_data = 1;
            options.bandwidth = by_count ? NAN : 0.3;
            options.neighbors = by_count ? 6 : NF_UNSET;
            nf_result *result = must(nf_fit, &data, &options);
            for (size_t i = 3; i < ROWS - 3; i++)
                assert_int_equal(nf_integers(result, "count")[i], 7);
            nf_result_free(result);
        }
    }
}

TEST(a_slope_inside_one_cluster_is_unstable) {
    nf_data data = draw(UNIFORM_X, 1);
    data.rows = 30;
    nf_options options = estimates_only();
    options.degree = options.deriv = 1;
    options.bandwidth = 1;
    options.at = (nf_list){x, 1};
    for (int tight = 0; tight < 2; tight++) {
        nf_result *result = must(nf_fit, &data, &options);
        assert_int_equal(nf_integers(result, "status")[0], tight ? NF_UNSTABLE : 0);
        nf_result_free(result);
        for (size_t i = 0; i < data.rows; i++)
            x[i] *= 0.01;
    }
}

TEST(targets_keep_their_order_and_their_bandwidths) {
    nf_data data = draw(UNIFORM_X, 1);
    const double at[] = {0.9, NAN, -0.01, 0.5, 7}, bandwidths[] = {0.1, 0.2, 0.3, 0.4, 0.5};
    const int32_t status[] = {0, NF_EMPTY, NF_EXTRAPOLATED, 0, NF_EMPTY | NF_EXTRAPOLATED};
    nf_options options = estimates_only();
    options.at = (nf_list){at, 5};
    options.bandwidths = (nf_list){bandwidths, 5};
    nf_result *result = must(nf_fit, &data, &options);
    assert_memory_equal(nf_integers(result, "status"), status, sizeof status);
    assert_near(nf_reals(result, "bandwidth")[2], 0.3, 0);
    assert_near(nf_reals(result, "estimate")[0], sin(5.4), 0.1);
    assert_string_equal(result->notices[0], "3 of 5 targets are flagged: 2 empty, 2 extrapolated");
    nf_result_free(result);
    options.bandwidths.count = 4;
    must_fail(nf_fit, &data, &options, NF_BAD_OPTION, "4 bandwidths for 5 targets");
}

TEST(the_scale_of_the_weights_changes_nothing) {
    nf_data data = draw(GAPPED_X, 1);
    data.weights = w;
    nf_result *plain = must(nf_fit, &data, NULL);
    for (size_t i = 0; i < ROWS; i++)
        w[i] *= 3e200;
    nf_result *scaled = must(nf_fit, &data, NULL);
    for (size_t i = 0; i < 40; i++)
        assert_near(nf_reals(scaled, "upper")[i], nf_reals(plain, "upper")[i], 1e-7);
    nf_result_free(plain);
    nf_result_free(scaled);
}

TEST(each_response_is_fitted_as_if_alone) {
    for (int variant = 0; variant < 4; variant++) {
        nf_data data = draw(LOGNORMAL_X, RESPONSES);
        for (size_t r = 0; variant && r < RESPONSES; r++)
            y[r * ROWS + r % 3] = r % 4 ? NAN : 0;
        nf_options options = variant == 2 ? nf_default_options() : estimates_only();
        options.span = 0.2;
        options.robust = variant == 3;
        options.at_data = variant % 2 ? 1 : NF_UNSET;
        nf_result *all = must(nf_fit, &data, &options);
        size_t targets = all->tables[0].rows;
        options.at_data = NF_UNSET;
        options.at = (nf_list){nf_reals(all, "x"), targets};
        const char *column = variant == 2 ? "upper" : "estimate";
        for (size_t r = 0; r < RESPONSES; r++) {
            nf_result *alone =
                must(nf_fit, &(nf_data){.rows = ROWS, .x = x, .y = y + r * ROWS}, &options);
            for (size_t i = 0; i < targets; i++)
                assert_near(nf_reals(all, column)[r * targets + i], nf_reals(alone, column)[i],
                            1e-7);
            assert_memory_equal(nf_integers(all, "count") + r * targets,
                                nf_integers(alone, "count"), targets * sizeof(int32_t));
            nf_result_free(alone);
        }
        nf_result_free(all);
    }
}

TEST(bad_data_is_named) {
    nf_data data = draw(UNIFORM_X, 1);
    data.weights = w;
    w[6] = -2;
    must_fail(nf_fit, &data, NULL, NF_BAD_DATA, "weight is negative (-2) in row 7");
    memset(w, 0, sizeof w);
    must_fail(nf_fit, &data, NULL, NF_BAD_DATA, "no rows");
    x[ROWS - 1] = -INFINITY;
    must_fail(nf_fit, &data, NULL, NF_BAD_DATA, "x is infinite in row 3000");
    data.y = NULL;
    must_fail(nf_fit, &data, NULL, NF_BAD_DATA, "y is missing");
    must_fail(nf_fit, NULL, NULL, NF_BAD_DATA, "no rows");
}

TEST(bad_options_are_named) {
    nf_data data = draw(UNIFORM_X, 1);
    nf_options options = nf_default_options();
    nf_error error;
    assert_int_equal(nf_set_text(&options, "kernel", "cosine", &error), NF_BAD_OPTION);
    assert_non_null(strstr(error.message, "tricube"));
    assert_int_equal(nf_set_text(&options, "intervals", "none,band", &error), NF_BAD_OPTION);
    assert_int_equal(nf_set_numbers(&options, "degree", (double[]){1.5}, 1, &error), NF_BAD_OPTION);
    assert_int_equal(nf_set_numbers(&options, "spam", (double[]){1}, 1, &error), NF_BAD_OPTION);
    assert_int_equal(nf_set_text(&options, "intervals", "prediction, band", &error), NF_OK);
    assert_int_equal(options.intervals, NF_PREDICTION | NF_BAND);
    options.span = 1.5;
    must_fail(nf_fit, &data, &options, NF_BAD_OPTION, "span must be above 0 and at most 1");
    options.span = options.bandwidth = 0.5;
    must_fail(nf_fit, &data, &options, NF_BAD_OPTION, "only one of bandwidth, span and neighbors");
    options = nf_default_options();
    options.degree = 1;
    options.deriv = 2;
    must_fail(nf_fit, &data, &options, NF_BAD_OPTION, "deriv (2) cannot exceed degree (1)");
    options.deriv = 0;
    options.cutoff = 0;
    must_fail(nf_fit, &data, &options, NF_BAD_OPTION, "cutoff");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(polynomials_are_reproduced_up_to_the_boundary),
        cmocka_unit_test(steps_of_a_tenth_behave_as_steps_of_one),
        cmocka_unit_test(a_slope_inside_one_cluster_is_unstable),
        cmocka_unit_test(targets_keep_their_order_and_their_bandwidths),
        cmocka_unit_test(the_scale_of_the_weights_changes_nothing),
        cmocka_unit_test(each_response_is_fitted_as_if_alone),
        cmocka_unit_test(bad_data_is_named),
        cmocka_unit_test(bad_options_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
