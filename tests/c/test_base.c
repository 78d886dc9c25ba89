#include <stdlib.h>

#include "base/distributions.h"
#include "base/lookup.h"
#include "support/check.h"
#include "support/designs.h"

enum { MOST = 70000 };

static double keys[MOST], sorted[MOST + 1];
static uint32_t order[MOST];

static nf_run new_run(void) {
    nf_options options = nf_default_options();
    return nf_run_begin(&options);
}

/* The designs, and then keys of every magnitude and sign. */
static size_t draw_keys(size_t index) {
    nf_random random = {index};
    size_t count = index % 2 ? MOST - index : (size_t)pow(MOST, nf_random_uniform(&random));
    size_t kind = index / 2 % (DESIGN_COUNT + 1);
    draw_design((design)(kind % DESIGN_COUNT), &random, count, keys);
    for (size_t i = 0; kind == DESIGN_COUNT && i < count; i++)
        keys[i] = ldexp(keys[i] - 0.5, (int)(nf_random_bits(&random) % 2124) - 1100);
    return count;
}

TEST(sorting_is_stable_and_medians_agree_with_it) {
    nf_run run = new_run();
    for (size_t index = 0; index < 108; index++) {
        size_t count = draw_keys(index);
        assert_int_equal(nf_sort(&run, keys, count, sorted, order), NF_OK);
        for (size_t i = 0; i < count; i++) {
            assert_true(sorted[i] == keys[order[i]]);
            assert_true(i == 0 || sorted[i - 1] < sorted[i] ||
                        (sorted[i - 1] == sorted[i] && order[i - 1] < order[i]));
        }
        double median = 0;
        assert_int_equal(nf_median_size(&run, keys, count, &median), NF_OK);
        assert_true(nf_select(keys, count, count / 3) == sorted[count / 3]);
        for (size_t i = 0; i < count; i++)
            keys[i] = fabs(keys[i]);
        assert_int_equal(nf_sort(&run, keys, count, sorted, order), NF_OK);
        assert_near(median, sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2, 1e-323);
    }
    nf_run_end(&run, NF_OK, NULL);
}

TEST(look_ups_count_the_cuts) {
    nf_run run = new_run();
    for (size_t index = 0; index < 36; index++) {
        size_t count = draw_keys(index), cuts = 0;
        assert_int_equal(nf_sort(&run, keys, count / 50 + 1, sorted, order), NF_OK);
        for (size_t i = 0; i <= count / 50; i++)
            if (!cuts || sorted[i] > sorted[cuts - 1])
                sorted[cuts++] = sorted[i];
        nf_lookup lookup;
        assert_int_equal(
            nf_lookup_prepare(&run, sorted, cuts, sorted[0], sorted[cuts - 1], &lookup), NF_OK);
        for (size_t i = 0; i < count; i++) {
            size_t found = nf_lookup_find(&lookup, keys[i]);
            assert_true(keys[i] < sorted[found] && (found == 0 || sorted[found - 1] <= keys[i]));
        }
    }
    nf_run_end(&run, NF_OK, NULL);
}

TEST(quantiles_match_closed_forms_and_invert_the_tails) {
    assert_near(nf_normal_quantile(0.975), 1.959963984540054, 1e-13);
    for (int step = 1; step < 40; step++) {
        double tail = pow(0.6, step) / 1.3, p = 1 - tail;
        assert_near(nf_t_quantile(tail, 1) * tan(M_PI * tail), -1, 1e-9);
        assert_near(nf_t_quantile(tail, 2) * sqrt(2 * p * tail) / (2 * p - 1), -1, 1e-9);
        for (int doubling = -1; doubling < 20; doubling++) {
            double df = ldexp(1.1, doubling);
            assert_near(nf_t_tail(-nf_t_quantile(tail, df), df) / tail, 1, 1e-7);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_stable_and_medians_agree_with_it),
        cmocka_unit_test(look_ups_count_the_cuts),
        cmocka_unit_test(quantiles_match_closed_forms_and_invert_the_tails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
