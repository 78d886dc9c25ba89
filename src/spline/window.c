/* At each knot, local fits to the cells are tried on a grid of radii. The spline
 * gives each its variance and its bias. */
#include "spline/window.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "kernel/kernel.h"
#include "spline/knots.h"
#include "spline/loops.h"
#include "spline/plausible.h"
#include "surface/fitter.h"

#include <float.h>
#include <string.h>

enum { MOST_RADII = 24, MOST_WINDOW_CELLS = 400 };
enum { MOST_VOTING_KNOTS = 40 }; /* that choose the degree */

static const double RADIUS_RATIO = 1.4;
/* In diameters of the cells: so wide that the fit is all but global. */
static const double WIDEST = 2;
/* Wider windows are not tried once the risk is this many times the least. */
static const double HOPELESS = 2;
/* The log radii are averaged, with weights that fall by e as the risk rises by this share. */
static const double RISK_TOLERANCE = 0.05;
/* What counts of two squared biases. Real surfaces are smoother than a typical draw from the prior,
 * and the spline shows a faint feature at less than its size. */
static const double PRIOR_SHARE = 0.25, SEEN_MULTIPLE = 2;
/* The allowance is a multiple of the bias. The fewer degrees of freedom show the roughness, the
 * more of it can hide. */
static const double LEAST_MULTIPLE = 0.2, HIDDEN_MULTIPLE = 6;
/* In mean log risk. Between the knots, and beyond them, a quadratic is the wilder. */
static const double PRICE_OF_DEGREE = 0.15;
/* The least windows, as multiples of the ball that just holds enough rows, or enough cells. */
static const double ROW_FLOOR = 4, CELL_FLOOR = 1.5;
/* A pinned knot goes this many times below that. */
static const double PINNED_FLOOR = 20;

/* Of one component of a fit, in the spline's unit of y. */
typedef struct fit_error {
    double variance, squared_bias;
} fit_error;

typedef struct knot_choice {
    double log_radius, log_risk;
    bool at_bound;
} knot_choice;

typedef struct search {
    const nf_spline *spline;
    nf_surface_job job;           /* on the cells, with their responses and their variances */
    nf_field knots;               /* the sources are cells */
    double widest, *least_radius; /* at each knot */
    knot_choice *choices;
    size_t stride; /* between the knots that choose the degree */
    const nf_surface_window *chosen;
    double *allowance[NF_AXES];
} search;

typedef struct prober {
    const search *state;
    nf_surface_job job;
    nf_fitter *fitter;
    nf_spline_points points;
    const nf_spline_cell *cell;
    double at[NF_AXES], value, slope[NF_AXES]; /* of the spline at the knot */
} prober;

static nf_code start_prober(nf_run *worker, const search *state, size_t knot, prober **made) {
    prober *self = worker->scratch;
    if (!self) {
        NF_NEW(worker, self, 1);
        *self = (prober){state, state->job, .points.axes = state->job.rows.tree.axes};
        NF_TRY(nf_fitter_new(worker, &self->job, &self->fitter));
        for (int axis = 0; axis < self->points.axes; axis++)
            NF_NEW(worker, self->points.z[axis], state->job.rows.tree.n + NF_OVERREAD);
    }
    *made = worker->scratch = self;
    self->cell = &state->spline->cells[state->knots.knots.source[knot]];
    nf_kd_point(&state->knots.knots, knot, self->at);
    self->value = nf_spline_near(state->spline, self->cell, self->at, self->slope);
    return NF_OK;
}

/* What the clusters add to the variance. */
static double shared_variance(const prober *self, const double *weights) {
    const nf_spline *spline = self->state->spline;
    const nf_gathered *rows = &self->fitter->rows;
    double sum = 0, *loads = self->points.z[0];
    for (size_t i = 0; i < rows->count; i++)
        loads[i] = weights[i] * sqrt(self->job.row_variance[(size_t)rows->row[i]]);
    for (size_t i = 0; i < rows->count; i++) {
        size_t cell = (size_t)rows->row[i];
        const nf_spline_block *block = &spline->blocks[spline->cells[cell].block];
        const double *shared = nf_matrix_row(block->shared, cell - block->begin);
        for (size_t j = 0; j < rows->count; j++)
            if ((size_t)rows->row[j] - block->begin < block->count)
                sum += loads[i] * loads[j] * shared[(size_t)rows->row[j] - block->begin];
    }
    return spline->shared * sum;
}

