/* The labels of the plots' axes. */
#include <glib.h>

#include "plot/ticks.h"
#include "support/check.h"

static const double DAY = 86400;
static const int64_t START_OF_2020 = 1577836800;

/* `expected` holds the labels joined by |, and then the shift. */
static ticks check(plot_axis axis, bool logarithmic, span range, const char *expected) {
    ticks marks;
    char joined[512] = "";
    choose_ticks(&axis, logarithmic, range, 5, &marks);
    for (size_t i = 0; i < marks.count; i++) {
        g_strlcat(joined, i ? "|" : "", sizeof joined);
        g_strlcat(joined, marks.text[i], sizeof joined);
        assert_true(marks.value[i] >= range.least && marks.value[i] <= range.greatest);
    }
    g_strlcat(joined, marks.shift, sizeof joined);
    assert_string_equal(joined, expected);
    return marks;
}

TEST(numbers_are_round_and_short) {
    const plot_axis plain = {0};
    check(plain, false, (span){-0.25, 0.65}, "−0.2|0.0|0.2|0.4|0.6");
    check(plain, false, (span){300, 5100}, "1000|2000|3000|4000|5000");
    check(plain, false, (span){-1e-10, 4.2e-9}, "0|1×10⁻⁹|2×10⁻⁹|3×10⁻⁹|4×10⁻⁹");
    check(plain, false, (span){-1.7e308, 1.7e308}, "−1×10³⁰⁸|0|1×10³⁰⁸");
}

TEST(a_far_origin_moves_into_the_name) {
    ticks marks =
        check((plot_axis){0}, false, (span){1.7e9 + 0.5, 1.7e9 + 4.5}, "1|2|3|4 − 1700000000");
    assert_near(marks.value[0], 1.7e9 + 1, 0);
    check((plot_axis){.origin = 1700000000000000123}, false, (span){0, 40},
          "0|10|20|30|40 − 1700000000000000123");
    marks = check((plot_axis){.origin = 1003}, false, (span){0, 40}, "1010|1020|1030|1040");
    assert_near(marks.value[0], 7, 0);
}

TEST(log_scales_step_by_decades_or_finer) {
    check((plot_axis){0}, true, (span){0.045, 0.55}, "0.05|0.1|0.2|0.5");
    check((plot_axis){0}, true, (span){5e-8, 2e-4}, "10⁻⁷|10⁻⁶|10⁻⁵|10⁻⁴");
    check((plot_axis){0}, true, (span){10.5, 14.5}, "11|12|13|14");
}

TEST(dates_fall_on_the_calendar) {
    const plot_axis days = {.origin = START_OF_2020, .seconds_per_unit = DAY};
    check(days, false, (span){-61 * 365, -18 * 365}, "1960|1970|1980|1990|2000");
    ticks marks = check(days, false, (span){-70, 70}, "Nov\n2019|Dec|Jan\n2020|Feb|Mar");
    assert_near(marks.value[4], 60, 0);
    check(days, false, (span){0, 30}, "6 Jan\n2020|13 Jan|20 Jan|27 Jan");
    check(days, false, (span){0.4, 1.3}, "12:00\n2020-01-01|18:00|00:00\n2020-01-02|06:00");
    check(days, false, (span){1.05 / DAY, 1.45 / DAY}, "0.1|0.2|0.3|0.4 − 2020-01-01 00:00:01 (s)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_round_and_short),
        cmocka_unit_test(a_far_origin_moves_into_the_name),
        cmocka_unit_test(log_scales_step_by_decades_or_finer),
        cmocka_unit_test(dates_fall_on_the_calendar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
