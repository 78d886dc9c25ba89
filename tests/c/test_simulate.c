/* Holds the engine to the theory, through nf_simulate and nf_conditional_error. */
#include "support/check.h"

#define LIST(...)                                                                                  \
    ((nf_list){(const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)})

static nf_options study(int replications) {
    nf_options options = nf_default_options();
    options.replications = replications;
    options.intervals = NF_NO_INTERVALS;
    return options;
}

/* For degree 0 and then degree 1, the table has the bias's slope and then the spread's. */
static void check_rates(nf_design design, double at, nf_list bandwidths, double rate_of_degree_0) {
    const double rates[] = {rate_of_degree_0, -0.5, 2, -0.5};
    nf_options options = study(400);
    options.design = (int)design;
    options.at = (nf_list){&at, 1};
    options.bandwidths = bandwidths;
    options.rows = LIST(2000, 8000);
    options.sigma = LIST(3);
    nf_result *result = must(nf_simulate, NULL, &options);
    const double *slope = nf_reals(result, "slope"), *error = nf_reals(result, "slope_error");
    for (size_t i = 0; i < 4; i++) {
        assert_true(error[i] < 0.05);
        /* Terms of the next order in h bend the lines by under 0.03. */
        assert_near(slope[i], rates[i], 3 * error[i] + 0.03);
        assert_near(nf_reals(result, "population_slope")[i], rates[i], 0.03);
        assert_near(nf_reals(result, "asymptotic_slope")[i], rates[i], 1e-9);
    }
    nf_result_free(result);
}

TEST(bias_and_spread_fall_at_the_rates_of_the_theorem) {
    static const nf_design DESIGNS[] = {NF_DESIGN_UNIFORM, NF_DESIGN_RISING};
    for (size_t i = 0; i < 2; i++) {
        check_rates(DESIGNS[i], 0, LIST(0.01, 0.04), 1);
        check_rates(DESIGNS[i], 1, LIST(0.01, 0.04), 1);
        /* Inside, a local mean's bias stands out from chance only in wider windows. */
        check_rates(DESIGNS[i], 0.5, LIST(0.08, 0.16, 0.32), 2);
    }
}

/* The population's values are limits in n, so a few percent are allowed beside the errors. */
TEST(every_model_agrees_with_its_population) {
    for (int model = 0; model <= NF_MEAN_BUMP; model++) {
        nf_options options = study(500);
        options.mean = model;
        options.design = model % 4;
        options.noise = (model + 2) % 4;
        options.deriv = model % 2;
        options.at = LIST(0, 0.1, 0.6);
        options.bandwidth = 0.3;
        options.rows = LIST(2000);
        nf_result *result = must(nf_simulate, NULL, &options);
        for (size_t i = 0; i < result->tables->rows; i++) {
            double bias = nf_reals(result, "population_bias")[i];
            double spread = nf_reals(result, "population_spread")[i];
            assert_near(nf_reals(result, "bias")[i], bias,
                        4 * nf_reals(result, "bias_error")[i] + 0.02 * fabs(bias) + 1e-12);
            assert_near(nf_reals(result, "spread")[i], spread,
                        4 * nf_reals(result, "spread_error")[i] + 0.02 * spread);
        }
        nf_result_free(result);
    }
}

TEST(population_values_tend_to_the_asymptotic_ones) {
    static const int MEANS[] = {NF_MEAN_EXPONENTIAL, NF_MEAN_SINE, NF_MEAN_BUMP};
    for (int model = 0; model < 6; model++) {
        nf_options options = study(2);
        options.mean = MEANS[model % 3];
        options.design = NF_DESIGN_SKEWED;
        options.noise = NF_NOISE_GROWING;
        options.deriv = model / 3;
        options.degrees = LIST(1, 2);
        options.at = LIST(0.0005, 0.37);
        options.bandwidth = 0.002;
        options.sigma = LIST(100);
        options.rows = LIST(10);
        nf_result *result = must(nf_simulate, NULL, &options);
        /* The sine's even derivatives vanish at 0, so only its inner target counts. */
        for (size_t i = options.mean == NF_MEAN_SINE ? 2 : 0; i < result->tables->rows; i++) {
            assert_near(nf_reals(result, "population_bias")[i] /
                            nf_reals(result, "asymptotic_bias")[i],
                        1, 0.05);
            assert_near(nf_reals(result, "population_spread")[i] /
                            nf_reals(result, "asymptotic_spread")[i],
                        1, 0.005);
        }
        nf_result_free(result);
    }
}

