/* nf_shape: tests of a curve's shape, its peak and its average slope, for each response. */
#include <string.h>

#include "api/adjusted.h"
#include "base/parallel.h"
#include "errors/distinct.h"
#include "linalg/products.h"
#include "shape/tests.h"
#include "smooth/table.h"

enum { LEAST_GRID = 101, GRID_PER_KNOT = 4 };

const char *const NF_NULL_NAMES[] = {"flat", "linear", "increasing", "decreasing", NULL};

enum {
    P_VALUE,
    P_FLAT,
    P_LINEAR,
    P_INCREASING,
    P_DECREASING,
    PEAK,
    PEAK_LOWER,
    PEAK_UPPER,
    SLOPE,
    SLOPE_SE,
    ROWS,
    COLUMNS
};
static const char *const NAMES[COLUMNS] = {
    "p_value",    "p_flat",     "p_linear",      "p_increasing",     "p_decreasing", "peak",
    "peak_lower", "peak_upper", "average_slope", "average_slope_se", "rows"};

/* One response's curve, on a grid and then at the knots. */
typedef struct shape {
    nf_partial model;
    size_t grid;
    double *x;
    nf_adjusted_curve curve;
    nf_hat_covariance covariance;
    double values[COLUMNS];
} shape;

/* The top of the parabola through the highest point and its neighbours. */
static double find_top(const shape *found, size_t *highest) {
    const double *y = found->curve.estimate;
    size_t top = 0;
    for (size_t i = 1; i < found->grid; i++)
        top = y[i] > y[top] || isnan(y[top]) ? i : top;
    *highest = top;
    double bend = top && top + 1 < found->grid ? 2 * y[top] - y[top - 1] - y[top + 1] : 0;
    double steps = bend > 0 ? (y[top + 1] - y[top - 1]) / (2 * bend) : 0;
    return isnan(y[top]) ? NAN : found->x[top] + steps * (found->x[1] - found->x[0]);
}

/* The peak may be wherever the curve may be as high as at its top, and its slope may pass through 0
 * from above (Fieller 1954) or point out of the range. An unknown limit rules nothing out. */
static nf_code find_peak(nf_run *run, const nf_options *options, shape *found) {
    nf_options of_slope = *options;
    of_slope.deriv = 1, of_slope.degree = options->degree == 0 ? 1 : options->degree;
    nf_adjusted_curve slope;
    const nf_adjusted_curve *curve = &found->curve;
    NF_TRY(nf_fit_adjusted_curve(run, &found->model, 0, of_slope, (nf_list){found->x, found->grid},
                                 &slope));
    size_t top, last = found->grid - 1;
    double peak = find_top(found, &top), lower = peak, upper = peak;
    for (size_t i = 0; i <= last + 1; i++) {
        size_t left = i - (i > 0), right = NF_MIN(i, last);
        double rise = slope.estimate[left] + slope.reach[left],
               fall = slope.estimate[right] - slope.reach[right];
        size_t higher = curve->estimate[left] > curve->estimate[right] ? left : right;
        if ((i > 0 && rise < 0) || (i <= last && fall > 0) ||
            curve->estimate[top] - curve->estimate[higher] >
                hypot(curve->reach[top], curve->reach[higher]))
            continue;
        /* Within a step, the slope's limits are taken to be straight. */
        double step = found->x[right] - found->x[left], from = found->x[left], to = found->x[right];
        double fall_before = slope.estimate[left] - slope.reach[left],
               rise_after = slope.estimate[right] + slope.reach[right];
        from += step > 0 && fall_before > 0 ? step * fall_before / (fall_before - fall) : 0;
        to -= step > 0 && rise_after < 0 ? step * rise_after / (rise_after - rise) : 0;
        lower = NF_MIN(from, lower), upper = NF_MAX(to, upper);
    }
    found->values[PEAK] = peak, found->values[PEAK_LOWER] = lower,
    found->values[PEAK_UPPER] = upper;
    return NF_OK;
}

/* The weights on a curve's values at the knots that average its chords' slopes over the rows. */
static void weigh_chords(const nf_partial *model, double *weight) {
    const nf_hats *hats = &model->hats;
    const nf_rows *rows = &model->given.sample.rows;
    double total = 0;
    for (size_t i = 0; i < rows->n; i++)
        total += nf_weight_of(rows, i);
    for (size_t i = 0; i < rows->n; i++) {
        size_t piece = hats->left[i], first = piece - (piece && hats->share[i] == 0);
        for (size_t k = first; k <= piece; k++) {
            double share = nf_weight_of(rows, i) / total / (double)(piece - first + 1) /
                           (hats->knot[k + 1] - hats->knot[k]);
            weight[k] -= share, weight[k + 1] += share;
        }
    }
}

