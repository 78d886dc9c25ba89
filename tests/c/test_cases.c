/* Small inputs that break other smoothers (tests/cases), and published fits. */
#include <stdio.h>
#include <string.h>

#include "support/check.h"

static double x[CSV_MOST_ROWS], y[CSV_MOST_ROWS], w[CSV_MOST_ROWS];

static nf_data load(const char *name) {
    char path[128];
    (void)snprintf(path, sizeof path, "tests/cases/%s.csv", name);
    nf_data data = {.rows = read_column(path, "x", x), .x = x, .y = y};
    read_column(path, "y", y);
    if (strcmp(name, "zero_weights") == 0) {
        read_column(path, "w", w);
        data.weights = w;
    }
    return data;
}

static nf_options with_span(double span, int degree, int robust) {
    nf_options options = nf_default_options();
    options.span = span;
    options.degree = degree;
    options.robust = robust;
    options.intervals = NF_NO_INTERVALS;
    return options;
}

static nf_options at_rows(nf_options options) {
    options.at_data = 1;
    return options;
}

typedef struct point_fit {
    double estimate;
    int32_t status;
} point_fit;

static point_fit fit_at(const nf_data *data, nf_options options, double at) {
    options.at = (nf_list){&at, 1};
    nf_result *result = must(nf_fit, data, &options);
    point_fit fit = {nf_reals(result, "estimate")[0], nf_integers(result, "status")[0]};
    nf_result_free(result);
    return fit;
}

static void assert_estimates(const nf_data *data, nf_options options, const double *expected,
                             size_t first, double tolerance) {
    nf_result *result = must(nf_fit, data, &options);
    for (size_t i = first; i < result->tables[0].rows; i++)
        assert_near(nf_reals(result, "estimate")[i], expected[i], tolerance);
    nf_result_free(result);
}

TEST(values_computed_to_80_digits) {
    static double degree[CSV_MOST_ROWS], span[CSV_MOST_ROWS], robust[CSV_MOST_ROWS],
        at[CSV_MOST_ROWS], estimate[CSV_MOST_ROWS];
    const char *path = "tests/cases/expected.csv";
    size_t count = read_column(path, "degree", degree);
    read_column(path, "span", span);
    read_column(path, "robust", robust);
    read_column(path, "at", at);
    read_column(path, "estimate", estimate);
    FILE *file = fopen(PROJECT_ROOT "/tests/cases/expected.csv", "r");
    char line[256];
    assert_non_null(fgets(line, sizeof line, file));
    for (size_t i = 0; i < count; i++) {
        assert_non_null(fgets(line, sizeof line, file));
        line[strcspn(line, ".")] = '\0';
        nf_data data = load(line);
        point_fit fit = fit_at(&data, with_span(span[i], (int)degree[i], (int)robust[i]), at[i]);
        assert_near(fit.estimate, estimate[i], 1e-9 * fmax(1, fabs(estimate[i])));
    }
    (void)fclose(file);
}

TEST(ties_are_averaged_and_never_empty) {
    nf_data data = load("ties_zero_width");
    nf_options options = with_span(0.3, 1, 0);
    assert_int_equal(fit_at(&data, options, 0).status, NF_REDUCED);
    nf_result *result = must(nf_fit, &data, &options);
    for (size_t i = 0; i < 200; i++)
        assert_true(isfinite(nf_reals(result, "estimate")[i]));
    nf_result_free(result);
    data = load("ties_counts_quadratic");
    assert_int_equal(fit_at(&data, with_span(0.3, 2, 0), -2.60206).status, NF_REDUCED);
}

TEST(near_ties_are_flagged_and_tame) {
    nf_data data = load("near_ties");
    for (int i = 0; i < 2; i++) {
        point_fit fit = fit_at(&data, with_span(0.75, 2, 0), i ? 0.2 : 0.115);
        assert_int_not_equal(fit.status, 0);
        assert_near(fit.estimate, 0, 1);
    }
}

