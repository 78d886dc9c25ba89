/* Local likelihood, against a GLM that is solved row by row at each target. */
#include <stdlib.h>
#include <string.h>

#include "support/check.h"
#include "support/designs.h"
#include "support/glm.h"

enum { MOST_ROWS = 20000 };

/* Of the link, or of the mean relative to itself. */
static const double PROMISE = 1e-8;

static double x[MOST_ROWS], y[MOST_ROWS], total[MOST_ROWS], weights[MOST_ROWS];

static double mean_of(int family, double link) {
    return family == NF_BINOMIAL ? 1 / (1 + exp(-link)) : exp(link);
}

/* A Poisson count is all but binomial in many trials, and the fit does not need it to be more. */
static double draw_count(nf_random *random, int family, double link, double out_of) {
    double mean = mean_of(family, link), count = 0;
    if (family == NF_POISSON && mean * out_of > 4)
        return round(fmax(0, mean * out_of + sqrt(mean * out_of) * nf_random_normal(random)));
    int trials = family == NF_BINOMIAL ? (int)out_of : 16;
    for (int i = 0; i < trials; i++)
        count += nf_random_uniform(random) < mean * out_of / trials;
    return count;
}

static double wave(double at) {
    return 1.5 * sin(7 * at);
}

static double cliff(double at) {
    return 300 * (at - 0.5);
}

static double steep_growth(double at) {
    return 24 * at - 2;
}

static nf_data draw(design kind, size_t n, int family, double (*link)(double), bool dressed) {
    nf_random random = {n + kind};
    draw_design(kind, &random, n, x);
    for (size_t i = 0; i < n; i++) {
        total[i] = dressed ? 1 + floor(5 * nf_random_uniform(&random)) : 1;
        weights[i] = exp(nf_random_normal(&random));
        y[i] = draw_count(&random, family, link(x[i]), total[i]);
    }
    nf_data data = {.rows = n, .x = x, .y = y, .weights = dressed ? weights : NULL};
    *(family == NF_BINOMIAL ? &data.trials : &data.exposure) = dressed ? total : NULL;
    return data;
}

static nf_options options_for(int family, int kernel, int degree, int deriv) {
    nf_options options = nf_default_options();
    options.family = family;
    options.kernel = kernel;
    options.degree = degree;
    options.deriv = deriv;
    options.intervals = NF_NO_INTERVALS;
    return options;
}

/* Holds about `most` evenly spread targets that have no flag to the GLM, and gives how many. */
static size_t compare(const nf_data *data, const nf_options *options, size_t most) {
    nf_result *fit = must(nf_fit, data, options);
    const double *at = nf_reals(fit, "x"), *estimate = nf_reals(fit, "estimate");
    const double *bandwidth = nf_reals(fit, "bandwidth");
    const int32_t *status = nf_integers(fit, "status");
    size_t targets = fit->tables[0].rows, compared = 0;
    for (size_t i = 0; i < targets; i++)
        assert_true(isfinite(estimate[i]) || (status[i] & (NF_EMPTY | NF_REDUCED)));
    for (size_t i = 0; i < targets; i += (targets + most - 1) / most) {
        if (status[i] || bandwidth[i] == 0)
            continue;
        double link = fit_glm(data, options, at[i], bandwidth[i]).link;
        double expected = options->deriv ? link : mean_of(options->family, link);
        double unit = options->deriv ? pow(bandwidth[i], -options->deriv) : 0;
        assert_near(estimate[i], expected, PROMISE * (fabs(expected) + unit) + 1e-300);
        compared++;
    }
    nf_result_free(fit);
    return compared;
}

TEST(every_kernel_and_degree_matches_the_glm) {
    for (int family = NF_BINOMIAL; family <= NF_POISSON; family++) {
        for (int kernel = 0; kernel <= NF_GAUSSIAN; kernel++) {
            nf_data data = draw(UNIFORM_X, 2000, family, wave, kernel % 2);
            for (int degree = 0; degree <= NF_MAX_DEGREE; degree++) {
                nf_options options = options_for(family, kernel, degree, degree / 3);
                options.bandwidth = kernel == NF_GAUSSIAN ? 0.15 : 0.4;
                options.grid = 30;
                options.instructions = degree % 3;
                assert_int_equal(compare(&data, &options, 3), 3);
            }
        }
    }
}

