/* nf_contrast: one curve against another, or against its own value at a reference x. */
#include <string.h>

#include "api/adjusted.h"
#include "api/gaps.h"
#include "api/stack.h"
#include "base/distributions.h"
#include "infer/band.h"
#include "infer/covariance.h"
#include "linalg/products.h"
#include "shape/tests.h"
#include "smooth/table.h"

/* The band's length is measured at this many points for each knot. */
enum { PATH_PER_KNOT = 3 };

const char *const NF_MEASURE_NAMES[] = {"difference", "ratio", "odds_ratio", NULL};

/* The curves at the targets, then along a path for the band, then at the reference. */
typedef struct contrast {
    const nf_options *options;
    nf_partial model;
    nf_targets targets;
    size_t path;
    nf_list points;
    nf_adjusted_curve curves[NF_MAX_CONTRASTED];
    double labels[NF_MAX_CONTRASTED];
    nf_hat_covariance covariance;
    double t;
} contrast;

/* A curve's value at a point, on the scale on which the measure is a difference. */
typedef struct side {
    double value, se, spread;
    int32_t status;
    size_t start;           /* of its hats */
    const double *smoothed; /* see nf_adjusted_curve */
    double slope;           /* of that scale against the link's */
} side;

static side side_of(const contrast *self, size_t curve, size_t point) {
    const nf_adjusted_curve *own = &self->curves[curve];
    nf_family family = (nf_family)self->options->family;
    double link = own->estimate[point], value = link, slope = 1;
    if (family != NF_NORMAL && self->options->measure != NF_ODDS_RATIO)
        value = nf_link_mean(family, link), slope = nf_link_variance(family, link);
    if (self->options->measure == NF_RATIO)
        slope /= value, value = value > 0 ? log(value) : NAN;
    size_t knots = self->model.hats.knots;
    return (side){value,
                  slope * own->se[point],
                  slope * fmax(own->reach[point] / self->t, own->se[point]),
                  own->status[point],
                  curve * knots,
                  own->smoothed + point * knots,
                  slope};
}

static void find_sides(const contrast *self, size_t curve, size_t point, side sides[2]) {
    sides[0] = side_of(self, curve, point);
    sides[1] = side_of(self, 0, curve ? point : self->points.count - 1);
}

static double covariance_of(const contrast *self, nf_matrix matrix, side a, side b) {
    return a.slope * b.slope *
           nf_bilinear(matrix, a.smoothed, a.start, b.smoothed, b.start, self->model.hats.knots);
}

static double covariance_of_differences(const contrast *self, const side a[2], const side b[2]) {
    double sum = 0;
    for (size_t i = 0; i < 4; i++)
        sum += (i / 2 == i % 2 ? 1 : -1) *
               covariance_of(self, self->covariance.full, a[i / 2], b[i % 2]);
    return sum;
}

/* The sum of the angles between the contrast's errors at successive points of the path. */
static double band_length(const contrast *self, size_t curve) {
    double length = 0, last_variance = 0;
    side last[2], now[2];
    for (size_t point = self->targets.count; point < self->targets.count + self->path; point++) {
        find_sides(self, curve, point, now);
        double variance = covariance_of_differences(self, now, now);
        if (!(variance > 0))
            continue;
        if (last_variance > 0)
            length += acos(fmax(-1, fmin(1, covariance_of_differences(self, now, last) /
                                                sqrt(variance) / sqrt(last_variance))));
        memcpy(last, now, sizeof last), last_variance = variance;
    }
    return length;
}

enum { X, ESTIMATE, SE, LOWER, UPPER, BAND_LOWER, BAND_UPPER, COLUMNS };

/* The two sides' own variances, which ignore the controls and each other, are scaled by what the
 * spline shows those to do. */
static void fill_row(const contrast *self, const side sides[2], double band_t,
                     double values[COLUMNS]) {
    double apart = covariance_of(self, self->covariance.other, sides[0], sides[0]) +
                   covariance_of(self, self->covariance.other, sides[1], sides[1]);
    double together = covariance_of_differences(self, sides, sides);
    double ratio = apart > 0 ? fmax(0, together) / apart : 1;
    double variance = sides[0].se * sides[0].se + sides[1].se * sides[1].se;
    double own[2];
    for (size_t i = 0; i < 2; i++)
        own[i] = sides[i].spread * sides[i].spread - sides[i].se * sides[i].se;
    /* Two groups' curves mostly bend alike, so that their biases partly cancel. Along one curve,
     * bias changes faster than the fit's noise does. */
    double allowance = sides[0].start == sides[1].start ? fmin(1, 2 * ratio) * (own[0] + own[1])
                                                        : fmin(1, ratio) * NF_MAX(own[0], own[1]);
    double difference = sides[0].value - sides[1].value;
    double reach = self->t * sqrt(ratio * variance + allowance),
           band = band_t * sqrt(ratio * variance + 2 * allowance);
    values[ESTIMATE] = difference, values[SE] = sqrt(ratio * variance);
    values[LOWER] = difference - reach, values[UPPER] = difference + reach;
    values[BAND_LOWER] = difference - band, values[BAND_UPPER] = difference + band;
    for (size_t k = ESTIMATE; self->options->measure != NF_DIFFERENCE && k < COLUMNS; k++)
        values[k] =
            k == SE ? values[SE] * values[ESTIMATE] : fmin(DBL_MAX, exp(values[k])) + 0 * values[k];
}