/* The prior's variance of Σ ℓ f less the value at the knot, or less its slope along an axis. */
static double expected_bias(prober *self, const double *weights, int component) {
    const nf_spline *spline = self->state->spline;
    const nf_gathered *rows = &self->fitter->rows;
    nf_spline_points *points = &self->points;
    double scale[NF_AXES], cross = 0;
    nf_block_scales(spline, &spline->blocks[self->cell->block], scale);
    for (int axis = 0; axis < points->axes; axis++)
        memset(points->z[axis] + rows->count, 0, NF_OVERREAD * sizeof(double));
    points->count = rows->count;
    for (size_t i = 0; i < rows->count; i++) {
        double squared = 0;
        for (int axis = 0; axis < points->axes; axis++) {
            double z =
                (spline->centres.x[axis][(size_t)rows->row[i]] - self->at[axis]) * scale[axis];
            points->z[axis][i] = z, squared += z * z;
        }
        cross += weights[i] * sqrt(squared) *
                 (self->job.deriv ? -3 * points->z[component][i] * scale[component] /
                                        self->fitter->ball.per_radius[component]
                                  : squared);
    }
    return fabs(nf_choose_spline_loops(self->fitter->run)->quadratic_form(points, weights) -
                2 * cross);
}

/* A slope is per radius of the window. */
static nf_code try_window(prober *self, double radius, nf_point_fit *fit, fit_error *errors) {
    const nf_spline *spline = self->state->spline;
    self->job.window.radius = radius;
    nf_find_window(self->fitter, self->at, fit);
    NF_TRY(nf_fit_orthogonal(self->fitter, false, fit));
    for (int part = 0; part < nf_surface_width(&self->job); part++) {
        const double *weights = nf_prediction_weights_of(self->fitter, part);
        double factor = self->job.deriv ? pow(self->fitter->ball.per_radius[part], 2) : 1;
        double truth = self->job.deriv ? self->slope[part] : self->value;
        errors[part] = (fit_error){fit->field[NF_VARIANCE + part],
                                   SEEN_MULTIPLE * pow(fit->field[NF_ESTIMATE + part] - truth, 2)};
        if (isnan(errors[part].variance))
            continue;
        errors[part].squared_bias += PRIOR_SHARE * factor * expected_bias(self, weights, part);
        if (spline->data->clusters)
            errors[part].variance += factor * shared_variance(self, weights);
    }
    return NF_OK;
}

static double log_risk_of(const fit_error *errors, int width) {
    double sum = 0;
    for (const fit_error *error = errors; error < errors + width; error++)
        sum += log(error->variance + error->squared_bias) / width;
    return isnan(sum) ? INFINITY : sum;
}

/* A window that lacks the rows for its degree is a last resort. */
static nf_code choose_at_knot(nf_run *worker, void *context, size_t knot) {
    static const double LAST_RESORT = 1, UNKNOWN_RISK = 1e4;
    const search *state = context;
    prober *self;
    NF_TRY(start_prober(worker, state, knot, &self));
    nf_point_fit fit;
    double least_radius = state->least_radius[knot];
    bool pinned = nf_is_pinned(state->spline, &state->knots.knots, knot);
    double step = fmax(log(RADIUS_RATIO), log(state->widest / least_radius) / (MOST_RADII - 1));
    double risks[MOST_RADII], least = DBL_MAX, radius = 0;
    int count = 0, best = 0;
    for (bool hopeful = true; hopeful && count < MOST_RADII && radius < state->widest; count++) {
        fit_error errors[NF_AXES];
        radius = least_radius * exp(count * step);
        NF_TRY(try_window(self, radius, &fit, errors));
        risks[count] = log_risk_of(errors, nf_surface_width(&self->job)) +
                       (fit.status & NF_REDUCED && !pinned ? LAST_RESORT : 0);
        if (risks[count] < least)
            least = risks[count], best = count;
        hopeful = fit.status & NF_REDUCED ||
                  (risks[count] < least + log(HOPELESS) && fit.field[NF_ROWS] < MOST_WINDOW_CELLS);
    }
    double total = 0, mean = 0;
    for (int k = 0; k < count; k++) {
        double weight = exp((least - risks[k]) / RISK_TOLERANCE);
        total += weight, mean += weight * k;
    }
    state->choices[knot] =
        (knot_choice){log(least_radius) + step * (total > 0 ? mean / total : count - 1),
                      fmin(least, UNKNOWN_RISK), best == 0 || best == count - 1};
    return NF_OK;
}