TEST(every_design_matches_the_glm_at_its_rows) {
    static const int KERNELS[] = {NF_TRICUBE, NF_EPANECHNIKOV, NF_GAUSSIAN};
    for (int family = NF_BINOMIAL; family <= NF_POISSON; family++) {
        for (design kind = 0; kind < DESIGN_COUNT; kind++) {
            nf_data data = draw(kind, 3000, family, wave, kind % 2);
            for (int degree = 0; degree < 3; degree++) {
                nf_options options = options_for(family, KERNELS[(degree + kind) % 3], degree, 0);
                options.at_data = 1;
                options.span = 0.4;
                assert_in_range(compare(&data, &options, 8), 6, 8);
                options.span = NAN;
                options.bandwidth = 0.3;
                assert_in_range(compare(&data, &options, 8), 5, 8);
            }
        }
    }
}

TEST(steep_links_match_the_glm) {
    for (int kernel = NF_TRICUBE; kernel <= NF_GAUSSIAN; kernel++) {
        for (int degree = 1; degree <= 2; degree++) {
            nf_options options = options_for(NF_BINOMIAL, kernel, degree, degree - 1);
            options.bandwidth = 0.6;
            options.grid = 61;
            nf_data data = draw(UNIFORM_X, 6000, NF_BINOMIAL, cliff, false);
            assert_int_equal(compare(&data, &options, 3), 3);
            options.family = NF_POISSON;
            data = draw(UNIFORM_X, 6000, NF_POISSON, steep_growth, true);
            assert_int_equal(compare(&data, &options, 3), 3);
        }
    }
}

TEST(small_windows_are_flagged_just_where_the_glm_has_no_maximum) {
    for (int family = NF_BINOMIAL; family <= NF_POISSON; family++) {
        for (int degree = 0; degree <= 2; degree++) {
            nf_data data = draw(EVEN_X, 120, family, wave, false);
            nf_options options = options_for(family, NF_EPANECHNIKOV, degree, 0);
            options.bandwidth = 0.04;
            options.at_data = 1;
            assert_in_range(compare(&data, &options, data.rows), 30, 119);
            nf_result *fit = must(nf_fit, &data, &options);
            for (size_t i = 0; i < data.rows; i++)
                if (nf_integers(fit, "status")[i] & NF_UNCONVERGED)
                    assert_false(fabs(fit_glm(&data, &options, x[i], 0.04).link) < 20);
            nf_result_free(fit);
        }
    }
}

TEST(separation_gives_a_flag_and_an_answer_near_the_limit) {
    nf_data data = draw(UNIFORM_X, MOST_ROWS, NF_BINOMIAL, wave, false);
    for (size_t i = 0; i < data.rows; i++)
        y[i] = x[i] > 0.5;
    for (int kernel = NF_TRICUBE; kernel <= NF_GAUSSIAN; kernel++) {
        for (int degree = 1; degree <= 3; degree++) {
            nf_options options = options_for(NF_BINOMIAL, kernel, degree, 0);
            options.bandwidth = 0.2;
            options.grid = 20;
            nf_result *fit = must(nf_fit, &data, &options);
            for (size_t i = 0; i < 20; i++) {
                assert_int_equal(nf_integers(fit, "status")[i], NF_UNCONVERGED);
                assert_near(nf_reals(fit, "estimate")[i], i >= 10, 1e-4);
            }
            nf_result_free(fit);
        }
    }
}

TEST(no_events_give_zero_and_an_upper_limit) {
    for (int family = NF_BINOMIAL; family <= NF_POISSON; family++) {
        nf_data data = draw(UNIFORM_X, 500, family, wave, false);
        memset(y, 0, sizeof y);
        nf_options options = nf_default_options();
        options.family = family;
        nf_result *fit = must(nf_fit, &data, &options);
        for (size_t i = 0; i < fit->tables[0].rows; i++) {
            assert_true(nf_integers(fit, "status")[i] & NF_UNCONVERGED);
            assert_near(nf_reals(fit, "estimate")[i], 0, 0);
            assert_near(nf_reals(fit, "lower")[i], 0, 0);
            assert_true(nf_reals(fit, "upper")[i] > 2.0 / 500);
        }
        assert_true(nf_reals(fit, "upper")[100] < 0.05);
        nf_result_free(fit);
    }
}

TEST(thin_windows_lower_the_degree_or_are_empty) {
    const double dose[] = {0, 0, 1, 5}, deaths[] = {1, 2, 6, 9}, tried[] = {4, 6, 10, 10};
    const double at[] = {0, 1, 3, 5, 5.5, NAN}, expected[] = {0.3, 0.6, NAN, 0.9, 0.9, NAN};
    const int32_t status[] = {0, 0, NF_EMPTY, NF_REDUCED, NF_REDUCED | NF_EXTRAPOLATED, NF_EMPTY};
    nf_options options = options_for(NF_BINOMIAL, NF_EPANECHNIKOV, 1, 0);
    options.bandwidth = 1.5;
    options.at = (nf_list){at, 6};
    nf_result *fit =
        must(nf_fit, &(nf_data){.rows = 4, .x = dose, .y = deaths, .trials = tried}, &options);
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(nf_integers(fit, "status")[i], status[i]);
        if (isnan(expected[i]))
            assert_true(isnan(nf_reals(fit, "estimate")[i]));
        else
            assert_near(nf_reals(fit, "estimate")[i], expected[i], PROMISE);
    }
    nf_result_free(fit);
}