static nf_code add_table(nf_run *run, const contrast *self, nf_result *result) {
    static const char *const NAMES[COLUMNS] = {"x",     "estimate",   "se",        "lower",
                                               "upper", "band_lower", "band_upper"};
    size_t curves = self->model.hats.curves, first = curves > 1, listed = self->targets.listed;
    nf_table *table;
    double *labels = NULL, *columns[COLUMNS], length = 0;
    int32_t *status;
    NF_TRY(nf_add_table(run, result, "contrast", listed * (curves - first), &table));
    if (first)
        NF_TRY(nf_add_reals(run, result, table, "group", 1, &labels));
    for (size_t k = 0; k < COLUMNS; k++)
        NF_TRY(nf_add_blank_reals(run, result, table, NAMES[k], 1, &columns[k]));
    NF_TRY(nf_add_status(run, result, table, 1, &status));
    for (size_t curve = first; curve < curves; curve++)
        length += band_length(self, curve);
    /* Each curve has its own share of the chance to leave the band. */
    double compared = (double)(curves - first), level = 1 - (1 - self->options->level) / compared;
    double band_t = nf_t_quantile(1 - nf_band_tail(&(double){length / compared}, 1, level),
                                  self->covariance.df);
    for (size_t row = 0; row < table->rows; row++) {
        columns[X][row] = self->targets.given[row % listed], status[row] = NF_EMPTY;
        if (labels)
            labels[row] = self->labels[first + row / listed];
    }
    for (size_t curve = first; curve < curves; curve++) {
        for (size_t point = 0; point < self->targets.count; point++) {
            size_t row = (curve - first) * listed + nf_target_slot(&self->targets, point);
            side sides[2];
            double values[COLUMNS];
            find_sides(self, curve, point, sides);
            fill_row(self, sides, band_t, values);
            for (size_t k = ESTIMATE; k < COLUMNS; k++)
                columns[k][row] = values[k];
            status[row] = sides[0].status | sides[1].status;
            if (isnan(values[ESTIMATE]) && !(status[row] & (NF_EMPTY | NF_REDUCED)))
                return nf_fail(run, NF_BAD_DATA,
                               "measure=ratio needs curves above 0, but one is not at x = %.15g",
                               self->points.values[point]);
        }
    }
    return nf_add_flag_summary(run, result, status, table->rows);
}

/* As the spline shows them, which is also what the band rests on. */
static nf_code add_correlations(nf_run *run, const contrast *self, nf_result *result) {
    size_t first = self->model.hats.curves > 1, compared = self->model.hats.curves - first;
    size_t count = self->targets.count, listed = self->targets.listed, *rows;
    nf_matrix matrix = {NULL, compared * listed, compared * listed};
    NF_TRY(nf_add_correlation_table(run, result, "correlation", matrix.size, matrix.size, 1,
                                    &matrix.values));
    side *sides;
    NF_NEW(run, sides, 2 * compared * count);
    NF_NEW(run, rows, compared * count);
    for (size_t a = 0; a < compared * count; a++) {
        NF_TRY(nf_report(run, (double)a / (double)(compared * count)));
        find_sides(self, first + a / count, a % count, sides + 2 * a);
        rows[a] = a / count * listed + nf_target_slot(&self->targets, a % count);
        for (size_t b = 0; b <= a; b++)
            nf_matrix_row(matrix, NF_MAX(rows[a], rows[b]))[NF_MIN(rows[a], rows[b])] =
                covariance_of_differences(self, sides + 2 * a, sides + 2 * b);
    }
    nf_to_correlations(matrix);
    return NF_OK;
}

