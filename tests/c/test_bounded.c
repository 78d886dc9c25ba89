#include "support/check.h"

#include <math.h>

#include "base/folded.h"
#include "base/random.h"
#include "select/shortest.h"
#include "smoother/curvature.h"

static void assert_within(double value, double expected, double tolerance) {
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%.12g is not within %g of %.12g", value, tolerance, expected);
}

/* The critical values that RDHonest's vignette prints. */
static void folded_quantiles_are_the_published_ones(void **state) {
    (void)state;
    static const double AT_90[] = {1.644854, 2.284468, 3.281552, 4.281552, 5.281552, 6.281552};
    nf_folded ninety = nf_folded_at(0.9), usual = nf_folded_at(0.95);
    for (size_t bias = 0; bias < NF_COUNT(AT_90); bias++)
        assert_within(nf_folded_reach(&ninety, 1, (double)bias), AT_90[bias], 1e-6);
    assert_within(nf_folded_reach(&usual, 2, 1), 2 * 2.181477, 2e-6);
    assert_within(nf_folded_reach(&usual, 0, 3), 3, 0);
}

static void the_folded_tail_undoes_the_quantile(void **state) {
    (void)state;
    static const double LEVELS[] = {1e-6, 0.01, 0.3, 0.5, 0.95, 1 - 1e-9};
    static const double BIASES[] = {0, 1e-9, 0.1, 0.7, 2, 5, 40};
    for (size_t i = 0; i < NF_COUNT(LEVELS); i++) {
        nf_folded level = nf_folded_at(LEVELS[i]);
        for (size_t j = 0; j < NF_COUNT(BIASES); j++)
            assert_within(nf_folded_tail(nf_folded_reach(&level, 1, BIASES[j]), 1, BIASES[j]),
                          level.miss, 1e-9 * level.miss);
    }
}

/* Between two rows, the worst curve is a parabola. */
static void the_bias_of_a_chord_is_known(void **state) {
    (void)state;
    double x[] = {1, 4};
    assert_within(nf_worst_bias(x, (double[]){2.0 / 3, 1.0 / 3}, 2, 2), 1, 1e-15);
    assert_within(nf_worst_bias(x, (double[]){4.0 / 3, -1.0 / 3}, 2, 0), 2, 1e-15);
    assert_within(nf_worst_bias(x, (double[]){-1.0 / 3, 1.0 / 3}, 2, 2.5), 0.75, 1e-15);
    assert_within(nf_worst_bias(x, (double[]){0, 1}, 2, 4), 0, 0);
}

static void pooled_windows_have_the_errors_of_their_rows(void **state) {
    (void)state;
    enum { ROWS = 3000 };
    static double x[ROWS], w[ROWS];
    nf_random random = {1};
    for (size_t i = 0; i < ROWS; i++)
        x[i] = 1e6 + pow((double)i / ROWS, 2), w[i] = 1 / (1 + fabs(nf_random_normal(&random)));
    nf_options options = nf_default_options();
    nf_run run = nf_run_begin(&options);
    nf_rows rows = {.n = ROWS, .x = x, .w = w};
    nf_summed_rows summed;
    assert_int_equal(nf_sum_rows(&run, &rows, NULL, &summed), NF_OK);
    for (nf_kernel kernel = NF_EPANECHNIKOV; kernel <= NF_GAUSSIAN; kernel++) {
        for (int deriv = 0; deriv < 2; deriv++) {
            double at = x[deriv ? ROWS / 2 : 0], bandwidth = kernel == NF_GAUSSIAN ? 0.04 : 0.1;
            nf_local_job job = {rows,        {kernel, .bandwidth = bandwidth}, 1, deriv, &at,
                                .targets = 1};
            nf_local_weights exact;
            assert_int_equal(nf_local_weigh(&run, &job, 0, &exact), NF_OK);
            double squares = 0;
            for (size_t i = 0; i < exact.end - exact.begin; i++)
                squares += exact.values[i] * exact.values[i];
            double bias = nf_worst_bias(x + exact.begin, exact.values, exact.end - exact.begin, at);
            nf_shortest_job pooled = {&summed, 1, at, kernel, 1, deriv, .curvature = 1, .noise = 1};
            nf_window_error error = nf_error_of_window(&pooled, bandwidth);
            assert_within(error.se / sqrt(squares), 1, 0.01);
            assert_within(error.bias / bias, 1, 0.01);
        }
    }
    nf_run_end(&run, NF_OK, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folded_quantiles_are_the_published_ones),
        cmocka_unit_test(the_folded_tail_undoes_the_quantile),
        cmocka_unit_test(the_bias_of_a_chord_is_known),
        cmocka_unit_test(pooled_windows_have_the_errors_of_their_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