TEST(rows_get_their_fit_residual_and_leverage) {
    for (int family = NF_BINOMIAL; family <= NF_POISSON; family++) {
        nf_data data = draw(UNIFORM_X, 600, family, wave, true);
        nf_options options = options_for(family, NF_BIWEIGHT, 2, 0);
        options.bandwidth = 0.25;
        options.extras = NF_RESIDUALS;
        nf_result *fit = must(nf_fit, &data, &options);
        for (size_t i = 0; i < data.rows; i += 37) {
            glm_fit glm = fit_glm(&data, &options, x[i], options.bandwidth);
            double mean = mean_of(family, glm.link), own = glm.influence * weights[i] * total[i];
            assert_near(nf_reals(fit, "fitted")[i], mean, PROMISE);
            assert_near(nf_reals(fit, "residual")[i], y[i] / total[i] - mean, PROMISE);
            assert_near(nf_reals(fit, "leverage")[i], own, 1e-4 * own);
        }
        nf_result_free(fit);
    }
}

TEST(results_depend_on_neither_threads_nor_other_targets) {
    static const char *const COLUMNS[] = {"estimate", "se", "lower", "upper", "bandwidth"};
    nf_data data = draw(LOGNORMAL_X, MOST_ROWS, NF_BINOMIAL, wave, true);
    nf_options options = nf_default_options();
    options.family = NF_BINOMIAL;
    options.at_data = options.threads = 1;
    nf_result *alone = must(nf_fit, &data, &options);
    options.threads = 3;
    nf_result *shared = must(nf_fit, &data, &options);
    options.at_data = NF_UNSET;
    options.at = (nf_list){x, 50};
    nf_result *few = must(nf_fit, &data, &options);
    for (size_t c = 0; c < sizeof COLUMNS / sizeof *COLUMNS; c++) {
        const double *all = nf_reals(alone, COLUMNS[c]);
        assert_memory_equal(all, nf_reals(shared, COLUMNS[c]), sizeof x);
        for (size_t i = 0; i < 50; i++)
            assert_near(nf_reals(few, COLUMNS[c])[i], all[i], PROMISE);
    }
    nf_result_free(alone);
    nf_result_free(shared);
    nf_result_free(few);
}

TEST(a_bad_response_names_its_first_row) {
    const double at[] = {4, 3, 2, 1}, counts[] = {0, 2, 3, 1}, negative[] = {0, -1, -2, 0};
    const double few[] = {1, 2, 2, 1}, none[] = {1, 2, 3, 0};
    nf_options options = nf_default_options();
    options.family = NF_BINOMIAL;
    nf_data data = {.rows = 4, .x = at, .y = counts};
    must_fail(nf_fit, &data, &options, NF_BAD_DATA, "y is above 1 (2) in row 2");
    data.trials = few;
    must_fail(nf_fit, &data, &options, NF_BAD_DATA, "above the trials (2) in row 3");
    data.trials = none;
    must_fail(nf_bandwidth, &data, &options, NF_BAD_DATA,
              "trials must be positive, but is 0 in row 4");
    options.family = NF_POISSON;
    data = (nf_data){.rows = 4, .x = at, .y = negative};
    must_fail(nf_fit, &data, &options, NF_BAD_DATA, "y is negative (-1) in row 2");
    data = (nf_data){.rows = 4, .x = at, .y = counts, .exposure = none};
    must_fail(nf_fit, &data, &options, NF_BAD_DATA, "exposure must be positive, but is 0 in row 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_and_degree_matches_the_glm),
        cmocka_unit_test(every_design_matches_the_glm_at_its_rows),
        cmocka_unit_test(steep_links_match_the_glm),
        cmocka_unit_test(small_windows_are_flagged_just_where_the_glm_has_no_maximum),
        cmocka_unit_test(separation_gives_a_flag_and_an_answer_near_the_limit),
        cmocka_unit_test(no_events_give_zero_and_an_upper_limit),
        cmocka_unit_test(thin_windows_lower_the_degree_or_are_empty),
        cmocka_unit_test(rows_get_their_fit_residual_and_leverage),
        cmocka_unit_test(results_depend_on_neither_threads_nor_other_targets),
        cmocka_unit_test(a_bad_response_names_its_first_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