/* The labels, and the range of x that every group covers. */
static nf_code survey_groups(nf_run *run, const nf_data *data, contrast *self, double *least,
                             double *greatest) {
    const nf_partial_rows *given = &self->model.given;
    const nf_rows *rows = &given->sample.rows;
    double first[NF_MAX_CONTRASTED] = {0}, last[NF_MAX_CONTRASTED] = {0};
    for (size_t i = 0; i < rows->n; i++) {
        size_t up = given->curve ? given->curve[i] : 0,
               down = given->curve ? given->curve[rows->n - 1 - i] : 0;
        last[up] = rows->x[i], first[down] = rows->x[rows->n - 1 - i];
        self->labels[up] = data->by ? data->by[nf_sample_source(&given->sample, i)] : NAN;
    }
    *least = rows->x[0], *greatest = rows->x[rows->n - 1];
    for (size_t curve = 0; curve < given->curves; curve++)
        *least = fmax(*least, first[curve]), *greatest = fmin(*greatest, last[curve]);
    return *least < *greatest ? NF_OK
                              : nf_fail(run, NF_BAD_DATA,
                                        "the groups of by share no range of x to be compared in");
}

static nf_code lay_points(nf_run *run, const nf_data *data, contrast *self) {
    double least, greatest, *points;
    NF_TRY(survey_groups(run, data, self, &least, &greatest));
    NF_TRY(nf_targets_prepare(run, data, self->options, NULL, least, greatest, &self->targets));
    size_t count = self->targets.count;
    self->path = PATH_PER_KNOT * self->model.hats.knots;
    NF_NEW(run, points, count + self->path + 1);
    memcpy(points, self->targets.at, count * sizeof *points);
    nf_fill_grid(least, greatest, self->path, points + count);
    points[count + self->path] = data->by ? least : self->options->reference;
    self->points = (nf_list){points, count + self->path + 1};
    return NF_OK;
}

static nf_code add_facts(nf_run *run, const nf_data *data, const contrast *self,
                         nf_result *result) {
    const nf_options *options = self->options;
    double p_value;
    NF_TRY(nf_test_restriction(run, &self->model, data->by ? NF_CURVES_ARE_EQUAL : NF_CURVE_IS_FLAT,
                               &p_value));
    NF_TRY(nf_add_number(run, result, "p_value", p_value));
    NF_TRY(nf_add_text(run, result, "measure", NF_MEASURE_NAMES[options->measure]));
    NF_TRY(data->by ? nf_add_number(run, result, "baseline", self->labels[0])
                    : nf_add_number(run, result, "reference", options->reference));
    NF_TRY(nf_add_row_facts(run, result, data->rows, self->model.adjusted.n));
    NF_TRY(nf_add_number(run, result, "level", options->level));
    return options->family == NF_NORMAL
               ? NF_OK
               : nf_add_text(run, result, "family", NF_FAMILY_NAMES[options->family]);
}

static nf_code compute_contrast(nf_run *run, nf_data *data, nf_options *options,
                                nf_result *result) {
    NF_TRY(nf_settle_smoothing(run, data, options));
    if (!data->y)
        return nf_fail(run, NF_BAD_DATA, "y is missing");
    if (!data->by && isnan(options->reference))
        return nf_fail(run, NF_BAD_OPTION,
                       "a contrast needs groups to compare in by, or a reference x");
    options->measure = NF_MAX(options->measure, NF_DIFFERENCE);
    contrast *self;
    NF_NEW(run, self, 1);
    self->options = options;
    nf_partial *model = &self->model;
    NF_TRY(nf_adjust(run, data, options, model));
    NF_TRY(lay_points(run, data, self));
    for (size_t curve = 0; curve < model->hats.curves; curve++) {
        nf_code code =
            nf_fit_adjusted_curve(run, model, curve, *options, self->points, &self->curves[curve]);
        if (code == NF_BAD_DATA && data->by) {
            char name[NF_GROUP_NAME_BYTES];
            nf_name_group(options, self->labels[curve], name);
            nf_blame_part(&run->error, name);
        }
        NF_TRY(code);
    }
    NF_TRY(nf_find_hat_covariance(run, model, NF_IF_KNOWN, &self->covariance));
    self->t = nf_plain_reach(options, self->covariance.df);
    NF_TRY(add_table(run, self, result));
    if (options->correlations)
        NF_TRY(add_correlations(run, self, result));
    NF_TRY(nf_account_for_gaps(run, result));
    NF_TRY(add_facts(run, data, self, result));
    nf_coefficients coefficients;
    if (model->given.controls)
        NF_TRY(nf_find_coefficients(run, model, options, &coefficients));
    return nf_report_controls(run, data, options, model, &coefficients, result);
}

/* Without a reference, the groups are compared and not computed one by one. */
nf_code nf_contrast(const nf_data *data, const nf_options *options, nf_result **result,
                    nf_error *error) {
    bool compares = !options || isnan(options->reference);
    return nf_call(NF_FOR_CONTRAST | (compares ? NF_KEEPS_GROUPS : 0), compute_contrast, data,
                   options, result, error);
}
