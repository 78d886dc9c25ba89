/* Three stages, each of which finds the bandwidth for the derivative that sets the next one's
 * bias: a preliminary bandwidth, then the bias bandwidth, then the main one. */
#include "rd/select.h"

#include "linalg/products.h"
#include "rd/response.h"
#include "rd/spread.h"

const char *const NF_RD_SELECTOR_NAMES[] = {"mserd",    "msetwo",   "msesum", "msecomb1",
                                            "msecomb2", "cerrd",    "certwo", "cersum",
                                            "cercomb1", "cercomb2", NULL};

/* The normal reference rule, (8√π R(K) / 3μ₂²)^(1/5), rounded as the published method has it. */
static const double REFERENCE_FACTORS[] = {
    [NF_EPANECHNIKOV] = 2.34, [NF_BIWEIGHT] = 2.778, [NF_TRIWEIGHT] = 3.154,
    [NF_TRIANGULAR] = 2.576,  [NF_TRICUBE] = 2.764,  [NF_UNIFORM] = 1.843,
    [NF_GAUSSIAN] = 1.06};
static const double NORMAL_IQR = 1.349;

/* A side has mass points if this share of its rows repeat an x. The pilot and
 * preliminary windows then reach so many distinct x. */
static const double MASS_POINT_SHARE = 0.2;
enum { MASS_POINT_REACH = 10 };

/* A window that has to reach a row goes √ε past it, so that the row has weight. */
static const double JUST_PAST = 1 + 0x1p-26;

enum { LEAST_ROWS = 20 };
enum { PRELIMINARY, BIAS, MAIN, STAGES };

/* A stage's estimator is the coefficient `order` of a fit of `degree`.
 * Its bias is taken from a fit of `bias_degree`. */
typedef struct stage {
    int degree, order, bias_degree;
} stage;

/* Each side's estimate of the derivative that sets a stage's bias, in units of the pilot bandwidth.
 * The preliminary stage does without their spreads. */
typedef struct bias_terms {
    double value[NF_SIDES];
    nf_rd_spread spread[NF_SIDES];
} bias_terms;

/* What a stage learns at the pilot bandwidth, on one side. */
typedef struct pilot_fit {
    nf_rd_adjustment adjustment;
    nf_rd_mix mix;
    double moment;
} pilot_fit;

typedef struct selection {
    const nf_rd_design *design;
    stage stages[STAGES];
    double pilot, least[NF_SIDES];
    bool fuzzy, widened;
    pilot_fit pilots[STAGES][NF_SIDES];
    nf_rd_spread spreads[STAGES][NF_SIDES]; /* of the pilots */
    bias_terms preliminary;
} selection;

static size_t rows_in(const nf_rd_design *design) {
    return nf_range_size(design->rows[NF_LEFT]) + nf_range_size(design->rows[NF_RIGHT]);
}

static double x_of_rank(const nf_rd_design *design, size_t rank) {
    size_t left = nf_range_size(design->rows[NF_LEFT]);
    return design->x[rank < left ? design->rows[NF_LEFT].begin + rank
                                 : design->rows[NF_RIGHT].begin + (rank - left)];
}

/* The mean of the two values where the quantile falls between them, else the one above. */
static double quartile(const nf_rd_design *design, size_t which) {
    size_t n = rows_in(design), below = n * which / 4;
    return n * which % 4 ? x_of_rank(design, below)
                         : (x_of_rank(design, below - 1) + x_of_rank(design, below)) / 2;
}

static double reference_bandwidth(const nf_rd_design *design, size_t count) {
    size_t n = rows_in(design);
    double middle = x_of_rank(design, n / 2),
           range = x_of_rank(design, n - 1) - x_of_rank(design, 0);
    double per_range = 1 / range, sum = 0, squares = 0;
    for (const nf_range *rows = design->rows; rows < design->rows + NF_SIDES; rows++) {
        for (size_t i = rows->begin; i < rows->end; i++) {
            double offset = (design->x[i] - middle) * per_range;
            sum += offset;
            squares += offset * offset;
        }
    }
    double deviation = range * sqrt((squares - sum * sum / (double)n) / (double)(n - 1));
    double spread = (quartile(design, 3) - quartile(design, 1)) / NORMAL_IQR;
    return REFERENCE_FACTORS[design->kernel] * (spread > 0 ? fmin(deviation, spread) : deviation) *
           pow((double)count, -0.2);
}

static double widest_extent(const nf_rd_design *design) {
    return fmax(nf_rd_extent(design, NF_LEFT), nf_rd_extent(design, NF_RIGHT));
}

