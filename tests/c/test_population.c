/* Population targets against closed forms, and the boundary theorem. */
#include <string.h>

#include "base/random.h"
#include "support/check.h"

static const double UNIT[] = {0, 1};

static double flat(void *context, double x) {
    (void)context, (void)x;
    return 1;
}

static double rising(void *context, double x) {
    (void)context;
    return 0.5 + x;
}

static double exponential(void *context, double x) {
    (void)context;
    return exp(2 * x);
}

static double septic(void *context, double x) {
    (void)context;
    return pow(x + 0.5, 7);
}

static double step(void *place, double x) {
    return x > *(double *)place;
}

static double kink(void *place, double x) {
    return fabs(x - *(double *)place);
}

static double inverse_root(void *place, double x) {
    return 1 / sqrt(fabs(x - *(double *)place));
}

static double normal(void *context, double x) {
    (void)context;
    return exp(-x * x / 2);
}

static nf_options on_unit(const double *at, double bandwidth, int degree) {
    nf_options options = nf_default_options();
    options.support = (nf_list){UNIT, 2};
    options.at = (nf_list){at, 1};
    options.bandwidth = bandwidth;
    options.degree = degree;
    return options;
}

static double target_of(nf_population population, nf_options options, int32_t status) {
    nf_result *result;
    nf_error error;
    if (nf_population_target(&population, &options, &result, &error) != NF_OK)
        fail_msg("%s", error.message);
    double target = nf_reals(result, "target")[0];
    assert_int_equal(nf_integers(result, "status")[0], status);
    nf_result_free(result);
    return target;
}

/* (target - m(a)) / h tends to m'(a) μ1/μ0, and to -m'(b) μ1/μ0 at b, with an error of order h. */
TEST(a_local_mean_is_biased_at_first_order_at_either_end) {
    const double ratios[] = {
        [NF_EPANECHNIKOV] = 3.0 / 8,   [NF_BIWEIGHT] = 5.0 / 16, [NF_TRIWEIGHT] = 35.0 / 128,
        [NF_TRIANGULAR] = 1.0 / 3,     [NF_TRICUBE] = 7.0 / 22,  [NF_UNIFORM] = 0.5,
        [NF_GAUSSIAN] = sqrt(2 / M_PI)};
    for (int kernel = 0; kernel <= NF_GAUSSIAN; kernel++)
        for (int end = 0; end < 2; end++)
            for (int digits = 2; digits <= 6; digits++) {
                double h = pow(10, -digits), mean = exp(2 * UNIT[end]);
                double limit = (end ? -1 : 1) * 2 * mean * ratios[kernel];
                nf_options options = on_unit(&UNIT[end], h, 0);
                options.kernel = kernel;
                double even = target_of((nf_population){exponential, flat, NULL}, options, 0);
                double uneven = target_of((nf_population){exponential, rising, NULL}, options, 0);
                assert_near((even - mean) / h / limit, 1, 3 * h);
                assert_near((uneven - mean) / h / limit, 1, 3 * h);
            }
}

TEST(a_local_line_is_biased_at_second_order_at_either_end) {
    for (int end = 0; end < 2; end++)
        for (int digits = 2; digits <= 4; digits++) {
            double h = pow(10, -digits), mean = exp(2 * UNIT[end]);
            double target =
                target_of((nf_population){exponential, rising, NULL}, on_unit(&UNIT[end], h, 1), 0);
            assert_near((target - mean) / (h * h) / (2 * mean * -11 / 95), 1, 2 * h);
        }
}

TEST(polynomials_and_their_derivatives_are_reproduced) {
    double expected = pow(0.5, 7);
    for (int deriv = 0; deriv <= 7; deriv++) {
        nf_options options = on_unit(UNIT, 1, 7);
        options.deriv = deriv;
        assert_near(target_of((nf_population){septic, rising, NULL}, options, 0) / expected, 1,
                    1e-10);
        expected *= (7 - deriv) / 0.5;
    }
}

/* The kernel times the density is again normal, with variance s and mean t s / h². */
TEST(an_unbounded_support_matches_its_closed_form) {
    double at = 0.8, h = 0.5, s = h * h / (1 + h * h);
    nf_options options = on_unit(&at, h, 0);
    options.support.count = 0;
    options.kernel = NF_GAUSSIAN;
    assert_near(target_of((nf_population){exponential, normal, NULL}, options, 0),
                exp(2 * at * s / (h * h) + 2 * s), 1e-13);
}

TEST(jumps_and_kinks_are_found_wherever_they_lie) {
    nf_random random = {5};
    nf_options options = on_unit(UNIT, 1, 0);
    options.kernel = NF_UNIFORM;
    for (int trial = 0; trial < 500; trial++) {
        double c = nf_random_uniform(&random);
        assert_near(target_of((nf_population){step, flat, &c}, options, 0), 1 - c, 1e-12);
        assert_near(target_of((nf_population){kink, flat, &c}, options, 0), c * c - c + 0.5, 1e-12);
        assert_near(target_of((nf_population){rising, step, &c}, options, 0), 1 + c / 2, 1e-11);
    }
}

/* Doubles are dense enough near 0 to resolve a pole, and too sparse near 1. */
TEST(a_pole_is_resolved_or_flagged) {
    double pole = 0;
    nf_options options = on_unit(UNIT, 1e30, 0);
    assert_near(target_of((nf_population){rising, inverse_root, &pole}, options, 0), 5.0 / 6,
                1e-12);
    pole = 1;
    assert_near(target_of((nf_population){rising, inverse_root, &pole}, options, NF_UNCONVERGED),
                7.0 / 6, 1e-7);
}

TEST(targets_outside_the_support_are_flagged) {
    nf_population line = {rising, flat, NULL};
    assert_near(target_of(line, on_unit(&(double){1.1}, 0.5, 1), NF_EXTRAPOLATED), 1.6, 1e-13);
    assert_true(isnan(target_of(line, on_unit(&(double){2}, 0.5, 1), NF_EXTRAPOLATED | NF_EMPTY)));
}

TEST(bad_functions_and_options_are_named) {
    nf_result *result;
    nf_error error;
    nf_options options = on_unit(UNIT, 2, 1);
    options.support.count = 0;
    nf_population population = {flat, rising, NULL};
    assert_int_equal(nf_population_target(&population, &options, &result, &error), NF_BAD_DATA);
    assert_non_null(strstr(error.message, "density is -"));
    assert_null(result);
    options.bandwidth = NAN;
    assert_int_equal(nf_population_target(&population, &options, &result, &error), NF_BAD_OPTION);
    assert_non_null(strstr(error.message, "bandwidth"));
    assert_int_equal(nf_population_target(NULL, NULL, &result, NULL), NF_BAD_DATA);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_local_mean_is_biased_at_first_order_at_either_end),
        cmocka_unit_test(a_local_line_is_biased_at_second_order_at_either_end),
        cmocka_unit_test(polynomials_and_their_derivatives_are_reproduced),
        cmocka_unit_test(an_unbounded_support_matches_its_closed_form),
        cmocka_unit_test(jumps_and_kinks_are_found_wherever_they_lie),
        cmocka_unit_test(a_pole_is_resolved_or_flagged),
        cmocka_unit_test(targets_outside_the_support_are_flagged),
        cmocka_unit_test(bad_functions_and_options_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
