#include "seasonal/stl.h"

#include <math.h>

#include "api/period.h"
#include "api/units.h"
#include "base/scan.h"

enum { SEASONAL, TREND, LOW_PASS, SMOOTHERS };
enum { USUAL_INNER = 2, USUAL_ROUNDS = 2 };

static nf_code check_series(nf_run *run, const nf_data *data) {
    if (!data->y)
        return nf_fail(run, NF_BAD_DATA, "y is missing");
    nf_scan scan;
    NF_TRY(nf_scan_column(run, data->y, data->rows, &scan));
    for (size_t i = 0; !scan.finite && i < data->rows; i++)
        if (!isfinite(data->y[i]))
            return nf_fail_row(
                run, i, "y is %s in row %zu%s", isnan(data->y[i]) ? "missing" : "infinite", i + 1,
                isnan(data->y[i]) ? ": STL needs every row, but decompose does not" : "");
    return nf_check_size(run, "y", (double[]){scan.least, scan.greatest}, data->rows ? 2 : 0,
                         NF_LARGEST_TO_SUM);
}

static nf_code check_counts(nf_run *run, const char *name, nf_list list, size_t count) {
    if (list.count != count)
        return nf_fail(run, NF_BAD_OPTION, "%s needs %zu values, not %zu", name, count, list.count);
    for (size_t i = 0; i < count; i++)
        if (list.values[i] != floor(list.values[i]))
            return nf_fail_as(run, NF_BAD_OPTION, NF_CAUSE_VALUE, "%s must be whole, not %g", name,
                              list.values[i]);
    return NF_OK;
}

static nf_code settle(nf_run *run, nf_options *options) {
    static const double ONES[SMOOTHERS] = {1, 1, 1};
    nf_list_periods(options);
    size_t count = options->periods.count;
    if (!count)
        return nf_fail(run, NF_BAD_OPTION, "STL needs a period");
    if (!options->stl_degrees.count)
        options->stl_degrees = (nf_list){ONES, SMOOTHERS};
    if (!options->jumps.count)
        options->jumps = (nf_list){ONES, SMOOTHERS};
    if (options->inner == NF_UNSET)
        options->inner = USUAL_INNER;
    if (options->rounds == NF_UNSET)
        options->rounds = count > 1 ? USUAL_ROUNDS : 1;
    NF_TRY(check_counts(run, "period", options->periods, count));
    NF_TRY(check_counts(run, "windows", options->windows, SMOOTHERS * count));
    NF_TRY(check_counts(run, "degrees", options->stl_degrees, SMOOTHERS));
    return check_counts(run, "jumps", options->jumps, SMOOTHERS);
}

static nf_even_smoother smoother_of(const nf_options *options, size_t season, size_t which) {
    size_t window = (size_t)options->windows.values[SMOOTHERS * season + which];
    return (nf_even_smoother){NF_MAX(window, 3) | 1, (int)options->stl_degrees.values[which],
                              (size_t)options->jumps.values[which]};
}

static nf_code stl(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    NF_TRY(settle(run, options));
    NF_TRY(check_series(run, data));
    size_t count = options->periods.count;
    nf_stl_season *seasons;
    NF_NEW(run, seasons, count);
    for (size_t k = 0; k < count; k++) {
        double period = options->periods.values[k];
        if (period < 2 || period > (double)data->rows)
            return nf_fail(run, NF_BAD_DATA, "the period must be from 2 to the %zu rows, not %g",
                           data->rows, period);
        seasons[k] =
            (nf_stl_season){(size_t)period, smoother_of(options, k, SEASONAL),
                            smoother_of(options, k, TREND), smoother_of(options, k, LOW_PASS)};
    }
    nf_table *table;
    nf_stl_parts parts;
    NF_TRY(nf_add_table(run, result, "rows", data->rows, &table));
    NF_TRY(nf_add_reals(run, result, table, "trend", 1, &parts.trend));
    NF_TRY(nf_add_reals(run, result, table, "seasonal", count, &parts.seasonal));
    NF_TRY(nf_add_reals(run, result, table, "remainder", 1, &parts.remainder));
    NF_TRY(nf_add_reals(run, result, table, "weight", 1, &parts.weight));
    nf_stl_job job = {data->rows,
                      count,
                      data->y,
                      seasons,
                      options->rounds,
                      options->inner,
                      NF_MAX(options->robust, 0)};
    return nf_stl_decompose(run, &job, parts);
}

nf_code nf_stl(const nf_data *data, const nf_options *options, nf_result **result,
               nf_error *error) {
    return nf_call(NF_FOR_STL, stl, data, options, result, error);
}
