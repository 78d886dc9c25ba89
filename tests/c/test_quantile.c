#include "support/check.h"

#include "base/distributions.h"
#include "base/random.h"
#include "kernel/kernel.h"

#include <string.h>

enum { MOST_ROWS = 6000 };
static double x[MOST_ROWS], y[MOST_ROWS], w[MOST_ROWS];

typedef enum shape { SMOOTH, COUNTS, LATTICE, EXACT_LINE, CLUSTERS, SHAPES } shape;

static nf_data draw(shape kind, size_t rows, uint64_t seed) {
    nf_random random = {seed};
    for (size_t i = 0; i < rows; i++) {
        double u = nf_random_uniform(&random), noise = nf_random_normal(&random);
        x[i] = kind == LATTICE    ? floor(16 * u) / 16
               : kind == CLUSTERS ? floor(8 * u) / 8 + 1e-4 * nf_random_normal(&random)
                                  : u;
        y[i] = kind == COUNTS       ? floor(fabs(3 * u + noise))
               : kind == LATTICE    ? round(16 * x[i] + noise)
               : kind == EXACT_LINE ? 1000 + 0.7 * u + (i % 5 ? 0 : noise)
                                    : sin(6 * u) + 0.3 * noise;
        w[i] = seed % 2 ? 1 : ceil(3 * nf_random_uniform(&random));
    }
    return (nf_data){.rows = rows, .x = x, .y = y, .weights = seed % 2 ? NULL : w};
}

static nf_options estimates_of(const double *tau) {
    nf_options options = nf_default_options();
    options.quantile = (nf_list){tau, 1};
    options.intervals = NF_NO_INTERVALS;
    return options;
}

static void assert_columns_agree(const nf_result *a, const nf_result *b, const char *column,
                                 double tolerance) {
    for (size_t i = 0; i < a->tables->rows; i++)
        assert_near(nf_reals(a, column)[i], nf_reals(b, column)[i], tolerance);
}

static double loss(size_t rows, const nf_options *options, double level, double slope) {
    double sum = 0, at = *options->at.values, tau = *options->quantile.values;
    for (size_t i = 0; i < rows; i++) {
        double residual = y[i] - level - slope * (x[i] - at);
        sum += w[i] * nf_kernel_weight(options->kernel, (x[i] - at) / options->bandwidth) *
               residual * (tau - (residual < 0));
    }
    return sum;
}

static double estimate_of(const nf_data *data, nf_options options, int deriv) {
    options.degree = 1, options.deriv = deriv;
    nf_result *result = must(nf_fit, data, &options);
    double estimate = *nf_reals(result, "estimate");
    nf_result_free(result);
    return estimate;
}

TEST(no_line_through_two_rows_does_better) {
    enum { ROWS = 40 };
    for (uint64_t seed = 0; seed < 140; seed++) {
        nf_data data = draw((shape)(seed % SHAPES), ROWS, seed);
        double tau = (double)(1 + seed % 3) / 4, at = (double)(seed % 11) / 10, least = INFINITY;
        nf_options options = estimates_of(&tau);
        options.kernel = (int)(seed % 7), options.bandwidth = 0.47;
        options.at = (nf_list){&at, 1};
        for (size_t i = 0; i < ROWS; i++)
            for (size_t j = 0; j < i; j++) {
                double slope = (y[i] - y[j]) / (x[i] - x[j]);
                if (x[i] != x[j])
                    least = fmin(least, loss(ROWS, &options, y[i] + slope * (at - x[i]), slope));
            }
        assert_near(
            loss(ROWS, &options, estimate_of(&data, options, 0), estimate_of(&data, options, 1)),
            least, 1e-10);
    }
}

TEST(of_equal_optima_the_lowest_is_taken) {
    double tau = 0.5;
    nf_data data = {.rows = 4, .x = (double[]){0, 1, 2, 3}, .y = (double[]){7, 1, 9, 3}};
    nf_options options = estimates_of(&tau);
    options.degree = 0, options.kernel = NF_UNIFORM, options.bandwidth = 10;
    nf_result *result = must(nf_fit, &data, &options);
    for (size_t i = 0; i < result->tables->rows; i++)
        assert_near(nf_reals(result, "estimate")[i], 3, 0);
    nf_result_free(result);
}