/* So that their squares stay in range in any units of x. Gives the power of 2 taken out. */
static int bring_near_one(double *weights, size_t count) {
    double largest = 0;
    for (size_t k = 0; k < count; k++)
        largest = fmax(largest, fabs(weights[k]));
    int power = isnormal(largest) ? ilogb(largest) : 0;
    for (size_t k = 0; k < count; k++)
        weights[k] = ldexp(weights[k], -power);
    return power;
}

static nf_code find_average_slope(nf_run *run, const nf_options *options, shape *found) {
    size_t knots = found->model.hats.knots;
    nf_family family = (nf_family)options->family;
    const nf_adjusted_curve *curve = &found->curve;
    nf_matrix weights; /* on the values at the knots, and on the heights */
    NF_TRY(nf_new_matrix(run, 2, knots, &weights));
    double *on_heights = nf_matrix_row(weights, 1), slope = 0, allowance = 0;
    double t = nf_plain_reach(options, found->covariance.df);
    weigh_chords(&found->model, weights.values);
    int power = bring_near_one(weights.values, knots);
    for (size_t k = 0, point = found->grid; k < knots; k++, point++) {
        double link = curve->estimate[point], weight = weights.values[k];
        slope += weight * (family == NF_NORMAL ? link - curve->estimate[found->grid]
                                               : nf_link_mean(family, link));
        weight *= family == NF_NORMAL ? 1 : nf_link_variance(family, link);
        nf_add_multiple(on_heights, weight, curve->smoothed + point * knots, knots);
        double own = pow(curve->reach[point] / t, 2) - pow(curve->se[point], 2);
        allowance += weight * weight * NF_MAX(0, own); /* an unknown error stays NaN */
    }
    double variance = nf_greater_variance(&found->covariance, on_heights);
    double se = isnan(slope + variance) ? NAN : sqrt(fmax(0, variance) + allowance);
    found->values[SLOPE] = ldexp(slope, power), found->values[SLOPE_SE] = ldexp(se, power);
    if (isinf(found->values[SLOPE]) || isinf(found->values[SLOPE_SE]))
        return nf_fail(run, NF_BAD_DATA,
                       "the average slope overflows a double: change the units of x or y");
    return NF_OK;
}

static nf_code find_shape(nf_run *run, const nf_data *data, const nf_options *options,
                          shape *found) {
    nf_partial *model = &found->model;
    double *values = found->values;
    NF_TRY(nf_adjust(run, data, options, model));
    NF_TRY(nf_test_restriction(run, model, NF_CURVE_IS_FLAT, &values[P_FLAT]));
    NF_TRY(nf_test_restriction(run, model, NF_CURVE_IS_LINEAR, &values[P_LINEAR]));
    NF_TRY(nf_find_hat_covariance(run, model, NF_IF_NO_UNITS, &found->covariance));
    NF_TRY(nf_test_monotone(run, model, &found->covariance, &values[P_INCREASING],
                            &values[P_DECREASING]));
    values[P_VALUE] = values[P_FLAT + options->null], values[ROWS] = (double)model->adjusted.n;

    size_t knots = model->hats.knots;
    found->grid = NF_MAX(LEAST_GRID, GRID_PER_KNOT * knots);
    NF_NEW(run, found->x, found->grid + knots);
    nf_fill_grid(model->hats.knot[0], model->hats.knot[knots - 1], found->grid, found->x);
    memcpy(found->x + found->grid, model->hats.knot, knots * sizeof *found->x);
    NF_TRY(nf_fit_adjusted_curve(run, model, 0, *options, (nf_list){found->x, found->grid + knots},
                                 &found->curve));
    NF_TRY(find_peak(run, options, found));
    return find_average_slope(run, options, found);
}

typedef struct responses {
    const nf_data *data;
    const nf_options *options;
    double *columns[COLUMNS];
} responses;

/* One that cannot be fitted keeps its blank row. */
static nf_code shape_response(nf_run *worker, void *job, size_t response) {
    const responses *self = job;
    nf_data data = *self->data;
    data.y += response * data.rows, data.responses = 1;
    nf_block *mark = nf_mark(worker);
    shape *found;
    NF_NEW(worker, found, 1);
    nf_code code = find_shape(worker, &data, self->options, found);
    for (size_t k = 0; code == NF_OK && k < COLUMNS; k++)
        self->columns[k][response] = found->values[k];
    nf_release(worker, mark);
    return code == NF_BAD_DATA && !worker->error.row ? NF_OK : code;
}