/* The bandwidth, or if it cannot support the degree, the next distinct x that does. */
static double widen(selection *self, nf_side side, double bandwidth, int degree) {
    const nf_rd_design *design = self->design;
    for (size_t rank = (size_t)degree + 1; rank <= (size_t)degree + 3; rank++) {
        if (nf_rd_supports(design, nf_rd_window(design, side, bandwidth), degree))
            break;
        bandwidth = fmax(bandwidth, nf_rd_distance(design, side, rank));
        self->widened = true;
    }
    return bandwidth;
}

static void widen_both(selection *self, double *bandwidths, int degree, bool common) {
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++)
        bandwidths[side] = widen(self, side, bandwidths[side], degree);
    if (common)
        bandwidths[NF_LEFT] = bandwidths[NF_RIGHT] =
            fmax(bandwidths[NF_LEFT], bandwidths[NF_RIGHT]);
}

static bool treatment_varies(const nf_rd_design *design, nf_side side, double bandwidth) {
    nf_range rows = nf_rd_window(design, side, bandwidth);
    for (size_t i = rows.begin + 1; i < rows.end; i++)
        if (design->columns[1][i] != design->columns[1][rows.begin])
            return true;
    return false;
}

static bool has_mass_points(const nf_rd_design *design, nf_side side) {
    return 1 - (double)design->distinct[side] / (double)nf_range_size(design->rows[side]) >=
           MASS_POINT_SHARE;
}

static void choose_pilot(selection *self, bool mass_points) {
    const nf_rd_design *design = self->design;
    size_t count =
        mass_points ? design->distinct[NF_LEFT] + design->distinct[NF_RIGHT] : rows_in(design);
    double reference = fmin(reference_bandwidth(design, count), widest_extent(design));
    bool tied = has_mass_points(design, NF_LEFT) || has_mass_points(design, NF_RIGHT);
    double pilots[NF_SIDES];
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        self->least[side] =
            mass_points && tied ? nf_rd_distance(design, side, MASS_POINT_REACH) * JUST_PAST : 0;
        pilots[side] = fmax(reference, self->least[side]);
    }
    widen_both(self, pilots, self->stages[PRELIMINARY].degree, true);
    self->pilot = pilots[NF_LEFT];
    /* Each side forms a ratio of its own, which has no meaning under full compliance. */
    self->fuzzy = design->outcomes > 1 && treatment_varies(design, NF_LEFT, self->pilot) &&
                  treatment_varies(design, NF_RIGHT, self->pilot);
}

/* A coefficient of a one-sided fit, in units of the pilot bandwidth, as weights on its rows. */
typedef struct coefficient {
    nf_rd_polynomial fit;
    double *weights;
} coefficient;

static nf_code fit_coefficient(nf_run *run, const selection *self, nf_side side, double bandwidth,
                               int degree, int order, coefficient *term) {
    nf_range rows = nf_rd_window(self->design, side, bandwidth);
    NF_TRY(nf_rd_polynomial_fit(run, self->design, side, rows, bandwidth, degree, &term->fit));
    return nf_rd_polynomial_weights(run, &term->fit, order, self->pilot, &term->weights);
}

/* Its value for one response and, unless `spread` is NULL, its spread. */
static nf_code measure(nf_run *run, const nf_rd_design *design, const coefficient *term,
                       const nf_rd_adjustment *adjustment, nf_rd_mix mix, double *value,
                       nf_rd_spread *spread) {
    double *values, *residuals;
    NF_TRY(nf_rd_response(run, design, adjustment, mix, term->fit.rows, &values));
    *value = nf_dot(term->weights, values, term->fit.basis.count);
    if (!spread)
        return NF_OK;
    NF_TRY(nf_rd_residuals(run, design, &term->fit, values, &residuals));
    return nf_rd_measure_spread(run, design, &term->fit, term->weights, residuals, spread);
}

static nf_code fit_pilot(nf_run *run, selection *self, int index, nf_side side) {
    const nf_rd_design *design = self->design;
    stage step = self->stages[index];
    pilot_fit *pilot = &self->pilots[index][side];
    nf_rd_spread *spread = &self->spreads[index][side];
    NF_TRY(nf_rd_adjustment_new(run, design, &pilot->adjustment));
    NF_TRY(nf_rd_spread_new(run, design, design->serial[NF_OF_Y], spread));
    const nf_block *mark = nf_mark(run);
    coefficient term;
    NF_TRY(fit_coefficient(run, self, side, self->pilot, step.degree, step.order, &term));
    NF_TRY(nf_rd_adjust(run, design, &term.fit, 1, &pilot->adjustment));
    pilot->mix = (nf_rd_mix){1, 0};
    double of_y, of_treatment;
    if (self->fuzzy) {
        NF_TRY(measure(run, design, &term, &pilot->adjustment, pilot->mix, &of_y, NULL));
        NF_TRY(measure(run, design, &term, &pilot->adjustment, (nf_rd_mix){0, 1}, &of_treatment,
                       NULL));
        if (step.order == 0) {
            of_y += nf_rd_level(design, &pilot->adjustment, 0);
            of_treatment += nf_rd_level(design, &pilot->adjustment, 1);
        }
        pilot->mix = nf_rd_linearized_ratio(of_y, of_treatment);
    }
    NF_TRY(measure(run, design, &term, &pilot->adjustment, pilot->mix, &of_y, spread));
    pilot->moment = nf_rd_polynomial_moment(&term.fit, term.weights, step.degree + 1, self->pilot);
    nf_release(run, mark);
    return NF_OK;
}