TEST(on_a_fixed_design_the_variance_is_sigma_squared_times_the_sum_of_squared_weights) {
    enum { ROWS = 60, TARGETS = 3 };
    const double sigma = 0.7, at[TARGETS] = {0, 0.1, 0.5};
    double x[ROWS], mean[ROWS], truth[TARGETS];
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = (double)i / (ROWS - 1);
        mean[i] = exp(2 * x[i]);
    }
    for (size_t t = 0; t < TARGETS; t++)
        truth[t] = exp(2 * at[t]);
    nf_data data = {.rows = ROWS, .x = x, .y = mean};
    nf_options options = nf_default_options();
    options.at = (nf_list){at, TARGETS};
    options.bandwidth = 0.25;
    options.degree = 1;
    nf_result *weights = must(nf_prediction_weights, &data, &options);
    options.sigma = (nf_list){&sigma, 1};
    nf_options plan = options;
    options.truth = (nf_list){truth, TARGETS};
    nf_result *exact = must(nf_conditional_error, &data, &options);
    plan.design = NF_DESIGN_EVEN;
    plan.rows = LIST(ROWS);
    plan.replications = 20000;
    plan.intervals = NF_NO_INTERVALS;
    nf_result *measured = must(nf_simulate, NULL, &plan);
    for (size_t t = 0; t < TARGETS; t++) {
        const double *weight = nf_reals(weights, "weight") + t * ROWS;
        double variance = 0, bias = -truth[t];
        for (size_t i = 0; i < ROWS; i++) {
            variance += pow(sigma * weight[i], 2);
            bias += weight[i] * mean[i];
        }
        assert_near(nf_reals(exact, "variance")[t] / variance, 1, 1e-8);
        assert_near(nf_reals(exact, "bias")[t], bias, 1e-12);
        assert_near(nf_reals(exact, "mse")[t], bias * bias + variance, 1e-8);
        assert_near(nf_reals(measured, "bias")[t], bias, 1e-12);
        /* Three Monte Carlo errors, which for normal noise are 1/√(2 × 20000). */
        assert_near(nf_reals(measured, "spread")[t] / sqrt(variance), 1, 0.015);
        assert_near(nf_reals(measured, "spread_error")[t] / sqrt(variance), 0.005, 0.0003);
    }
    nf_result_free(weights);
    nf_result_free(exact);
    nf_result_free(measured);
}

TEST(each_row_may_have_its_own_sigma) {
    const double x[] = {2, 0, NAN, 1}, mean[] = {4, 0, 9, 1};
    nf_data data = {.rows = 4, .x = x, .y = mean};
    nf_options options = nf_default_options();
    options.at = LIST(NAN, 0);
    options.bandwidth = 1;
    options.kernel = NF_UNIFORM;
    options.degree = 0;
    options.sigma = LIST(100, 3, NAN, 4);
    nf_result *result = must(nf_conditional_error, &data, &options);
    assert_true(isnan(nf_reals(result, "variance")[0]));
    assert_near(nf_reals(result, "variance")[1], 25.0 / 4, 1e-8);
    assert_near(nf_reals(result, "sum_of_squares")[1], 0.5, 1e-8);
    assert_near(nf_reals(result, "expected")[1], 0.5, 1e-12);
    assert_null(nf_reals(result, "bias"));
    nf_result_free(result);

    options.sigma = LIST(1, 2);
    must_fail(nf_conditional_error, &data, &options, NF_BAD_OPTION, "one per row");
    options.sigma = LIST(-1);
    must_fail(nf_conditional_error, &data, &options, NF_BAD_OPTION, "sigma");
    options.truth = LIST(1);
    options.sigma.count = 0;
    must_fail(nf_conditional_error, &data, &options, NF_BAD_OPTION, "one per target");
    must_fail(nf_conditional_error, &data, NULL, NF_BAD_OPTION, "bandwidth, span or neighbors");
}

