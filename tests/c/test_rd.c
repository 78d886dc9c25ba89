#include "support/check.h"

#include "base/random.h"

#include <string.h>

enum { ROWS = 2000 };
static double x[CSV_MOST_ROWS], y[CSV_MOST_ROWS], extra[CSV_MOST_ROWS];

static nf_data senate(void) {
    size_t rows = read_column("build/data/senate.csv", "margin", x);
    read_column("build/data/senate.csv", "vote", y);
    return (nf_data){.rows = rows, .x = x, .y = y};
}

/* A jump of 1 at 0. */
static nf_data simulated(uint64_t seed, double noise) {
    nf_random random = {seed};
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = 2 * nf_random_uniform(&random) - 1;
        y[i] = sin(2 * x[i]) + (x[i] >= 0) + noise * nf_random_normal(&random);
    }
    return (nf_data){.rows = ROWS, .x = x, .y = y};
}

static double effect(const nf_result *result, const char *column) {
    return *nf_reals(result, column);
}

static const void *cells(const nf_result *result, const char *table, const char *column) {
    return nf_find_column(nf_find_table(result, table), column)->values;
}

/* Calonico, Cattaneo, Farrell and Titiunik (2017), Stata Journal 17, pp. 392-393. */
typedef struct published {
    double h, b;
    int32_t counts[2];
    double estimate, se, conventional[2], z, robust[2];
} published;

/* Each tolerance is half a unit of the last printed digit. */
static void assert_published(const nf_options *options, published row) {
    nf_data data = senate();
    nf_result *result = must(nf_rd, &data, options);
    assert_near(effect(result, "bandwidth"), row.h, 5e-4);
    assert_near(effect(result, "bias_bandwidth"), row.b, 5e-4);
    assert_memory_equal(cells(result, "sides", "count"), row.counts, sizeof row.counts);
    assert_near(effect(result, "estimate"), row.estimate, 5e-5);
    assert_near(effect(result, "se"), row.se, 5e-5);
    assert_near(effect(result, "conventional_lower"), row.conventional[0], 5e-6);
    assert_near(effect(result, "conventional_upper"), row.conventional[1], 5e-5);
    assert_near(effect(result, "z"), row.z, 5e-5);
    assert_near(effect(result, "lower"), row.robust[0], 5e-6);
    assert_near(effect(result, "upper"), row.robust[1], 5e-5);
    assert_near(nf_number(result, "rows"), 595 + 702, 0);
    nf_result_free(result);
}

TEST(senate_at_given_bandwidths) {
    double b = 27.43745;
    nf_options options = nf_default_options();
    options.bandwidth = 16.79369;
    options.bias_bandwidth = (nf_list){&b, 1};
    assert_published(&options, (published){16.79369,
                                           b,
                                           {343, 310},
                                           7.4253,
                                           1.4954,
                                           {4.49446, 10.3561},
                                           4.2675,
                                           {4.06975, 10.9833}});
}

TEST(senate_without_mass_points) {
    nf_options options = nf_default_options();
    options.mass_points = 0;
    assert_published(&options, (published){17.708,
                                           27.984,
                                           {359, 322},
                                           7.416,
                                           1.4604,
                                           {4.55378, 10.2783},
                                           4.3095,
                                           {4.09441, 10.9255}});
}

TEST(senate_by_default) {
    static const char *const COLUMNS[] = {"bandwidth", "bias_bandwidth", "estimate",
                                          "se",        "lower",          "upper"};
    static const double PRINTED[] = {17.754, 28.028, 7.414, 1.459, 4.094, 10.919};
    nf_data data = senate();
    nf_result *result = must(nf_rd, &data, NULL);
    for (size_t i = 0; i < sizeof PRINTED / sizeof *PRINTED; i++)
        assert_near(effect(result, COLUMNS[i]), PRINTED[i], 5e-4);
    nf_result_free(result);
}