static nf_code estimate_bias(nf_run *run, const selection *self, int index, nf_side side,
                             double bias_bandwidth, bias_terms *bias) {
    const nf_rd_design *design = self->design;
    nf_rd_spread *spread = index == PRELIMINARY ? NULL : &bias->spread[side];
    if (spread)
        NF_TRY(nf_rd_spread_new(run, design, design->serial[NF_OF_Y], spread));
    const nf_block *mark = nf_mark(run);
    const pilot_fit *pilot = &self->pilots[index][side];
    stage step = self->stages[index];
    coefficient term;
    NF_TRY(
        fit_coefficient(run, self, side, bias_bandwidth, step.bias_degree, step.degree + 1, &term));
    NF_TRY(measure(run, design, &term, &pilot->adjustment, pilot->mix, &bias->value[side], spread));
    nf_release(run, mark);
    return NF_OK;
}

/* The bandwidth of least mean squared error, for one of NF_MSERD, NF_MSETWO and NF_MSESUM. */
static nf_code balance(nf_run *run, const selection *self, int index, nf_rd_selector method,
                       const bias_terms *terms, nf_side side, double *bandwidth) {
    bool alone = method == NF_MSETWO;
    double left = alone ? side == NF_LEFT : method == NF_MSESUM ? 1 : -1;
    double right = !alone || side == NF_RIGHT;
    double variance = nf_rd_joint_variance(self->spreads[index], left, right);
    if (!(variance > 0 && isfinite(variance)))
        return nf_fail(run, NF_BAD_DATA,
                       "no bandwidth can be selected, because the variance of y near the cutoff "
                       "is %g: give a bandwidth",
                       variance);
    left *= self->pilots[index][NF_LEFT].moment, right *= self->pilots[index][NF_RIGHT].moment;
    double bias = left * terms->value[NF_LEFT] + right * terms->value[NF_RIGHT];
    /* Three times the variance of the bias keeps the bandwidth finite. */
    double squared_bias = bias * bias + 3 * nf_rd_joint_variance(terms->spread, left, right);
    stage step = self->stages[index];
    double ratio =
        (2 * step.order + 1) * variance / (2 * (step.degree + 1 - step.order) * squared_bias);
    *bandwidth = fmin(alone ? nf_rd_extent(self->design, side) : widest_extent(self->design),
                      self->pilot * pow(ratio, 1.0 / (2 * step.degree + 3)));
    return NF_OK;
}

static nf_code run_stages(nf_run *run, selection *self, nf_rd_selector method,
                          nf_rd_bandwidths *chosen) {
    double found[STAGES][NF_SIDES];
    bias_terms bias = self->preliminary;
    for (int index = PRELIMINARY; index < STAGES; index++) {
        for (nf_side side = NF_LEFT; index > PRELIMINARY && side <= NF_RIGHT; side++)
            NF_TRY(estimate_bias(run, self, index, side, found[index - 1][side], &bias));
        for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
            double *bandwidth = &found[index][side];
            NF_TRY(balance(run, self, index, method, &bias, side, bandwidth));
            if (index == PRELIMINARY)
                *bandwidth = fmax(*bandwidth, self->least[side]);
        }
        widen_both(self, found[index], self->stages[index].degree, method != NF_MSETWO);
    }
    memcpy(chosen->main, found[MAIN], sizeof chosen->main);
    memcpy(chosen->bias, found[BIAS], sizeof chosen->bias);
    return NF_OK;
}

static double median_of_three(double a, double b, double c) {
    return fmax(fmin(a, b), fmin(fmax(a, b), c));
}

