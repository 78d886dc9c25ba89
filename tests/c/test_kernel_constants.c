/* Kernel constants against published values and closed forms. */
#include "kernel/constants.h"
#include "support/check.h"

static nf_result *constants(nf_kernel kernel, int degree, int deriv, double boundary) {
    nf_options options = nf_default_options();
    options.kernel = (int)kernel;
    options.degree = degree;
    options.deriv = deriv;
    options.boundary = boundary;
    return must(nf_kernel_constants, NULL, &options);
}

static const double *column(const nf_result *result, const char *table, const char *name) {
    return nf_find_column(nf_find_table(result, table), name)->values;
}

/* As the R package locpol lists them, to six decimals. */
TEST(interior_constants_are_the_published_ones) {
    static const struct {
        nf_kernel kernel;
        double roughness, second_moment;
    } PUBLISHED[] = {{NF_GAUSSIAN, 0.282095, 1},         {NF_TRIANGULAR, 0.666667, 0.166667},
                     {NF_EPANECHNIKOV, 0.6, 0.2},        {NF_BIWEIGHT, 0.714286, 0.142857},
                     {NF_TRIWEIGHT, 0.815851, 0.111111}, {NF_TRICUBE, 0.708502, 0.144033}};
    for (size_t i = 0; i < sizeof PUBLISHED / sizeof *PUBLISHED; i++) {
        nf_result *result = constants(PUBLISHED[i].kernel, 1, 0, NAN);
        double roughness = nf_number(result, "variance_constant");
        const double *moments = nf_reals(result, "moment");
        assert_near(moments[0], 1, 1e-15);
        assert_near(moments[1], 0, 0);
        assert_near(moments[2], PUBLISHED[i].second_moment, 5e-7);
        assert_near(roughness, PUBLISHED[i].roughness, 5e-7);
        assert_near(nf_reals(result, "squared_moment")[0], roughness, 1e-15);
        assert_near(nf_number(result, "bias_constant"), moments[2] / 2, 1e-15);
        assert_near(nf_number(result, "bandwidth_constant"),
                    pow(roughness / (moments[2] * moments[2]), 0.2), 1e-14);
        assert_near(nf_number(result, "negative_mass"), 0, 0);
        nf_result_free(result);
    }
}

static double published_boundary_kernel(nf_kernel kernel, double u) {
    return kernel == NF_UNIFORM      ? 4 - 6 * u
           : kernel == NF_TRIANGULAR ? 6 * (1 - 2 * u) * (1 - u)
                                     : 6.0 / 19 * (16 - 30 * u) * (1 - u * u);
}

/* As the R package RDHonest lists them. */
TEST(boundary_constants_are_the_published_ones) {
    static const struct {
        nf_kernel kernel;
        double second_moment, roughness;
    } PUBLISHED[] = {{NF_UNIFORM, -0.16666667, 4},
                     {NF_TRIANGULAR, -0.1, 4.8},
                     {NF_EPANECHNIKOV, -0.11578947, 4.4979818}};
    for (size_t i = 0; i < sizeof PUBLISHED / sizeof *PUBLISHED; i++) {
        nf_result *result = constants(PUBLISHED[i].kernel, 1, 0, 0);
        assert_near(nf_reals(result, "equivalent_moment")[2], PUBLISHED[i].second_moment, 5e-9);
        assert_near(2 * nf_number(result, "bias_constant"), PUBLISHED[i].second_moment, 5e-9);
        assert_near(nf_number(result, "variance_constant"), PUBLISHED[i].roughness, 5e-8);
        const double *u = nf_reals(result, "u"), *values = nf_reals(result, "equivalent");
        for (size_t j = 0; j < nf_find_table(result, "equivalent")->rows; j++)
            assert_near(values[j], published_boundary_kernel(PUBLISHED[i].kernel, u[j]), 1e-13);
        nf_result_free(result);
    }
}

TEST(negative_mass_and_relative_variance_at_a_boundary) {
    nf_result *result = constants(NF_UNIFORM, 1, 0, 0);
    assert_near(nf_number(result, "negative_mass"), 1.0 / 3, 1e-14); /* of 4 - 6u */
    assert_near(nf_number(result, "relative_variance"), 8, 1e-13);
    nf_result_free(result);
}

/* On [0, 1] the uniform kernel's moment matrix is half of Hilbert's. */
TEST(degree_seven_is_accurate) {
    nf_result *result = constants(NF_UNIFORM, 7, 0, 0);
    const double *matrix = column(result, "matrix", "moment");
    const double *inverse = column(result, "matrix", "inverse");
    assert_near(matrix[3 * 8 + 6], 0.5 / 10, 1e-16);
    assert_near(nf_number(result, "variance_constant"), 64, 1e-12);
    assert_near(inverse[0] / 2, 64, 1e-12);
    assert_near(inverse[7] / 2, -51480, 1e-8);
    assert_near(inverse[63] / 2, 176679360, 1e-4);
    nf_result_free(result);
}