TEST(each_side_is_the_fit_at_its_boundary) {
    static double weights[ROWS];
    nf_data data = simulated(1, 0.3);
    double cutoff = 0;
    for (int kernel = NF_EPANECHNIKOV; kernel <= NF_GAUSSIAN; kernel++)
        for (int degree = 0; degree <= NF_MAX_DEGREE; degree++) {
            nf_options options = nf_default_options();
            options.kernel = kernel, options.degree = degree, options.deriv = degree / 2;
            options.bandwidth = 0.4;
            data.weights = NULL;
            nf_result *result = must(nf_rd, &data, &options);
            options.at = (nf_list){&cutoff, 1};
            options.intervals = NF_NO_INTERVALS;
            for (int side = 0; side < 2; side++) {
                for (size_t i = 0; i < ROWS; i++)
                    weights[i] = (x[i] >= 0) == side;
                data.weights = weights;
                nf_result *fit = must(nf_fit, &data, &options);
                const double *limit = cells(result, "sides", "estimate");
                const double *se = cells(result, "sides", "se");
                assert_near(limit[side], effect(fit, "estimate"), 1e-7 * se[side]);
                nf_result_free(fit);
            }
            nf_result_free(result);
        }
}

TEST(units_and_origins_do_not_matter) {
    static const double CHANGES[][4] = {{1e-100, 0, 1e100, 0}, {1e9, 1.7e12, 1, 1e6}};
    nf_data data = simulated(2, 0.3);
    nf_result *plain = must(nf_rd, &data, NULL);
    for (size_t k = 0; k < 2; k++) {
        data = simulated(2, 0.3);
        for (size_t i = 0; i < ROWS; i++) {
            x[i] = CHANGES[k][0] * x[i] + CHANGES[k][1];
            y[i] = CHANGES[k][2] * y[i] + CHANGES[k][3];
        }
        nf_options options = nf_default_options();
        options.cutoff = CHANGES[k][1];
        nf_result *moved = must(nf_rd, &data, &options);
        assert_near(effect(moved, "bandwidth") / CHANGES[k][0], effect(plain, "bandwidth"), 1e-8);
        assert_near(effect(moved, "upper") / CHANGES[k][2], effect(plain, "upper"), 1e-8);
        nf_result_free(moved);
    }
    nf_result_free(plain);
}

TEST(sensitivity_repeats_the_effect_and_marks_thin_windows) {
    nf_data data = simulated(3, 0.3);
    for (size_t i = 0; i < ROWS; i++)
        x[i] = 0.001 * ((double)i - 999.5);
    nf_options options = nf_default_options();
    options.bandwidth = 0.008;
    options.sensitivity = 1;
    nf_result *result = must(nf_rd, &data, &options);
    const double *multiple = cells(result, "sensitivity", "multiple");
    const double *upper = cells(result, "sensitivity", "upper");
    assert_true(isnan(upper[0]));
    assert_near(upper[3], effect(result, "upper"), 0);
    options.bandwidth *= multiple[5];
    nf_result *wider = must(nf_rd, &data, &options);
    assert_near(upper[5], effect(wider, "upper"), 0);
    nf_result_free(result);
    nf_result_free(wider);
}

TEST(the_picture_shows_every_row_and_the_jump) {
    nf_data data = simulated(4, 0.3);
    nf_options options = nf_default_options();
    options.bins = 7;
    nf_result *result = must(nf_rd, &data, &options);
    assert_int_equal(nf_find_table(result, "bins")->rows, 14);
    const int32_t *count = cells(result, "bins", "count");
    const double *mean = cells(result, "bins", "y"), *curve = cells(result, "curves", "estimate");
    double total = 0;
    for (size_t i = 0; i < 14; i++)
        total += count[i] * mean[i];
    for (size_t i = 0; i < ROWS; i++)
        total -= y[i];
    assert_near(total, 0, 1e-9);
    size_t half = nf_find_table(result, "curves")->rows / 2;
    assert_near(curve[half] - curve[half - 1], effect(result, "estimate"), 1e-12);
    nf_result_free(result);
}

