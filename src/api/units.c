#include "api/units.h"

#include <math.h>
#include <string.h>

#include "base/scan.h"
#include "base/sort.h"

/* Units that leave the largest value within this factor of 1 are kept. A seventh derivative's
 * variance holds x to the power -14. */
static const double MODERATE = 1e40, MODERATE_X_OF_DERIVATIVE = 1e12;

static const char OF_X[] = " x bandwidth ";
static const char OF_ESTIMATE[] = " estimate se lower upper pred_lower pred_upper band_lower "
                                  "band_upper corrected robust_se tolerance interpolation_error ";
static const char OF_Y[] = " fitted residual residual_sd residual_scale pseudo_value ";

/* The user's x and y are 2 to these powers times those that are fitted. */
typedef struct units {
    int x, y;
} units;

static nf_code find_size(nf_run *run, const double *values, size_t count, double *size) {
    nf_scan scan;
    NF_TRY(nf_scan_column(run, values, count, &scan));
    *size = fmax(0, fmax(-scan.least, scan.greatest));
    return NF_OK;
}

static bool is_within(double size, double limit) {
    return size == 0 || (size <= limit && size >= 1 / limit);
}

nf_code nf_check_size(nf_run *run, const char *name, const double *values, size_t count,
                      double limit) {
    double size = 0;
    NF_TRY(find_size(run, values, count, &size));
    if (is_within(size, limit))
        return NF_OK;
    return nf_fail(run, NF_BAD_DATA,
                   "%s reaches %g in size, outside the %g to %g that this computation can take: "
                   "look for a stray value, or change the units",
                   name, size, 1 / limit, limit);
}

/* That of the median size, zeros aside. It is 0 if the units will do, or if none would. */
static nf_code choose_power(nf_run *run, const double *values, size_t rows, size_t columns,
                            double moderate, int *power) {
    double size = 0, *sizes = NULL;
    *power = 0;
    NF_TRY(find_size(run, values, rows * columns, &size));
    if (is_within(size, moderate) || isinf(size))
        return NF_OK;
    nf_block *mark = nf_mark(run);
    NF_NEW(run, sizes, rows * columns);
    size_t count = 0;
    for (size_t i = 0; i < rows * columns; i++)
        if (fabs(values[i]) > 0)
            sizes[count++] = fabs(values[i]);
    double median = nf_select(sizes, count, count / 2);
    nf_release(run, mark);
    bool serves = true;
    for (size_t column = 0; column < columns; column++) {
        NF_TRY(find_size(run, values + column * rows, rows, &size));
        serves &= is_within(size / median, NF_LARGEST_TO_SQUARE / 2);
    }
    *power = serves ? ilogb(median) : 0;
    return NF_OK;
}

static void multiply(double *values, size_t count, int power) {
    for (size_t i = 0; power && i < count; i++)
        values[i] = ldexp(values[i], power);
}

static nf_code divide_copy(nf_run *run, const double **values, size_t count, int power) {
    if (!power || !count)
        return NF_OK;
    double *copy = NULL;
    NF_NEW(run, copy, count);
    multiply(memcpy(copy, *values, count * sizeof *copy), count, -power);
    *values = copy;
    return NF_OK;
}

static bool survives(nf_list list, int power) {
    for (size_t i = 0; power && i < list.count; i++)
        if (ldexp(ldexp(list.values[i], -power), power) != list.values[i] && !isnan(list.values[i]))
            return false;
    return true;
}

static nf_code choose_units(nf_run *run, const nf_data *data, const nf_options *options,
                            unsigned columns, units *chosen) {
    if ((columns & NF_UNITS_OF_Y) && data->y && options->family == NF_NORMAL)
        NF_TRY(choose_power(run, data->y, data->rows, data->responses, MODERATE, &chosen->y));
    if (!(columns & NF_UNITS_OF_X) || data->predictors > 1)
        return NF_OK;
    NF_TRY(choose_power(run, data->x, data->rows, 1,
                        options->deriv ? MODERATE_X_OF_DERIVATIVE : MODERATE, &chosen->x));
    if (!survives(options->at, chosen->x) || !survives(options->bandwidths, chosen->x) ||
        !survives((nf_list){&options->bandwidth, 1}, chosen->x))
        chosen->x = 0;
    return NF_OK;
}

static bool lists(const char *names, const char *name) {
    size_t length = strlen(name);
    for (const char *found = names; (found = strstr(found, name)); found++)
        if (found[-1] == ' ' && found[length] == ' ')
            return true;
    return false;
}

static void restore(const char *name, double *values, size_t count, const nf_options *options,
                    units used) {
    if (lists(OF_X, name))
        multiply(values, count, used.x);
    else if (lists(OF_ESTIMATE, name))
        multiply(values, count, used.y - options->deriv * used.x);
    else if (lists(OF_Y, name))
        multiply(values, count, used.y);
    else if (strcmp(name, "score") != 0)
        return;
    else if (NF_MAX(options->bandwidth_selector, options->span_selector) != NF_AICC)
        multiply(values, count, 2 * used.y);
    else
        for (size_t i = 0; i < count; i++)
            values[i] += 2 * used.y * log(2);
}

nf_code nf_in_moderate_units(nf_run *run, nf_data *data, nf_options *options, nf_result *result,
                             nf_computation compute, unsigned columns) {
    units used = {0};
    NF_TRY(choose_units(run, data, options, columns, &used));
    NF_TRY(divide_copy(run, &data->y, data->rows * data->responses, used.y));
    NF_TRY(divide_copy(run, &data->x, data->rows, used.x));
    NF_TRY(divide_copy(run, &options->at.values, options->at.count, used.x));
    NF_TRY(divide_copy(run, &options->bandwidths.values, options->bandwidths.count, used.x));
    multiply(&options->bandwidth, 1, -used.x);
    multiply(&options->tolerance, 1, -used.y);
    NF_TRY(compute(run, data, options, result));
    if (!used.x && !used.y)
        return NF_OK;
    for (nf_table *table = result->tables; table < result->tables + result->table_count; table++)
        for (nf_column *column = table->columns; column < table->columns + table->column_count;
             column++)
            restore(column->name, column->values, table->rows * column->width, options, used);
    for (nf_fact *fact = result->facts; fact < result->facts + result->fact_count; fact++)
        restore(fact->name, &fact->number, 1, options, used);
    return NF_OK;
}
