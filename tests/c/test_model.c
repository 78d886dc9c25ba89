/* What a binding relies on: models, groups, and the codes, roles and units of a result. */
#include <string.h>

#include "support/check.h"

enum { ROWS = 300 };

static double x[ROWS], y[ROWS], by[ROWS];

static nf_data fresh_data(void) {
    for (int i = 0; i < ROWS; i++) {
        x[i] = i * 7 % ROWS / 100.0;
        y[i] = sin(x[i]) + 0.1 * sin(i * i);
        by[i] = i % 2 ? -1.5 : 4;
    }
    return (nf_data){.rows = ROWS, .x = x, .y = y};
}

TEST(a_model_outlives_its_data_and_options) {
    nf_data data = fresh_data();
    double quantiles[] = {0.3, 0.6};
    nf_options options = nf_default_options();
    options.quantile = (nf_list){quantiles, 2};
    nf_model *model;
    nf_result *fit, *again;
    assert_int_equal(nf_model_new(&data, &options, &model, &fit, NULL), NF_OK);
    memset(x, 0, sizeof x), memset(y, 0, sizeof y), memset(quantiles, 0, sizeof quantiles);
    assert_int_equal(nf_model_predict(model, NULL, &again, NULL), NF_OK);
    nf_model_free(model);
    assert_memory_equal(nf_reals(fit, "upper"), nf_reals(again, "upper"), sizeof(double[2][200]));
    nf_result_free(fit), nf_result_free(again);
}

TEST(a_prediction_cannot_change_the_window) {
    nf_data data = fresh_data();
    nf_options options = nf_default_options();
    nf_model *model;
    nf_result *result;
    nf_error error;
    assert_int_equal(nf_model_new(&data, NULL, &model, NULL, NULL), NF_OK);
    options.span = 0.5;
    assert_int_equal(nf_model_predict(model, &options, &result, &error), NF_BAD_OPTION);
    assert_int_equal(error.cause, NF_CAUSE_CONFLICT);
    assert_null(result);
    nf_model_free(model);
}

TEST(columns_have_roles_and_units_and_notices_codes) {
    nf_data data = fresh_data();
    data.by = by;
    nf_options options = nf_default_options();
    options.at = (nf_list){(double[]){1, 9}, 2};
    nf_result *result = must(nf_fit, &data, &options);
    const nf_column *columns = result->tables->columns;
    const nf_role roles[] = {NF_ROLE_GROUP,          NF_ROLE_POSITION, NF_ROLE_ESTIMATE,
                             NF_ROLE_STANDARD_ERROR, NF_ROLE_LOWER,    NF_ROLE_UPPER,
                             NF_ROLE_BANDWIDTH,      NF_ROLE_OTHER};
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
        assert_int_equal(columns[i].role, roles[i]);
    assert_int_equal(columns[1].unit, NF_UNIT_X);
    assert_int_equal(columns[6].unit, NF_UNIT_X_DISTANCE);
    assert_memory_equal(columns[0].values, ((double[]){4, 4, -1.5, -1.5}), sizeof(double[4]));
    assert_int_equal(result->notice_codes[0], NF_NOTICE_FLAGGED);
    assert_memory_equal(result->notices[0], "group 4: ", strlen("group 4: "));
    nf_result_free(result);
}

TEST(an_error_marks_its_row_in_the_message) {
    nf_data data = fresh_data();
    data.by = by;
    for (int i = 0; i < ROWS; i++)
        y[i] = i == 201 ? -1 : i % 3;
    nf_options options = nf_default_options();
    options.family = NF_POISSON;
    nf_result *result;
    nf_error error;
    assert_int_equal(nf_fit(&data, &options, &result, &error), NF_BAD_DATA);
    assert_int_equal(error.cause, NF_CAUSE_ROW);
    assert_int_equal(error.row, 202);
    assert_string_equal(error.message + error.row_begin, "row 202, but a poisson response counts");
    assert_int_equal(error.row_end - error.row_begin, strlen("row 202"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_outlives_its_data_and_options),
        cmocka_unit_test(a_prediction_cannot_change_the_window),
        cmocka_unit_test(columns_have_roles_and_units_and_notices_codes),
        cmocka_unit_test(an_error_marks_its_row_in_the_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