TEST(gaussian_moments_match_their_closed_forms) {
    double whole[9], half[2];
    nf_kernel_moments(NF_GAUSSIAN, 1, -INFINITY, INFINITY, 8, whole);
    nf_kernel_moments(NF_GAUSSIAN, 1, -0.7, INFINITY, 1, half);
    assert_near(whole[4], 3, 1e-14);
    assert_near(whole[8], 105, 1e-10); /* the tails past 9 hold 1e-11 */
    assert_near(half[0], erfc(-0.7 / sqrt(2)) / 2, 1e-15);
    assert_near(half[1], exp(-0.245) / sqrt(2 * M_PI), 1e-15);
}

/* ∫ u^j K* is ν! for j = ν, and 0 for any other j up to the degree. */
TEST(equivalent_kernels_reproduce_polynomials) {
    for (nf_kernel kernel = 0; kernel <= NF_GAUSSIAN; kernel++)
        for (int degree = 0; degree <= NF_MAX_DEGREE; degree++)
            for (int deriv = 0; deriv <= degree; deriv++) {
                double moments[2 * NF_MAX_DEGREE + 1];
                nf_equivalent_kernel limit = nf_equivalent(kernel, degree, deriv, -0.3, INFINITY);
                nf_kernel_moments(kernel, 1, -0.3, INFINITY, 2 * degree, moments);
                for (int j = 0; j <= degree; j++) {
                    double sum = 0, size = 0;
                    for (int k = 0; k <= degree; k++) {
                        sum += limit.polynomial.power[k] * moments[j + k];
                        size += fabs(limit.polynomial.power[k] * moments[j + k]);
                    }
                    assert_near(sum, j == deriv ? tgamma(deriv + 1) : 0, 1e-13 * size);
                }
            }
}

TEST(an_even_degree_matches_the_next_only_in_the_interior) {
    nf_equivalent_kernel even = nf_equivalent(NF_TRICUBE, 2, 0, -2, 1);
    nf_equivalent_kernel odd = nf_equivalent(NF_TRICUBE, 3, 0, -INFINITY, INFINITY);
    assert_int_equal(even.bias_order, 4);
    assert_int_equal(odd.bias_order, 4);
    assert_near(even.bias, odd.bias, 1e-16);
    assert_near(even.variance, odd.variance, 1e-14);
    assert_int_equal(nf_equivalent(NF_TRICUBE, 2, 0, -0.9, 1).bias_order, 3);
}

TEST(bandwidths_convert_between_kernels) {
    nf_options options = nf_default_options();
    options.kernel = NF_GAUSSIAN;
    options.bandwidth = 2;
    nf_result *result = must(nf_kernel_constants, NULL, &options);
    double factor = pow(15 * 2 * sqrt(M_PI), 0.2);
    assert_near(nf_reals(result, "factor")[NF_EPANECHNIKOV], factor, 1e-14);
    assert_near(nf_reals(result, "bandwidth")[NF_EPANECHNIKOV], 2 * factor, 1e-14);
    assert_near(nf_reals(result, "factor")[NF_GAUSSIAN], 1, 0);
    assert_near(nf_reals(result, "efficiency")[NF_GAUSSIAN], 0.6 * sqrt(0.2) * 2 * sqrt(M_PI),
                1e-14);
    nf_result_free(result);
}

TEST(bad_options_are_refused) {
    nf_options options = nf_default_options();
    options.support = (nf_list){(double[]){1, 0}, 2};
    must_fail(nf_kernel_constants, NULL, &options, NF_BAD_OPTION, "lower first");
    options.support = (nf_list){(double[]){1, 2}, 2};
    must_fail(nf_kernel_constants, NULL, &options, NF_BAD_OPTION, "overlap");
    options.boundary = 0;
    must_fail(nf_kernel_constants, NULL, &options, NF_BAD_OPTION, "with boundary");
    options = nf_default_options();
    options.degree = NF_DEGREE_AUTO;
    must_fail(nf_kernel_constants, NULL, &options, NF_BAD_OPTION, "degree");
    options.degree = 1;
    options.boundary = -1;
    must_fail(nf_kernel_constants, NULL, &options, NF_BAD_OPTION, "boundary");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interior_constants_are_the_published_ones),
        cmocka_unit_test(boundary_constants_are_the_published_ones),
        cmocka_unit_test(negative_mass_and_relative_variance_at_a_boundary),
        cmocka_unit_test(degree_seven_is_accurate),
        cmocka_unit_test(gaussian_moments_match_their_closed_forms),
        cmocka_unit_test(equivalent_kernels_reproduce_polynomials),
        cmocka_unit_test(an_even_degree_matches_the_next_only_in_the_interior),
        cmocka_unit_test(bandwidths_convert_between_kernels),
        cmocka_unit_test(bad_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
