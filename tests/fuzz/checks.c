#include "checks.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/run.h"
#include "kernel/kernel.h"
#include "support/reference.h"

enum { NO_ESTIMATE = NF_EMPTY | NF_REDUCED, CHECKED_TARGETS = 4 };

static bool has_notice(const nf_result *result, nf_notice_code code) {
    for (size_t i = 0; i < result->notice_count; i++)
        if (result->notice_codes[i] == code)
            return true;
    return false;
}

static bool has_gap(const nf_table *table, const nf_column *column, bool may_be_missing) {
    const nf_column *status = nf_find_column(table, "status");
    const double *values = column->values;
    /* Loess has no flags, and no estimate at a missing target. */
    may_be_missing |= !status && strcmp(table->name, "fit") == 0;
    for (size_t i = 0; i < table->rows * column->width; i++) {
        size_t curve = i / table->rows * (status ? status->width : 0) / column->width;
        int flags = status ? ((int32_t *)status->values)[curve * table->rows + i % table->rows] : 0;
        if (isinf(values[i]) || (isnan(values[i]) && !may_be_missing && !(flags & NO_ESTIMATE)))
            return true;
    }
    return false;
}

static const char *find_gap_in_shape(const nf_result *result) {
    const nf_table *table = result->tables;
    bool explained =
        has_notice(result, NF_NOTICE_NO_INTERVAL) || has_notice(result, NF_NOTICE_NO_RESULT);
    for (size_t k = 0; k < table->column_count; k++)
        if (has_gap(table, &table->columns[k], explained))
            return table->columns[k].name;
    return NULL;
}

const char *find_gap(const nf_result *result) {
    if (strcmp(result->tables->name, "shape") == 0)
        return find_gap_in_shape(result);
    static const char *const NAMES[] = {"estimate",   "se",         "lower",      "upper",
                                        "pred_lower", "pred_upper", "band_lower", "band_upper",
                                        "corrected",  "robust_se",  "expected",   "target"};
    for (size_t i = 0; i < NF_COUNT(NAMES); i++) {
        const nf_column *column = nf_find_column(result->tables, NAMES[i]);
        if (column &&
            has_gap(result->tables, column, i > 0 && has_notice(result, NF_NOTICE_NO_INTERVAL)))
            return NAMES[i];
    }
    return NULL;
}

const char *find_disorder(const nf_options *options, const nf_result *result) {
    static const char *const PAIRS[][2] = {
        {"lower", "upper"},      {"lower", "estimate"},   {"estimate", "upper"},
        {"pred_lower", "lower"}, {"upper", "pred_upper"}, {"band_lower", "lower"},
        {"upper", "band_upper"}, {"peak_lower", "peak"},  {"peak", "peak_upper"}};
    const nf_table *table = result->tables;
    /* A corrected interval, as that of a discontinuity, is not stretched to hold the estimate. */
    size_t pairs = strcmp(table->name, "effect") != 0 && options->bias != NF_BIAS_CORRECTED
                       ? NF_COUNT(PAIRS)
                       : 1;
    for (size_t pair = 0; pair < pairs; pair++) {
        const nf_column *low = nf_find_column(table, PAIRS[pair][0]);
        const nf_column *high = nf_find_column(table, PAIRS[pair][1]);
        for (size_t i = 0; low && high && i < table->rows * low->width; i++)
            if (((double *)low->values)[i] > ((double *)high->values)[i])
                return low->name;
    }
    return NULL;
}

const char *find_bad_p_value(const nf_result *result) {
    if (nf_number(result, "p_value") < 0 || nf_number(result, "p_value") > 1)
        return "p_value";
    for (const nf_table *table = result->tables; table < result->tables + result->table_count;
         table++)
        for (const nf_column *column = table->columns;
             column < table->columns + table->column_count; column++) {
            const double *values = column->values;
            size_t count = strncmp(column->name, "p_", 2) == 0 ? table->rows * column->width : 0;
            for (size_t i = 0; i < count; i++)
                if (values[i] < 0 || values[i] > 1)
                    return column->name;
        }
    return NULL;
}

