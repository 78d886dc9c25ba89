/* The even smoother against its definition, and the seasonal computations on many sizes. */
#include "base/random.h"
#include "seasonal/even.h"
#include "support/check.h"

enum { MOST_ROWS = 3000, MOST_STRIDE = 11 };

static size_t draw_below(nf_random *random, size_t limit) {
    return nf_random_bits(random) % limit;
}

/* At any place along one of the series. */
static double plain_fit(nf_even_smoother smoother, nf_even_series all, size_t series, long at) {
    long rows = (long)((all.n - series + all.stride - 1) / all.stride),
         size = (long)smoother.window;
    long first = NF_MAX(0, NF_MIN(at - size / 2, rows - size)),
         last = NF_MIN(first + size, rows) - 1;
    long radius = NF_MAX(at - first, last - at) + NF_MAX(0, size - rows) / 2;
    long double w = 0, wd = 0, wdd = 0, wy = 0, wdy = 0;
    for (long row = first; row <= last; row++) {
        size_t i = (size_t)row * all.stride + series;
        long double d = row - at, u = fabsl(d) / radius, rest = 1 - u * u * u;
        long double weight = rest * rest * rest * (all.w ? all.w[i] : 1);
        w += weight, wd += weight * d, wdd += weight * d * d;
        wy += weight * all.y[i], wdy += weight * d * all.y[i];
    }
    return (double)(smoother.degree ? (wdd * wy - wd * wdy) / (w * wdd - wd * wd) : wy / w);
}

TEST(the_even_smoother_is_its_definition_in_every_window) {
    static const size_t WINDOWS[] = {7, 23, 127, 129, 255, 257, 1001, 30001};
    static double y[MOST_ROWS], w[MOST_ROWS], fit[MOST_ROWS + 2 * MOST_STRIDE];
    nf_random random = {18};
    for (int trial = 0; trial < 300; trial++) {
        size_t stride = trial % 2 ? 1 : 1 + draw_below(&random, MOST_STRIDE);
        size_t n = 4 * stride + draw_below(&random, trial % 5 ? MOST_ROWS - 4 * stride : 40);
        for (size_t i = 0; i < n; i++)
            y[i] = 100 + nf_random_normal(&random), w[i] = 0.2 + 0.8 * nf_random_uniform(&random);
        nf_even_smoother smoother = {WINDOWS[draw_below(&random, NF_COUNT(WINDOWS))], trial % 7 > 0,
                                     1};
        nf_even_series series = {n, stride, y, draw_below(&random, 2) ? w : NULL, true};
        nf_options options = nf_default_options();
        options.instructions = trial % 3;
        nf_run run = nf_run_begin(&options);
        assert_int_equal(
            nf_run_end(&run, nf_smooth_even(&run, smoother, series, fit + stride), NULL), NF_OK);
        for (size_t i = 0; i < n + 2 * stride; i += i < stride || i + 30 > n ? 1 : 13)
            assert_near(fit[i], plain_fit(smoother, series, i % stride, (long)(i / stride) - 1),
                        1e-9);
    }
}

static void fill_series(nf_random *random, size_t rows, double *x, double *y) {
    for (size_t i = 0; i < rows; i++) {
        x[i] = (double)i;
        y[i] = 10 + sin(2 * M_PI * x[i] / 12) + 0.1 * nf_random_normal(random);
        y[i] = i % 17 == 5 ? NAN : y[i];
    }
}

TEST(both_ways_to_a_cycle_find_it_at_any_size) {
    static double x[MOST_ROWS], y[MOST_ROWS];
    nf_random random = {18};
    for (size_t rows = 48; rows < MOST_ROWS; rows += rows / 2) {
        fill_series(&random, rows, x, y);
        nf_data data = {rows, x, .y = y};
        nf_options options = nf_default_options();
        options.robust = (int)rows % 2, options.period = 12;
        nf_result *parts = must(nf_decompose, &data, &options);
        options.at_data = 1;
        nf_result *curve = must(nf_fit, &data, &options);
        for (size_t i = 0; i < rows; i++) {
            assert_near(nf_reals(parts, "seasonal")[i], sin(2 * M_PI * x[i] / 12), 0.25);
            assert_near(nf_reals(curve, "estimate")[i], 10 + sin(2 * M_PI * x[i] / 12), 0.25);
        }
        nf_result_free(parts);
        nf_result_free(curve);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_even_smoother_is_its_definition_in_every_window),
        cmocka_unit_test(both_ways_to_a_cycle_find_it_at_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