TEST(a_gap_is_empty_for_a_bandwidth) {
    nf_data data = load("gap");
    nf_options options = with_span(NAN, 1, 0);
    options.bandwidth = 3;
    point_fit fit = fit_at(&data, options, 180);
    assert_int_equal(fit.status, NF_EMPTY);
    assert_true(isnan(fit.estimate));
}

TEST(origin_and_units_do_not_matter_to_selectors) {
    static double expected[200];
    for (int selector = NF_AUTO; selector <= NF_AICC; selector++) {
        nf_options options = with_span(NAN, 1, 0);
        options.bandwidth_selector = selector;
        nf_data data = load("epoch_nanos");
        nf_result *result = must(nf_fit, &data, (nf_options[]){at_rows(options)});
        memcpy(expected, nf_reals(result, "estimate"), data.rows * sizeof *expected);
        nf_result_free(result);
        for (size_t i = 0; i < data.rows; i++)
            x[i] -= 1.7e18;
        assert_estimates(&data, at_rows(options), expected, 0, 1e-6);
        data = load("x_tiny");
        assert_estimates(&data, at_rows(options), expected, 0, 1e-6);
    }
}

TEST(a_constant_stays_constant) {
    nf_data data = load("constant_y");
    for (int kernel = 0; kernel <= NF_GAUSSIAN; kernel++) {
        for (int degree = 0; degree <= NF_MAX_DEGREE; degree++) {
            nf_options options = with_span(degree % 2 ? 0.3 : NAN, degree, kernel % 2);
            options.kernel = kernel;
            assert_estimates(&data, at_rows(options), y, 0, 0);
        }
    }
}

TEST(a_line_stays_a_line) {
    nf_data data = load("exact_line");
    double at[100], line[100];
    for (size_t i = 0; i < 100; i++) {
        at[i] = 0.7 * (double)i - 5;
        line[i] = 3 * at[i] - 7;
    }
    for (int neighbors = 4; neighbors <= 60; neighbors++) {
        nf_options options = with_span(NAN, 1, neighbors % 2 * 3);
        options.neighbors = neighbors;
        assert_estimates(&data, at_rows(options), y, 0, 1e-10);
        options.at = (nf_list){at, 100};
        options.robust = 3 - options.robust;
        assert_estimates(&data, options, line, 0, 1e-9);
    }
}

TEST(robust_passes_remove_outliers_and_keep_features) {
    static double expected[CSV_MOST_ROWS];
    nf_data data = load("zero_mad");
    assert_estimates(&data, at_rows(with_span(0.3, 1, 3)), expected, 0, 0);

    data = load("flat_then_ramp");
    for (size_t i = 0; i < data.rows; i++)
        expected[i] = x[i] - 65;
    nf_options options = at_rows(with_span(NAN, 1, 3));
    options.neighbors = 15;
    assert_estimates(&data, options, expected, 75, 1);

    data = load("outlier_1e15");
    size_t outlier = 0;
    while (y[outlier] < 1e15)
        outlier++;
    y[outlier] = NAN;
    options = at_rows(with_span(0.3, 1, 3));
    nf_result *without = must(nf_fit, &data, &options);
    y[outlier] = 1e15;
    assert_estimates(&data, options, nf_reals(without, "estimate"), 0, 0.2);
    nf_result_free(without);
}

TEST(dropped_rows_keep_their_place) {
    nf_data data = load("unsorted_missing");
    nf_options options = with_span(0.3, 1, 0);
    nf_result *result = must(nf_fit, &data, (nf_options[]){at_rows(options)});
    assert_near(nf_number(result, "dropped"), 10, 0);
    for (size_t i = 0; i < data.rows; i++) {
        assert_near(nf_reals(result, "x")[i], x[i], 0);
        assert_near(nf_reals(result, "estimate")[i], fit_at(&data, options, x[i]).estimate, 1e-9);
    }
    nf_result_free(result);
}

TEST(a_few_rows_fit_themselves) {
    nf_data data = load("n3");
    nf_options options = at_rows(with_span(1, 1, 0));
    options.intervals = NF_CONFIDENCE;
    for (; data.rows > 0; data.rows--) {
        nf_result *result = must(nf_fit, &data, &options);
        for (size_t i = 0; i < data.rows; i++) {
            assert_near(nf_reals(result, "estimate")[i], y[i], 1e-14);
            assert_true(isnan(nf_reals(result, "lower")[i]));
        }
        nf_result_free(result);
    }
    must_fail(nf_fit, &data, &options, NF_BAD_DATA, "no rows");
}