static nf_code choose_if_voting(nf_run *worker, void *context, size_t knot) {
    return knot % ((const search *)context)->stride ? NF_OK : choose_at_knot(worker, context, knot);
}

static nf_code choose_unless_voting(nf_run *worker, void *context, size_t knot) {
    return knot % ((const search *)context)->stride ? choose_at_knot(worker, context, knot) : NF_OK;
}

static nf_code allow_at_knot(nf_run *worker, void *context, size_t knot) {
    const search *state = context;
    prober *self;
    NF_TRY(start_prober(worker, state, knot, &self));
    double log_radius = self->fitter->loops->blend(state->chosen->rule.log_radius, self->at).mean;
    nf_point_fit fit;
    fit_error errors[NF_AXES];
    NF_TRY(try_window(self, fmax(exp(log_radius), state->least_radius[knot]), &fit, errors));
    double bent_df = fmax(state->spline->df - self->points.axes - 1, 1);
    double multiple = LEAST_MULTIPLE + HIDDEN_MULTIPLE / sqrt(bent_df);
    for (int part = 0; part < nf_surface_width(&self->job); part++) {
        double ratio = multiple * errors[part].squared_bias / errors[part].variance;
        state->allowance[part][knot] = isfinite(ratio) ? log1p(ratio) : 0;
    }
    return NF_OK;
}

static nf_code set_cell_job(nf_run *run, nf_window_request request, search *state) {
    const nf_spline *spline = state->spline;
    size_t count = spline->centres.n;
    double *y, *w, *variance, heaviest = 0, diameter = 0;
    NF_TRY(nf_padded_column(run, count, &y));
    NF_TRY(nf_padded_column(run, count, &w));
    NF_TRY(nf_padded_column(run, count, &variance));
    for (size_t i = 0; i < count; i++) {
        const nf_spline_cell *cell = &spline->cells[i];
        double gain = nf_cell_gain(spline, cell);
        y[i] = cell->response, w[i] = cell->weight * gain;
        variance[i] = cell->noise * cell->variance / gain;
        heaviest = NF_MAX(heaviest, w[i]);
    }
    for (size_t i = 0; i < count; i++)
        w[i] /= heaviest;
    state->job = (nf_surface_job){.rows = {.tree = spline->centres, .y = y, .w = w},
                                  .window.kernel = request.kernel,
                                  .deriv = request.deriv,
                                  .row_variance = variance};
    nf_spline_shape(spline, state->job.window.unit);
    const nf_box *box = &spline->centres.root->box;
    for (int axis = 0; axis < spline->centres.axes; axis++)
        diameter =
            hypot(diameter, (box->high[axis] - box->low[axis]) / state->job.window.unit[axis]);
    state->widest = WIDEST * (diameter > 0 ? diameter : 1) * nf_radius_ratio(request.kernel);
    return NF_OK;
}

/* A window reaches past one more point than its polynomial has terms, to `volume` times that ball.
 */
static nf_ball_rule floor_rule(const search *state, const nf_kd_tree *points, double volume) {
    nf_ball_rule rule = state->job.window;
    rule.neighbors = NF_MIN(points->n, (size_t)NF_TERM_COUNT(points->axes, state->job.degree) + 1);
    rule.stretch = pow(volume, 1.0 / points->axes) * nf_radius_ratio(rule.kernel);
    return rule;
}

/* A knot that is pinned to an x value may take that x value alone. */
static nf_code find_least_radii(nf_run *run, search *state) {
    const nf_spline *spline = state->spline;
    const nf_kd_tree *knots = &state->knots.knots, *rows = &spline->data->rows.tree;
    nf_ball_rule by_rows = floor_rule(state, rows, ROW_FLOOR);
    nf_ball_rule by_cells = floor_rule(state, &spline->centres, CELL_FLOOR);
    double *least, *of_cells;
    NF_TRY(nf_window_radii(run, rows, &by_rows, knots, &least));
    NF_TRY(nf_window_radii(run, &spline->centres, &by_cells, knots, &of_cells));
    for (size_t knot = 0; knot < knots->n; knot++) {
        least[knot] = fmax(least[knot],
                           of_cells[knot] / (nf_is_pinned(spline, knots, knot) ? PINNED_FLOOR : 1));
        least[knot] = least[knot] > 0 && isfinite(least[knot]) ? least[knot] : state->widest;
    }
    state->least_radius = least;
    return NF_OK;
}