/* A target alone starts afresh and shares no pool. */
TEST(other_targets_threads_and_instructions_do_not_matter) {
    for (uint64_t seed = 0; seed < 35; seed++) {
        nf_data data = draw((shape)(seed % SHAPES), 3000, seed);
        double tau = seed % 3 ? 0.5 : 0.85;
        nf_options options = estimates_of(&tau);
        options.kernel = (int)(seed % 7), options.degree = (int)(seed % 4), options.span = 0.6;
        options.at_data = 1, options.threads = 1;
        nf_result *all = must(nf_fit, &data, &options);
        options.threads = 3;
        nf_result *threaded = must(nf_fit, &data, &options);
        assert_columns_agree(all, threaded, "estimate", 0);
        options.instructions = (int)(seed % 2);
        nf_result *narrow = must(nf_fit, &data, &options);
        assert_columns_agree(all, narrow, "estimate", 1e-9);
        options.at_data = NF_UNSET;
        for (size_t row = 0; row < data.rows; row += 397) {
            options.at = (nf_list){x + row, 1};
            nf_result *alone = must(nf_fit, &data, &options);
            assert_near(*nf_reals(alone, "estimate"), nf_reals(all, "estimate")[row], 1e-9);
            assert_false(nf_integers(all, "status")[row] & NF_UNCONVERGED);
            nf_result_free(alone);
        }
        nf_result_free(all), nf_result_free(threaded), nf_result_free(narrow);
    }
}

TEST(row_order_does_not_matter) {
    for (shape kind = SMOOTH; kind < SHAPES; kind++) {
        nf_data data = draw(kind, 800, 2);
        double tau = 0.8;
        nf_options options = nf_default_options();
        options.quantile = (nf_list){&tau, 1};
        nf_result *forward = must(nf_fit, &data, &options);
        double *columns[] = {x, y, w};
        for (size_t k = 0; k < 3; k++)
            for (size_t i = 0, j = data.rows - 1; i < j; i++, j--) {
                double first = columns[k][i];
                columns[k][i] = columns[k][j], columns[k][j] = first;
            }
        nf_result *backward = must(nf_fit, &data, &options);
        assert_columns_agree(forward, backward, "estimate", 1e-9);
        assert_columns_agree(forward, backward, "se", 1e-8);
        nf_result_free(forward), nf_result_free(backward);
    }
}

TEST(units_and_the_size_of_an_outlier_do_not_matter) {
    nf_data data = draw(SMOOTH, 2000, 1);
    double tau = 0.3;
    nf_options options = estimates_of(&tau);
    options.span = 0.3, options.degree = 2;
    y[5] = 100;
    nf_result *plain = must(nf_fit, &data, &options);
    y[5] = 1e15;
    for (size_t i = 0; i < data.rows; i++)
        x[i] *= 1e-120, y[i] *= 1e90;
    nf_result *scaled = must(nf_fit, &data, &options);
    for (size_t i = 0; i < plain->tables->rows; i++)
        assert_near(nf_reals(scaled, "estimate")[i] / 1e90, nf_reals(plain, "estimate")[i], 1e-11);
    nf_result_free(plain), nf_result_free(scaled);
}

/* Each window holds no more distinct x than terms, so both fits pass through its rows. */
TEST(thin_windows_are_flagged_as_by_least_squares) {
    double at[] = {-1, 0.5, 4, NAN, 10, 20.1, 30.5}, tau = 0.4;
    nf_data data = {.rows = 7,
                    .x = (double[]){0, 1, 10, 20, 20.2, 20.5, 30},
                    .y = (double[]){3, 1, 4, 1, 5, 9, 2}};
    for (int deriv = 0; deriv <= 2; deriv++) {
        nf_options options = estimates_of(&tau);
        options.at = (nf_list){at, 7};
        options.bandwidth = 1.5, options.degree = 2, options.deriv = deriv;
        nf_result *quantile = must(nf_fit, &data, &options);
        options.quantile.count = 0;
        nf_result *mean = must(nf_fit, &data, &options);
        for (size_t i = 0; i < 7; i++) {
            assert_int_equal(nf_integers(quantile, "status")[i], nf_integers(mean, "status")[i]);
            assert_int_equal(nf_integers(quantile, "count")[i], nf_integers(mean, "count")[i]);
            if (isnan(nf_reals(mean, "estimate")[i]))
                assert_true(isnan(nf_reals(quantile, "estimate")[i]));
            else
                assert_near(nf_reals(quantile, "estimate")[i], nf_reals(mean, "estimate")[i],
                            1e-10);
        }
        nf_result_free(quantile), nf_result_free(mean);
    }
}

TEST(several_quantiles_are_each_as_alone) {
    nf_data data = draw(SMOOTH, 500, 3);
    double taus[] = {0.9, 0.1, 0.5};
    nf_options options = nf_default_options();
    options.quantile = (nf_list){taus, 3};
    options.degree = 1;
    nf_result *all = must(nf_fit, &data, &options);
    for (size_t k = 0; k < 3; k++) {
        options.quantile = (nf_list){taus + k, 1};
        nf_result *alone = must(nf_fit, &data, &options),
                  *chosen = must(nf_bandwidth, &data, &options);
        size_t count = alone->tables->rows;
        assert_memory_equal(nf_reals(all, "upper") + k * count, nf_reals(alone, "upper"),
                            count * sizeof(double));
        assert_near(nf_number(chosen, "value"), nf_number(alone, "bandwidth"), 0);
        nf_result_free(alone), nf_result_free(chosen);
    }
    nf_result_free(all);
}