/* NIST/SEMATECH e-Handbook of Statistical Methods, 4.1.4.4. */
TEST(nist_example) {
    static const double X[] = {
        0.5578196,  2.0217271,  2.5773252,  3.4140288,  4.3014084,  4.7448394,  5.1073781,
        6.5411662,  6.7216176,  7.2600583,  8.1335874,  9.1224379,  11.9296663, 12.3797674,
        13.2728619, 14.2767453, 15.3731026, 15.6476637, 18.5605355, 18.5866354, 18.7572812};
    static const double Y[] = {18.63654,  103.49646, 150.35391, 190.51031, 208.70115, 213.71135,
                               228.49353, 233.55387, 234.55054, 223.89225, 227.68339, 223.91982,
                               168.01999, 164.95750, 152.61107, 160.78742, 168.55567, 152.42658,
                               221.70702, 222.69040, 243.18828};
    static const double FIT[] = {20.59302, 107.1603, 139.7674, 174.2630, 207.2334, 216.6616,
                                 220.5445, 229.8607, 229.8347, 229.4301, 226.6045, 220.3904,
                                 172.3480, 163.8417, 161.8490, 160.3351, 160.1920, 161.0556,
                                 227.3400, 227.8985, 231.5586};
    assert_estimates(&(nf_data){.rows = 21, .x = X, .y = Y}, at_rows(with_span(1.0 / 3, 1, 0)), FIT,
                     0, 5e-5);
}

/* The test driver of netlib's lowess, with no passes and with two. */
TEST(netlib_example) {
    static const double X[] = {1, 2, 3, 4, 5, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 8, 10, 12, 14, 50};
    static const double Y[] = {18, 2,  15, 6,  10, 4,  16, 11, 7, 3,
                               14, 17, 20, 12, 9,  13, 1,  8,  5, 19};
    static const double AT[] = {1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 50};
    static const double FITS[2][11] = {
        {13.659, 11.145, 8.701, 9.722, 10, 11.3, 13, 6.44, 5.596, 5.456, 18.998},
        {14.811, 12.115, 8.984, 9.676, 10, 11.346, 13, 6.734, 5.744, 5.415, 18.998}};
    for (int row = 0; row < 2; row++) {
        nf_options options = with_span(0.25, 1, 2 * row);
        options.at = (nf_list){AT, 11};
        assert_estimates(&(nf_data){.rows = 20, .x = X, .y = Y}, options, FITS[row], 0, 5e-4);
    }
}

/* R's saved output for loess(dist ~ speed, cars, surface = "direct"). */
TEST(cars_example) {
    nf_data data = {.rows = read_column("build/data/cars.csv", "speed", x), .x = x, .y = y};
    read_column("build/data/cars.csv", "dist", y);
    nf_options options = with_span(0.75, 2, 0);
    options.at = (nf_list){(double[]){5, 10, 15, 20, 25, 30}, 6};
    assert_estimates(&data, options,
                     (double[]){7.741006, 21.865315, 41.205226, 56.445263, 95.300523, 168.190283},
                     0, 5e-7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_computed_to_80_digits),
        cmocka_unit_test(ties_are_averaged_and_never_empty),
        cmocka_unit_test(near_ties_are_flagged_and_tame),
        cmocka_unit_test(a_gap_is_empty_for_a_bandwidth),
        cmocka_unit_test(origin_and_units_do_not_matter_to_selectors),
        cmocka_unit_test(a_constant_stays_constant),
        cmocka_unit_test(a_line_stays_a_line),
        cmocka_unit_test(robust_passes_remove_outliers_and_keep_features),
        cmocka_unit_test(dropped_rows_keep_their_place),
        cmocka_unit_test(a_few_rows_fit_themselves),
        cmocka_unit_test(nist_example),
        cmocka_unit_test(netlib_example),
        cmocka_unit_test(cars_example),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
