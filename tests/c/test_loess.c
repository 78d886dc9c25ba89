/* nf_loess against published output, and against its smoother built column by column. */
#include "support/surface.h"

TEST(cars_gives_the_published_direct_fit) {
    static double speed[CSV_MOST_ROWS], distance[CSV_MOST_ROWS];
    nf_data data = {read_column("build/data/cars.csv", "speed", speed), .x = speed, .y = distance};
    read_column("build/data/cars.csv", "dist", distance);
    const double at[] = {5, 10, 15, 20, 25, 30};
    const double fit[] = {7.741006, 21.865315, 41.205226, 56.445263, 95.300523, 168.190283};
    nf_options options = nf_default_options();
    options.at = (nf_list){at, 6};
    nf_result *result = must(nf_loess, &data, &options);
    /* The published errors use an approximate tr A, which scales them all alike. */
    const double se[] = {7.565991, 4.119331, 4.714469, 4.061865, 8.306901, 33.683999};
    for (size_t i = 0; i < 6; i++) {
        assert_near(nf_reals(result, "estimate")[i], fit[i], 5e-7);
        assert_near(nf_reals(result, "se")[i] / nf_number(result, "residual_scale"),
                    se[i] / 15.31087, 1e-6);
    }
    nf_result_free(result);
}

enum { ROWS = 90 };

/* columns[j] is what I - L makes of unit vector j. */
static void find_residual_maker(nf_data data, nf_options options, double columns[ROWS][ROWS]) {
    options.intervals = NF_NO_INTERVALS;
    for (size_t j = 0; j < ROWS; j++) {
        double unit[ROWS] = {0};
        unit[j] = 1, data.y = unit;
        nf_result *result = must(nf_loess, &data, &options);
        for (size_t i = 0; i < ROWS; i++)
            columns[j][i] = unit[i] - nf_reals(result, "estimate")[i];
        nf_result_free(result);
    }
}

TEST(the_traces_are_those_of_the_smoother) {
    nf_random random = {1};
    for (size_t round = 0; round < 8; round++) {
        surface made = random_surface(&random, ROWS, 4, round % 3 ? EVEN : LATTICE, 0.3);
        made.data.predictors = 1 + round / 2;
        made.data.weights = round % 2 ? made.w : NULL;
        nf_options options = nf_default_options();
        options.at_data = 1;
        *(round % 4 == 1 ? &options.wide_span : &options.span) = round % 4 == 1 ? 3 : 0.5;
        static double columns[ROWS][ROWS];
        find_residual_maker(made.data, options, columns);
        double one_delta = 0, two_delta = 0, trace = ROWS;
        for (size_t j = 0; j < ROWS; j++) {
            trace -= columns[j][j];
            for (size_t k = 0; k < ROWS; k++) {
                double product = 0;
                for (size_t i = 0; i < ROWS; i++)
                    product += columns[j][i] * columns[k][i];
                one_delta += j == k ? product : 0;
                two_delta += product * product;
            }
        }
        nf_result *result = must(nf_loess, &made.data, &options);
        assert_near(nf_number(result, "trace"), trace, 1e-7);
        assert_near(nf_number(result, "one_delta"), one_delta, 1e-7);
        assert_near(nf_number(result, "two_delta"), two_delta, 1e-7);
        nf_result_free(result);
        free_surface(&made);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cars_gives_the_published_direct_fit),
        cmocka_unit_test(the_traces_are_those_of_the_smoother),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