TEST(real_intervals_cover_at_the_boundary_and_inside) {
    nf_options options = nf_default_options();
    options.degree = 1;
    options.bandwidth = 0.2;
    options.rows = LIST(500);
    options.level = 0.9;
    options.replications = 600;
    nf_result *result = must(nf_simulate, NULL, &options);
    for (size_t i = 0; i < 2; i++) {
        double coverage = nf_reals(result, "coverage")[i];
        assert_near(coverage, 0.91, 0.055);
        assert_near(nf_reals(result, "coverage_error")[i], sqrt(coverage * (1 - coverage) / 600),
                    1e-15);
    }
    nf_result_free(result);
}

static double spread_with(nf_options options, size_t row) {
    nf_result *result = must(nf_simulate, NULL, &options);
    double spread = nf_reals(result, "spread")[row];
    nf_result_free(result);
    return spread;
}

TEST(only_the_seed_changes_a_setting_s_figures) {
    nf_options options = study(100);
    options.threads = 1;
    double first = spread_with(options, 1);
    options.threads = 3;
    assert_near(spread_with(options, 1), first, 0);
    options.bandwidth = 0.1;
    assert_near(spread_with(options, 0), first, 0);
    options.seed = 2;
    assert_true(spread_with(options, 0) != first);
}

TEST(thin_samples_are_counted) {
    nf_options options = study(200);
    options.rows = LIST(10);
    options.bandwidth = 0.1;
    nf_result *result = must(nf_simulate, NULL, &options);
    /* No row falls in [0, 0.1] with probability 0.9^10 = 0.35. */
    assert_in_range(nf_integers(result, "samples")[0], 110, 150);
    assert_true(nf_integers(result, "flagged")[0] >= 200 - nf_integers(result, "samples")[0]);
    assert_int_equal(result->notice_count, 1);
    assert_true(isnan(nf_reals(result, "slope")[0]));
    nf_result_free(result);
}

static bool cancel(void *context, const char *stage, double fraction) {
    (void)context, (void)stage, (void)fraction;
    return true;
}

TEST(bad_plans_are_refused_and_long_ones_can_be_cancelled) {
    nf_options options = study(1000000);
    options.progress = cancel;
    must_fail(nf_simulate, NULL, &options, NF_CANCELLED, "cancelled");
    options.at = LIST(2);
    must_fail(nf_simulate, NULL, &options, NF_BAD_OPTION, "at must be from 0 to 1");
    options.at = LIST(0, 0);
    must_fail(nf_simulate, NULL, &options, NF_BAD_OPTION, "twice");
    options.at.count = 0;
    options.rows = LIST(10.5);
    must_fail(nf_simulate, NULL, &options, NF_BAD_OPTION, "rows must be");
    options.deriv = 2;
    options.degrees = LIST(1, 2);
    must_fail(nf_simulate, NULL, &options, NF_BAD_OPTION, "degree must be");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bias_and_spread_fall_at_the_rates_of_the_theorem),
        cmocka_unit_test(every_model_agrees_with_its_population),
        cmocka_unit_test(population_values_tend_to_the_asymptotic_ones),
        cmocka_unit_test(
            on_a_fixed_design_the_variance_is_sigma_squared_times_the_sum_of_squared_weights),
        cmocka_unit_test(each_row_may_have_its_own_sigma),
        cmocka_unit_test(real_intervals_cover_at_the_boundary_and_inside),
        cmocka_unit_test(only_the_seed_changes_a_setting_s_figures),
        cmocka_unit_test(thin_samples_are_counted),
        cmocka_unit_test(bad_plans_are_refused_and_long_ones_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