static nf_code for_each_knot(nf_run *run, search *state, nf_task task) {
    static const double NANOSECONDS_PER_KNOT = 2e4;
    size_t count = state->knots.knots.n;
    return nf_parallel(run, count, NANOSECONDS_PER_KNOT * (double)count, task, state);
}

/* By the lesser mean log risk. Leaves that degree's job and choices in the search. */
static nf_code choose_degree(nf_run *run, nf_window_request request, search *state) {
    state->stride = 1 + state->knots.knots.n / MOST_VOTING_KNOTS;
    search best = *state;
    double least = INFINITY;
    for (int degree = request.lowest; degree <= request.highest; degree++) {
        /* A spline that spends less than one polynomial does has no use for it. */
        int terms = NF_TERM_COUNT(state->knots.knots.axes, degree);
        if (degree > request.lowest && state->spline->df < terms)
            break;
        state->job.degree = degree;
        NF_TRY(find_least_radii(run, state));
        NF_NEW(run, state->choices, state->knots.knots.n);
        NF_TRY(for_each_knot(run, state, choose_if_voting));
        double sum = 0;
        for (size_t knot = 0; knot < state->knots.knots.n; knot += state->stride)
            sum += state->choices[knot].log_risk + degree * PRICE_OF_DEGREE;
        if (degree == request.lowest || sum < least)
            least = sum, best = *state;
    }
    *state = best;
    return for_each_knot(run, state, choose_unless_voting);
}

static nf_code new_field(nf_run *run, const nf_field *like, nf_field *field, double **values) {
    NF_TRY(nf_padded_column(run, like->knots.n, values));
    *field = *like;
    field->value = *values;
    return NF_OK;
}

static nf_code set_rule(nf_run *run, const search *state, nf_surface_window *chosen) {
    size_t count = state->knots.knots.n, bounded = 0;
    nf_field *field;
    double *log_radius, *sorted;
    NF_NEW(run, field, 1);
    NF_NEW(run, sorted, count);
    NF_TRY(new_field(run, &state->knots, field, &log_radius));
    for (size_t knot = 0; knot < count; knot++) {
        sorted[knot] = log_radius[knot] = state->choices[knot].log_radius;
        bounded += state->choices[knot].at_bound;
    }
    *chosen =
        (nf_surface_window){.rule = floor_rule(state, &state->spline->data->rows.tree, ROW_FLOOR),
                            .degree = state->job.degree,
                            .typical_radius = exp(nf_median(sorted, count)),
                            .at_bound = 2 * bounded > count};
    chosen->rule.log_radius = field;
    return nf_find_plausible_values(run, state->spline, &chosen->plausible);
}

/* The noise's field has a knot at every cell. */
static nf_code describe_noise(nf_run *run, const search *state, nf_surface_window *chosen) {
    const nf_spline *spline = state->spline;
    nf_field cells = {.knots = spline->centres};
    double *noise, *doubt;
    NF_TRY(nf_space_knots(run, state->job.window.unit, &cells));
    NF_TRY(new_field(run, &cells, &chosen->noise, &noise));
    NF_TRY(new_field(run, &state->knots, &chosen->doubt, &doubt));
    for (size_t i = 0; i < spline->centres.n; i++)
        noise[i] = spline->cells[i].noise * (1 + spline->shared) * spline->y_unit * spline->y_unit;
    for (size_t knot = 0; knot < state->knots.knots.n; knot++)
        doubt[knot] = 1 / spline->cells[state->knots.knots.source[knot]].noise_df;
    return NF_OK;
}

nf_code nf_choose_spline_window(nf_run *run, const nf_spline *spline, nf_window_request request,
                                nf_surface_window *chosen) {
    search state = {.spline = spline, .chosen = chosen};
    NF_TRY(set_cell_job(run, request, &state));
    NF_TRY(nf_place_knots(run, spline, state.job.window.unit, &state.knots));
    NF_TRY(choose_degree(run, request, &state));
    NF_TRY(set_rule(run, &state, chosen));
    for (int part = 0; part < nf_surface_width(&state.job); part++)
        NF_TRY(new_field(run, &state.knots, &chosen->allowance[part], &state.allowance[part]));
    NF_TRY(for_each_knot(run, &state, allow_at_knot));
    return describe_noise(run, &state, chosen);
}