TEST(a_gap_at_the_cutoff_widens_the_bandwidth) {
    nf_data data = simulated(5, 0.01);
    for (size_t i = 0; i < ROWS; i++)
        x[i] = x[i] < 0 && i % 50 ? -x[i] : x[i] < 0 ? x[i] - 0.5 : x[i];
    nf_result *result = must(nf_rd, &data, NULL);
    assert_true(effect(result, "bandwidth") > 0.5 && isfinite(effect(result, "upper")));
    assert_non_null(strstr(result->notices[0], "widened"));
    nf_result_free(result);
}

TEST(one_far_x_does_not_stop_selection) {
    nf_data data = simulated(8, 0.3);
    x[0] = 1e6;
    nf_result *far = must(nf_rd, &data, NULL);
    x[0] = 1e10;
    nf_result *farther = must(nf_rd, &data, NULL);
    assert_near(effect(farther, "bandwidth"), effect(far, "bandwidth"), 1e-5);
    nf_result_free(far);
    nf_result_free(farther);
}

TEST(bad_data_is_explained) {
    nf_data data = simulated(6, 0.3);
    nf_options options = nf_default_options();
    options.cutoff = 2;
    must_fail(nf_rd, &data, &options, NF_BAD_DATA, "no rows lie to the right");
    options.cutoff = -0.998;
    must_fail(nf_rd, &data, &options, NF_BAD_DATA, "too little data to the left");
    options.cutoff = 0, options.bandwidth = 1e-4;
    must_fail(nf_rd, &data, &options, NF_BAD_DATA, "too little data to the left");

    for (size_t i = 0; i < ROWS; i++)
        extra[i] = 0.1;
    data.treatment = extra;
    must_fail(nf_rd, &data, NULL, NF_BAD_DATA, "no jump");
    data.treatment = x;
    must_fail(nf_rd, &data, NULL, NF_BAD_DATA, "no jump");
    data.treatment = NULL, data.cluster = extra;
    must_fail(nf_rd, &data, NULL, NF_BAD_DATA, "one cluster");
    data.cluster = NULL, data.y = extra;
    must_fail(nf_rd, &data, NULL, NF_BAD_DATA, "give a bandwidth");
}

TEST(options_that_do_not_apply_are_refused) {
    static const char *const SETTINGS[][2] = {
        {"variance", "model"}, {"bandwidth", "cv"}, {"degree", "auto"}, {"intervals", "band"}};
    nf_data data = simulated(7, 0.3);
    for (size_t i = 0; i < sizeof SETTINGS / sizeof *SETTINGS; i++) {
        nf_options options = nf_default_options();
        assert_int_equal(nf_set_text(&options, SETTINGS[i][0], SETTINGS[i][1], NULL), NF_OK);
        must_fail(nf_rd, &data, &options, NF_BAD_OPTION, SETTINGS[i][0]);
    }
    double b = 0.5;
    nf_options options = nf_default_options();
    options.bias_bandwidth = (nf_list){&b, 1};
    must_fail(nf_rd, &data, &options, NF_BAD_OPTION, "bias_bandwidth");
    options = nf_default_options();
    options.bias_degree = 1;
    must_fail(nf_rd, &data, &options, NF_BAD_OPTION, "bias_degree");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(senate_at_given_bandwidths),
        cmocka_unit_test(senate_without_mass_points),
        cmocka_unit_test(senate_by_default),
        cmocka_unit_test(each_side_is_the_fit_at_its_boundary),
        cmocka_unit_test(units_and_origins_do_not_matter),
        cmocka_unit_test(sensitivity_repeats_the_effect_and_marks_thin_windows),
        cmocka_unit_test(the_picture_shows_every_row_and_the_jump),
        cmocka_unit_test(a_gap_at_the_cutoff_widens_the_bandwidth),
        cmocka_unit_test(one_far_x_does_not_stop_selection),
        cmocka_unit_test(bad_data_is_explained),
        cmocka_unit_test(options_that_do_not_apply_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