TEST(intervals_cover_and_hold_the_estimate) {
    enum { SAMPLES = 60, TARGETS = 25 };
    double taus[] = {0.1, 0.5, 0.9}, covered[3] = {0};
    nf_options options = nf_default_options();
    options.quantile = (nf_list){taus, 3};
    options.grid = TARGETS;
    for (uint64_t seed = 0; seed < SAMPLES; seed++) {
        nf_data data = draw(SMOOTH, 600, seed);
        nf_result *result = must(nf_fit, &data, &options);
        for (size_t i = 0; i < (size_t)3 * TARGETS; i++) {
            double lower = nf_reals(result, "lower")[i], upper = nf_reals(result, "upper")[i];
            double estimate = nf_reals(result, "estimate")[i];
            double truth = sin(6 * nf_reals(result, "x")[i % TARGETS]) +
                           0.3 * nf_normal_quantile(taus[i / TARGETS]);
            assert_true(lower <= estimate && estimate <= upper);
            covered[i / TARGETS] += lower <= truth && truth <= upper;
        }
        nf_result_free(result);
    }
    for (size_t k = 0; k < 3; k++)
        assert_near(covered[k] / (SAMPLES * TARGETS), 0.965, 0.025);
}

TEST(a_far_tail_is_not_mistaken_for_features) {
    nf_data data = draw(SMOOTH, MOST_ROWS, 5);
    double taus[] = {0.5, 0.99};
    nf_options options = nf_default_options();
    options.quantile = (nf_list){taus, 2};
    options.at = (nf_list){taus, 1};
    nf_result *result = must(nf_fit, &data, &options);
    assert_true(nf_reals(result, "bandwidth")[1] > nf_reals(result, "bandwidth")[0]);
    assert_int_equal(result->notice_count, 0);
    nf_result_free(result);
}

TEST(limits_for_counts_reach_the_nearest_count) {
    nf_data data = draw(COUNTS, 2000, 7);
    double tau = 0.5;
    nf_options options = nf_default_options();
    options.quantile = (nf_list){&tau, 1};
    nf_result *result = must(nf_fit, &data, &options);
    for (size_t i = 0; i < result->tables->rows; i++) {
        assert_true(nf_reals(result, "lower")[i] <= round(nf_reals(result, "estimate")[i]));
        assert_true(nf_reals(result, "upper")[i] >= round(nf_reals(result, "estimate")[i]));
    }
    nf_result_free(result);
}

TEST(crossing_is_reported) {
    nf_data data = draw(SMOOTH, 100, 9);
    double taus[] = {0.45, 0.55};
    nf_options options = estimates_of(taus);
    options.quantile.count = 2, options.span = 0.3;
    nf_result *result = must(nf_fit, &data, &options);
    assert_non_null(strstr(result->notices[0], "cross"));
    nf_result_free(result);
}

TEST(options_that_do_not_apply_are_refused) {
    static const char *const SETTINGS[][2] = {{"intervals", "prediction"},
                                              {"extras", "residuals"},
                                              {"variance", "hc3"},
                                              {"family", "poisson"}};
    nf_data data = draw(COUNTS, 100, 1);
    double tau = 0.5;
    for (size_t i = 0; i < sizeof SETTINGS / sizeof *SETTINGS; i++) {
        nf_options options = nf_default_options();
        options.quantile = (nf_list){&tau, 1};
        assert_int_equal(nf_set_text(&options, SETTINGS[i][0], SETTINGS[i][1], NULL), NF_OK);
        must_fail(nf_fit, &data, &options, NF_BAD_OPTION, SETTINGS[i][0]);
    }
    nf_options options = estimates_of(&tau);
    options.robust = 2;
    must_fail(nf_fit, &data, &options, NF_BAD_OPTION, "robust");
    options.robust = 0, tau = 1;
    must_fail(nf_fit, &data, &options, NF_BAD_OPTION, "quantile must be");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_line_through_two_rows_does_better),
        cmocka_unit_test(of_equal_optima_the_lowest_is_taken),
        cmocka_unit_test(other_targets_threads_and_instructions_do_not_matter),
        cmocka_unit_test(row_order_does_not_matter),
        cmocka_unit_test(units_and_the_size_of_an_outlier_do_not_matter),
        cmocka_unit_test(thin_windows_are_flagged_as_by_least_squares),
        cmocka_unit_test(several_quantiles_are_each_as_alone),
        cmocka_unit_test(intervals_cover_and_hold_the_estimate),
        cmocka_unit_test(a_far_tail_is_not_mistaken_for_features),
        cmocka_unit_test(limits_for_counts_reach_the_nearest_count),
        cmocka_unit_test(crossing_is_reported),
        cmocka_unit_test(options_that_do_not_apply_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
