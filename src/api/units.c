#include "api/units.h"

#include <math.h>
#include <string.h>

#include "base/memo.h"
#include "base/scan.h"
#include "base/sort.h"

/* Units that leave the largest value within this factor of 1 are kept. A seventh derivative's
 * variance holds x to the power -14. */
static const double MODERATE = 1e40, MODERATE_X_OF_DERIVATIVE = 1e12;

/* The user's x and y are 2 to these powers times those that are fitted. */
typedef struct units {
    int x, y;
} units;

static bool is_within(double size, double limit) {
    return size == 0 || (size <= limit && size >= 1 / limit);
}

nf_code nf_check_size(nf_run *run, const char *name, const double *values, size_t count,
                      double limit) {
    double size = 0;
    NF_TRY(nf_scan_size(run, values, count, &size));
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
    NF_TRY(nf_scan_size(run, values, rows * columns, &size));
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
        NF_TRY(nf_scan_size(run, values + column * rows, rows, &size));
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

static bool targets_survive(const nf_options *options, int power) {
    return survives(options->at, power) && survives(options->bandwidths, power) &&
           survives((nf_list){&options->bandwidth, 1}, power);
}

static nf_code choose_units(nf_run *run, const nf_data *data, const nf_options *options,
                            unsigned columns, units *chosen) {
    if ((columns & NF_UNITS_OF_Y) && data->y && options->family == NF_NORMAL)
        NF_TRY(choose_power(run, data->y, data->rows, data->responses, MODERATE, &chosen->y));
    if (!(columns & NF_UNITS_OF_X) || data->predictors > 1)
        return NF_OK;
    NF_TRY(choose_power(run, data->x, data->rows, 1,
                        options->deriv ? MODERATE_X_OF_DERIVATIVE : MODERATE, &chosen->x));
    if (!targets_survive(options, chosen->x))
        chosen->x = 0;
    return NF_OK;
}

typedef struct rescaled {
    units used;
    const double *x, *y;
} rescaled;

static nf_code rescale(nf_run *run, const nf_data *data, const nf_options *options,
                       unsigned columns, rescaled **made) {
    rescaled *rows;
    NF_NEW(run, rows, 1);
    *rows = (rescaled){.x = data->x, .y = data->y};
    NF_TRY(choose_units(run, data, options, columns, &rows->used));
    NF_TRY(divide_copy(run, &rows->y, data->rows * data->responses, rows->used.y));
    NF_TRY(divide_copy(run, &rows->x, data->rows, rows->used.x));
    nf_remember(run, NF_STAGE_UNITS, rows);
    if (!run->learning)
        run->memo = NULL; /* whatever it holds is in other units */
    *made = rows;
    return NF_OK;
}

static void restore(nf_unit unit, double *values, size_t count, int deriv, units used) {
    multiply(values, count,
             unit == NF_UNIT_NONE       ? 0
             : unit == NF_UNIT_SLOPE    ? used.y - used.x
             : unit == NF_UNIT_Y        ? used.y
             : unit == NF_UNIT_ESTIMATE ? used.y - deriv * used.x
                                        : used.x);
}

/* A criterion is a mean square of y, or for aicc its logarithm. */
static void restore_scores(const nf_table *criterion, const nf_options *options, units used) {
    double *score = nf_column_values(criterion, "score");
    bool logarithm = NF_MAX(options->bandwidth_selector, options->span_selector) == NF_AICC;
    for (size_t i = 0; score && i < criterion->rows; i++)
        score[i] = logarithm ? score[i] + 2 * used.y * log(2) : ldexp(score[i], 2 * used.y);
}

nf_code nf_in_moderate_units(nf_run *run, nf_data *data, nf_options *options, nf_result *result,
                             nf_computation compute, unsigned columns) {
    rescaled *rows = nf_recall(run, NF_STAGE_UNITS);
    if (!rows || !targets_survive(options, rows->used.x))
        NF_TRY(rescale(run, data, options, columns, &rows));
    units used = rows->used;
    data->x = rows->x, data->y = rows->y;
    NF_TRY(divide_copy(run, &options->at.values, options->at.count, used.x));
    NF_TRY(divide_copy(run, &options->bandwidths.values, options->bandwidths.count, used.x));
    multiply(&options->bandwidth, 1, -used.x);
    multiply(&options->tolerance, 1, -used.y);
    multiply(&options->curvature, 1, 2 * used.x - used.y);
    NF_TRY(compute(run, data, options, result));
    if (!used.x && !used.y)
        return NF_OK;
    for (nf_table *table = result->tables; table < result->tables + result->table_count; table++)
        for (nf_column *column = table->columns; column < table->columns + table->column_count;
             column++)
            restore(column->unit, column->values, table->rows * column->width, options->deriv,
                    used);
    for (nf_fact *fact = result->facts; fact < result->facts + result->fact_count; fact++) {
        restore(fact->unit, &fact->number, 1, options->deriv, used);
        if (strcmp(fact->name, "curvature") == 0)
            restore(NF_UNIT_ESTIMATE, &fact->number, 1, 2, used);
    }
    restore_scores(nf_find_table(result, "criterion"), options, used);
    return NF_OK;
}