const char *find_difference(const nf_table *first, const nf_table *second) {
    if (first->rows != second->rows || first->column_count != second->column_count)
        return first->name;
    for (size_t k = 0; k < first->column_count; k++) {
        const nf_column *column = &first->columns[k];
        const double *a = column->values, *b = second->columns[k].values;
        for (size_t i = 0; column->type == NF_REAL && i < first->rows * column->width; i++)
            if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i])))
                return column->name;
    }
    return NULL;
}

/* Of the group that has this target. */
static reference_problem problem_of(const nf_data *data, const nf_result *result, size_t target,
                                    double *columns) {
    double *x = columns, *y = x + data->rows, *w = y + data->rows;
    reference_problem problem = {.x = x, .y = y, .w = w};
    problem.degree = (int)nf_number(result, "degree");
    problem.deriv = (int)nf_number(result, "deriv");
    while (strcmp(NF_KERNEL_NAMES[problem.kernel], nf_find_fact(result, "kernel")->text) != 0)
        problem.kernel++;
    for (size_t i = 0; i < data->rows; i++) {
        x[problem.n] = data->x[i];
        y[problem.n] = data->y[i];
        w[problem.n] = data->weights ? data->weights[i] : 1;
        problem.n += !isnan(data->x[i]) && !isnan(data->y[i]) && w[problem.n] > 0 &&
                     (!data->by || data->by[i] == nf_reals(result, "group")[target]);
    }
    return problem;
}

/* A radius of neighbours is reported rounded, so what its last bit changes is allowed too. */
static bool is_exact(const reference_problem *problem, double at, double bandwidth,
                     double estimate) {
    reference_fit want = fit_by_definition(problem, at, bandwidth);
    double error = fabs(estimate - want.estimate) - want.promise - DBL_MIN;
    if (want.status & NO_ESTIMATE || !(error > 0))
        return true;
    reference_fit wider = fit_by_definition(problem, at, nextafter(bandwidth, INFINITY));
    return error <= fabs(wider.estimate - want.estimate);
}

static bool is_automatic(const nf_result *result) {
    const nf_fact *method = nf_find_fact(result, "method");
    return method && strcmp(method->text, "auto") == 0;
}

/* Auto's curve stops at what y can be. */
static bool is_a_bound(const reference_problem *problem, double estimate) {
    double least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < problem->n; i++)
        least = fmin(least, problem->y[i]), greatest = fmax(greatest, problem->y[i]);
    return !problem->deriv && (estimate == 0 || estimate == least || estimate == greatest);
}

const char *find_inexact(const nf_data *data, const nf_options *options, const nf_result *result) {
    const double *at = nf_reals(result, "x"), *bandwidth = nf_reals(result, "bandwidth");
    if (strcmp(result->tables->name, "fit") != 0 || !at || data->predictors > 1 ||
        data->responses > 1 || options->robust > 0 || options->family > NF_NORMAL ||
        options->quantile.count || !isnan(options->period) || data->cluster || data->time ||
        data->covariates || data->absorb || !nf_find_fact(result, "degree") ||
        !nf_find_fact(result, "kernel"))
        return NULL;
    double *columns = malloc(3 * data->rows * sizeof *columns);
    size_t targets = result->tables->rows;
    bool exact = true;
    for (size_t i = 0; i < targets; i += targets / CHECKED_TARGETS + 1) {
        reference_problem problem = problem_of(data, result, i, columns);
        /* A selected window bridges long gaps. */
        if (nf_integers(result, "status")[i] & (NO_ESTIMATE | NF_WIDENED) ||
            !isnormal(bandwidth[i]) ||
            (is_automatic(result) && is_a_bound(&problem, nf_reals(result, "estimate")[i])))
            continue;
        exact &= is_exact(&problem, at[i], bandwidth[i], nf_reals(result, "estimate")[i]);
    }
    free(columns);
    return exact ? NULL : "estimate";
}