static nf_code minimize_error(nf_run *run, selection *self, nf_rd_selector method,
                              nf_rd_bandwidths *chosen) {
    if (method != NF_MSECOMB1 && method != NF_MSECOMB2)
        return run_stages(run, self, method, chosen);
    /* With a third value of 0, the median is the lesser of the other two. */
    nf_rd_bandwidths difference, sum, own = {0};
    NF_TRY(run_stages(run, self, NF_MSERD, &difference));
    NF_TRY(run_stages(run, self, NF_MSESUM, &sum));
    if (method == NF_MSECOMB2)
        NF_TRY(run_stages(run, self, NF_MSETWO, &own));
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        chosen->main[side] = median_of_three(difference.main[side], sum.main[side], own.main[side]);
        chosen->bias[side] = median_of_three(difference.bias[side], sum.bias[side], own.bias[side]);
    }
    return NF_OK;
}

/* Coverage error is least at a faster rate in the number of independent units. */
static nf_code shrink_for_coverage(nf_run *run, selection *self, double *bandwidths) {
    const nf_rd_design *design = self->design;
    size_t units = 0;
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        size_t count = nf_range_size(design->rows[side]);
        if (design->cluster)
            NF_TRY(nf_rd_count_clusters(run, design, design->rows[side], &count));
        units += count;
    }
    double p = design->degree, factor = pow((double)units, -p / ((3 + p) * (3 + 2 * p)));
    bandwidths[NF_LEFT] *= factor;
    bandwidths[NF_RIGHT] *= factor;
    widen_both(self, bandwidths, design->degree, bandwidths[NF_LEFT] == bandwidths[NF_RIGHT]);
    return NF_OK;
}

static double whole_side(const nf_rd_design *design, nf_side side) {
    return nf_rd_extent(design, side) * JUST_PAST;
}

static nf_code check_sides(nf_run *run, const nf_rd_design *design, int degree) {
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++)
        if (!nf_rd_supports(design, nf_rd_window(design, side, whole_side(design, side)), degree))
            return nf_fail(run, NF_BAD_DATA,
                           "too little data to the %s of the cutoff to select a bandwidth: %zu "
                           "rows at %zu distinct x; add rows or give a bandwidth",
                           NF_SIDE_NAMES[side], nf_range_size(design->rows[side]),
                           design->distinct[side]);
    return NF_OK;
}

nf_code nf_rd_select(nf_run *run, const nf_rd_design *design, nf_rd_selector method,
                     bool mass_points, nf_result *result, nf_rd_bandwidths *bandwidths) {
    run->stage = "selecting bandwidths";
    if (rows_in(design) < LEAST_ROWS)
        return nf_fail(run, NF_BAD_DATA,
                       "too little data to select a bandwidth: %zu rows to the left of the cutoff "
                       "and %zu to the right, of the %d needed; add rows or give a bandwidth",
                       nf_range_size(design->rows[NF_LEFT]), nf_range_size(design->rows[NF_RIGHT]),
                       LEAST_ROWS);
    /* The model of serial errors is of one response, so that is what they are selected for. */
    nf_rd_design sharp = *design;
    const nf_rd_serial *serial = design->serial[NF_OF_EFFECT];
    const double *response = serial ? serial->values : NULL;
    if (serial) {
        sharp.columns = &response, sharp.outcomes = 1, sharp.covariates = 0;
        sharp.serial[NF_OF_Y] = serial;
    }
    const nf_block *mark = nf_mark(run);
    int p = design->degree, q = design->bias_degree;
    selection self = {.design = &sharp,
                      .stages = {{q + 1, q + 1, q + 2}, {q, p + 1, q + 1}, {p, design->deriv, q}}};
    NF_TRY(check_sides(run, design, q + 2));
    choose_pilot(&self, mass_points);
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        for (int index = PRELIMINARY; index < STAGES; index++)
            NF_TRY(fit_pilot(run, &self, index, side));
        NF_TRY(estimate_bias(run, &self, PRELIMINARY, side, whole_side(design, side),
                             &self.preliminary));
    }
    NF_TRY(minimize_error(run, &self, (nf_rd_selector)(method % NF_CERRD), bandwidths));
    if (method >= NF_CERRD)
        NF_TRY(shrink_for_coverage(run, &self, bandwidths->main));
    nf_release(run, mark);

    if (result && self.least[NF_LEFT] > 0)
        NF_TRY(nf_add_notice(run, result, NF_NOTICE_MASS_POINTS,
                             "x has mass points: %zu distinct values to the left of the cutoff and "
                             "%zu to the right",
                             design->distinct[NF_LEFT], design->distinct[NF_RIGHT]));
    if (result && self.widened)
        NF_TRY(nf_add_notice(run, result, NF_NOTICE_THIN_DATA,
                             "the data are thin near the cutoff: a bandwidth was widened during "
                             "selection to hold enough distinct x"));
    return NF_OK;
}