static nf_code add_curve(nf_run *run, const nf_options *options, const shape *found,
                         nf_result *result) {
    static const char *const CURVE[] = {"x", "estimate", "lower", "upper"};
    nf_table *table;
    NF_TRY(nf_add_table(run, result, "curve", found->grid, &table));
    for (size_t k = 0; k < NF_COUNT(CURVE); k++) {
        double *column, side = k == 2 ? -1 : k == 3;
        NF_TRY(nf_add_reals(run, result, table, CURVE[k], 1, &column));
        for (size_t i = 0; i < found->grid; i++) {
            double link = found->curve.estimate[i] + (side != 0 ? side * found->curve.reach[i] : 0);
            column[i] = k == 0 ? found->x[i]
                        : options->family == NF_NORMAL
                            ? link
                            : nf_link_mean((nf_family)options->family, link);
        }
    }
    return NF_OK;
}

static nf_code shape_one(nf_run *run, const responses *self, nf_result *result) {
    shape *found;
    NF_NEW(run, found, 1);
    NF_TRY(find_shape(run, self->data, self->options, found));
    for (size_t k = 0; k < COLUMNS; k++)
        *self->columns[k] = found->values[k];
    NF_TRY(add_curve(run, self->options, found, result));
    NF_TRY(nf_add_row_facts(run, result, self->data->rows, found->model.adjusted.n));
    return nf_report_controls(run, self->data, self->options, &found->model, NULL, result);
}

/* The first that has a result speaks for the controls, and the first that has none for the rest. */
static nf_code shape_many(nf_run *run, responses *self, nf_result *result) {
    static const double NANOSECONDS_PER_RESPONSE = 3e5;
    size_t count = self->data->responses, failed = 0, first[2] = {count, count};
    run->stage = "testing responses";
    NF_TRY(nf_parallel(run, count, NANOSECONDS_PER_RESPONSE * (double)count, shape_response, self));
    for (size_t r = count; r-- > 0;) {
        bool lacks_result = isnan(self->columns[ROWS][r]); /* MinGW's gives -1 */
        failed += lacks_result, first[lacks_result] = r;
    }
    shape *found;
    NF_NEW(run, found, 1);
    for (size_t i = 0; i < 2; i++) {
        nf_data data = *self->data;
        if (first[i] == count)
            continue;
        data.y += first[i] * data.rows, data.responses = 1;
        nf_code code = find_shape(run, &data, self->options, found);
        if (code == NF_OK)
            NF_TRY(nf_report_controls(run, &data, self->options, &found->model, NULL, result));
        else if (code != NF_BAD_DATA || failed == count)
            return code;
        else
            NF_TRY(nf_add_notice(run, result, NF_NOTICE_NO_RESULT,
                                 "%zu of the %zu responses have no result; for response %zu, %s",
                                 failed, count, first[i] + 1, run->error.message));
    }
    return NF_OK;
}

/* Responses with no result at all have a notice of their own. */
static nf_code explain_gaps(nf_run *run, const responses *self, nf_result *result) {
    size_t count = self->data->responses, incomplete = 0;
    for (size_t r = 0; r < count; r++) {
        bool has_gap = false;
        for (size_t k = 0; k < ROWS; k++)
            has_gap |= isnan(self->columns[k][r]);
        incomplete += has_gap && !isnan(self->columns[ROWS][r]);
    }
    if (!incomplete)
        return NF_OK;
    return nf_add_notice(run, result, NF_NOTICE_NO_INTERVAL,
                         "some values are missing for %zu of the %zu responses: they have no "
                         "noise, or too few rows to show it or to fill each window",
                         incomplete, count);
}

static nf_code compute_shape(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    NF_TRY(nf_settle_smoothing(run, data, options));
    if (!data->y)
        return nf_fail(run, NF_BAD_DATA, "y is missing");
    options->null = NF_MAX(options->null, NF_FLAT);
    responses self = {data, options, {0}};
    nf_table *table;
    NF_TRY(nf_add_table(run, result, "shape", data->responses, &table));
    for (size_t k = 0; k < COLUMNS; k++)
        NF_TRY(nf_add_blank_reals(run, result, table, NAMES[k], 1, &self.columns[k]));
    NF_TRY(nf_add_text(run, result, "null", NF_NULL_NAMES[options->null]));
    NF_TRY(nf_add_number(run, result, "level", options->level));
    if (options->family != NF_NORMAL)
        NF_TRY(nf_add_text(run, result, "family", NF_FAMILY_NAMES[options->family]));
    NF_TRY(data->responses == 1 ? shape_one(run, &self, result) : shape_many(run, &self, result));
    return explain_gaps(run, &self, result);
}

nf_code nf_shape(const nf_data *data, const nf_options *options, nf_result **result,
                 nf_error *error) {
    return nf_call(NF_FOR_SHAPE, compute_shape, data, options, result, error);
}
