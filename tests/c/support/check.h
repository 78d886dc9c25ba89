/* cmocka, with the assertions and inputs that the tests share. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "nearfit.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* TEST_INSTRUCTIONS=baseline or avx2 in the environment narrows the default of every test. */
nf_options default_test_options(void);
#define nf_default_options() default_test_options()

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected), tolerance_ = (tolerance);               \
        if (!(fabs(actual_ - expected_) <= tolerance_))                                            \
            fail_msg("%s is %.17g, not %.17g within %.3g", #actual, actual_, expected_,            \
                     tolerance_);                                                                  \
    } while (0)

typedef nf_code computation(const nf_data *, const nf_options *, nf_result **, nf_error *);

/* The result of a call that has to succeed. */
nf_result *must(computation *compute, const nf_data *data, const nf_options *options);

/* Asserts that a call fails with `code` and a message that holds `words`. */
void must_fail(computation *compute, const nf_data *data, const nf_options *options, nf_code code,
               const char *words);

/* Sets options from text such as "span=0.3 at=data". `numbers` has room for one each, and must
 * last. */
void set_options(nf_options *options, const char *text, double *numbers);

enum { CSV_MOST_ROWS = 8192 };

/* Reads a column of a plain CSV file, named from the project's root, and gives its length.
 * A cell that is not a number is NaN. Skips the test if a file under build/data, which
 * tests/python/real_data.py writes, is absent. */
size_t read_column(const char *path, const char *name, double values[CSV_MOST_ROWS]);

#endif
