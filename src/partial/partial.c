#include "partial/partial.h"

#include <string.h>

#include "base/sort.h"
#include "errors/distinct.h"
#include "response/working.h"
#include "smooth/targets.h"

enum {
    LEAST_KNOTS = 10,
    MOST_HATS = 512,
    FIRST_KNOTS_WITH_EFFECTS = 20, /* each costs a solve for the effects */
    ROWS_PER_KNOT = 6,             /* at least; for a family, events */
    KNOTS_PER_DF = 4, /* of the curve, so that the spline follows it within the noise */
    MOST_STEPS = 60
};

nf_code nf_rows_of_curve(nf_run *run, const nf_partial *model, size_t curve, nf_rows *rows,
                         const uint32_t **members) {
    *rows = model->adjusted, *members = NULL;
    if (!model->given.curve)
        return NF_OK;
    uint32_t *own;
    NF_NEW(run, own, rows->n + 1);
    rows->n = 0;
    for (size_t i = 0; i < model->adjusted.n; i++)
        own[rows->n] = (uint32_t)i, rows->n += model->given.curve[i] == curve;
    const double **columns[] = {&rows->x, &rows->y, &rows->w};
    nf_sample subset = {*rows, own, model->adjusted.n};
    for (size_t j = 0; j < NF_COUNT(columns); j++)
        NF_TRY(nf_sample_column(run, &subset, *columns[j], columns[j]));
    *members = own;
    return NF_OK;
}

/* ---- What the data can tell apart ---- */

/* The effects may take the whole of some shape of the curve, as a person's take a trend in age
 * together with the years'. */
static nf_code check_curve_is_identified(nf_run *run, nf_partial *model, nf_matrix *of_hats) {
    const nf_regression *regression = &model->regression;
    size_t hats = regression->hat_count, plain = 0, kept = 0;
    if (regression->effects)
        NF_TRY(nf_factor_columns(run, regression, regression->plain_gram, hats, NULL, of_hats,
                                 &plain));
    NF_TRY(nf_factor_columns(run, regression, regression->gram, hats, NULL, of_hats, &kept));
    if (kept >= plain)
        return NF_OK;
    return nf_fail(run, NF_BAD_DATA,
                   "the effects of absorb cannot be told from the curve: x%s does not vary enough "
                   "within their levels, or varies only in step with another set",
                   model->hats.curves > 1 ? " or by" : "");
}

/* A smooth function of x leaves the spline a small remainder, which is itself smooth in x. */
static nf_code judge_control(nf_run *run, const nf_partial *model, nf_matrix of_hats, size_t j,
                             nf_control_state *state) {
    static const double SMALL = 0.01, SMOOTH = 0.25, NEARLY = 0.02;
    nf_regression alone = model->regression;
    alone.effects = NULL, alone.gram = alone.plain_gram;
    double *combination, *rest, squares = 0, steps = 0, n = (double)alone.n;
    NF_NEW(run, combination, alone.width);
    NF_NEW(run, rest, alone.n);
    nf_residual_combination(&alone, of_hats, alone.hat_count + j, combination);
    NF_TRY(nf_combine(run, &alone, combination, rest));
    double last[NF_MAX_CONTRASTED] = {0}, whole = 0;
    for (size_t i = 0; i < alone.n; i++) {
        double *before = &last[model->given.curve ? model->given.curve[i] : 0];
        squares += rest[i] * rest[i], steps += (rest[i] - *before) * (rest[i] - *before) / 2;
        whole += alone.columns[j][i] * alone.columns[j][i];
        *before = rest[i];
    }
    bool exact = squares <= n * DBL_EPSILON * whole;
    bool smooth = steps < SMOOTH * squares || squares < SMALL * SMALL * whole;
    *state = whole == 0                                     ? NF_CONTROL_COLLINEAR
             : exact || (squares < SMALL * whole && smooth) ? NF_CONTROL_OF_X
             : steps < NEARLY * whole                       ? NF_CONTROL_NEAR_X
                                                            : NF_CONTROL_USED;
    return NF_OK;
}

static nf_code judge_columns(nf_run *run, nf_partial *model) {
    const nf_regression *regression = &model->regression;
    nf_block *mark = nf_mark(run);
    nf_matrix of_hats;
    size_t kept;
    NF_TRY(check_curve_is_identified(run, model, &of_hats));
    NF_TRY(nf_factor_columns(run, regression, regression->plain_gram, regression->hat_count, NULL,
                             &of_hats, &kept));
    for (size_t j = 0; j < regression->controls; j++) {
        nf_block *each = nf_mark(run);
        NF_TRY(judge_control(run, model, of_hats, j, &model->state[j]));
        nf_release(run, each);
    }
    nf_release(run, mark);
    return NF_OK;
}

/* ---- One step of least squares ---- */

/* `ridge` on the steps between a curve's heights keeps them finite where a family's outcomes are
 * all alike. */
static nf_code solve(nf_run *run, nf_partial *model, double ridge) {
    const nf_regression *regression = &model->regression;
    size_t hats = regression->hat_count, size = regression->width - 1;
    nf_matrix gram;
    bool *excluded;
    NF_NEW(run, excluded, size);
    NF_TRY(nf_new_matrix(run, size + 1, size + 1, &gram));
    memcpy(gram.values, regression->gram.values, gram.size * gram.size * sizeof *gram.values);
    for (size_t j = 0; j < size; j++) {
        excluded[j] = j >= hats && model->state[j - hats] >= NF_CONTROL_OF_X;
        if (j >= hats || j % model->hats.knots == 0)
            continue;
        nf_matrix_row(gram, j)[j] += ridge, nf_matrix_row(gram, j - 1)[j - 1] += ridge;
        nf_matrix_row(gram, j)[j - 1] -= ridge;
    }
    NF_TRY(nf_factor_columns(run, regression, gram, size, excluded, &model->factors, &model->rank));
    for (size_t j = hats; j < size; j++)
        if (!excluded[j] && nf_matrix_row(model->factors, j)[j] == 0)
            model->state[j - hats] = NF_CONTROL_COLLINEAR;
    nf_residual_combination(regression, model->factors, size, model->coefficient);
    NF_TRY(nf_combine(run, regression, model->coefficient, model->residual));
    for (size_t j = 0; j < size; j++)
        model->coefficient[j] = -model->coefficient[j];
    return NF_OK;
}

/* Sets the offsets and the residuals by β from the user's window. `curve` gets the local fit. */
static nf_code solve_in_window(nf_run *run, nf_partial *model, const nf_options *options,
                               double *curve) {
    nf_block *mark = nf_mark(run);
    nf_regression stage;
    nf_matrix factors;
    double *combination;
    NF_TRY(nf_second_stage(run, model, options, &stage, &factors, &combination));
    NF_TRY(nf_combine(run, &stage, combination, curve));
    for (size_t i = 0; i < stage.n; i++) {
        model->offset[i] = 0;
        for (size_t j = 0; j < stage.controls; j++)
            model->offset[i] -= combination[j] * model->regression.columns[j][i];
        curve[i] = model->y_origin + model->regression.columns[stage.controls][i] -
                   model->offset[i] - curve[i];
    }
    for (size_t j = 0; j < stage.controls; j++)
        model->coefficient[model->regression.hat_count + j] = -combination[j];
    nf_release(run, mark);
    return NF_OK;
}

/* A curve that is fitted to heights + stretch × residuals meets noise as great as that in the
 * heights, and gets back what the effects took of detail that the spline does not hold. */
static double find_stretch(const nf_partial *model) {
    const nf_regression *regression = &model->regression;
    double plain = 0, left = 0, n = (double)regression->n;
    for (size_t j = 0; j < regression->hat_count; j++)
        plain += nf_matrix_row(regression->plain_gram, j)[j],
            left += nf_matrix_row(regression->gram, j)[j];
    return regression->effects
               ? sqrt(plain / left * n /
                      fmax(1, n - (double)nf_count_effects(regression->effects, &(nf_units){0})))
               : 1;
}

/* The working arrays, each with a value for each row. */
typedef struct workspace {
    double *y, *w; /* of the regression */
    double *curve; /* fitted, on the link's scale */
    double *adjusted;
    bool judged;
} workspace;

/* The regression centres them by a family's working weights, which favour the greater effects. */
static void centre_effects(nf_partial *model, workspace *space) {
    const nf_rows *rows = &model->given.sample.rows;
    double total = 0, mean = 0;
    for (size_t i = 0; i < rows->n; i++)
        total += nf_weight_of(rows, i), mean += nf_weight_of(rows, i) * model->offset[i];
    mean /= total;
    for (size_t i = 0; i < rows->n; i++)
        model->offset[i] -= mean, space->curve[i] += mean, space->adjusted[i] += mean;
}

/* Of space->y, which it centres. */
static nf_code regress(nf_run *run, nf_partial *model, const nf_options *options, const double *w,
                       double ridge, workspace *space) {
    size_t n = model->adjusted.n, controls = model->given.controls;
    double total = 0, sum = 0, first = space->y[0];
    model->adjusted.w = w;
    for (size_t i = 0; i < n; i++)
        total += nf_weight_of(&model->adjusted, i),
            sum += nf_weight_of(&model->adjusted, i) * (space->y[i] - first);
    model->y_origin = first + sum / total;
    for (size_t i = 0; i < n; i++)
        space->y[i] -= model->y_origin;
    model->given.columns[controls] = space->y;
    model->effects = model->given.effects;
    if (model->effects.sets)
        NF_TRY(nf_effects_weigh(run, w, &model->effects));
    model->regression = (nf_regression){n,
                                        w,
                                        &model->hats,
                                        controls,
                                        model->given.columns,
                                        .effects = model->effects.sets ? &model->effects : NULL};
    NF_TRY(nf_regression_sum(run, &model->regression));
    if (!space->judged)
        NF_TRY(judge_columns(run, model));
    space->judged = true;
    NF_TRY(solve(run, model, ridge));
    model->stretch = find_stretch(model);
    for (size_t i = 0; i < n; i++) {
        space->curve[i] = model->y_origin + nf_spline_at_row(&model->hats, model->coefficient, i);
        model->offset[i] = model->y_origin + space->y[i] - space->curve[i] - model->residual[i];
        space->adjusted[i] = space->curve[i] + model->stretch * model->residual[i];
    }
    if (model->effects.sets && w != model->given.counts.rows.w)
        centre_effects(model, space);
    if (!controls || !nf_uses_given_window(model, options))
        return NF_OK;
    NF_TRY(solve_in_window(run, model, options, space->curve));
    for (size_t i = 0; i < n; i++)
        space->adjusted[i] = model->y_origin + space->y[i] - model->offset[i];
    return NF_OK;
}

/* ---- Families ---- */

/* One Newton step about curve + offset as least squares. Gives the weight of a unit of information.
 */
static double linearise(const nf_partial *model, workspace *space) {
    static const double FARTHEST_LINK = 30;
    const nf_counts *counts = &model->given.counts;
    size_t n = counts->rows.n;
    double heaviest = 0, weights = 0;
    for (size_t i = 0; i < n; i++) {
        double link = space->curve[i] + model->offset[i];
        double limited =
            counts->family == NF_BINOMIAL ? fmax(-FARTHEST_LINK, fmin(link, FARTHEST_LINK)) : link;
        double variance = fmax(nf_link_variance(counts->family, limited), DBL_MIN);
        space->y[i] = link + (counts->rows.y[i] - nf_link_mean(counts->family, limited)) / variance;
        space->w[i] = nf_weight_of(&counts->rows, i) * variance;
        heaviest = fmax(heaviest, space->w[i]), weights += nf_weight_of(&counts->rows, i);
    }
    for (size_t i = 0; i < n; i++)
        space->w[i] = fmax(space->w[i] / heaviest, DBL_MIN);
    return weights / heaviest / nf_total_of(counts, 0, n);
}

static nf_code step(nf_run *run, nf_partial *model, const nf_options *options, workspace *space) {
    /* As a prior, a step of about 3 in the link from one knot to the next. */
    static const double RIDGE = 0.1;
    double information = linearise(model, space);
    return regress(run, model, options, space->w, RIDGE * information, space);
}

/* Iteratively reweighted least squares, from half an event more than each row has. */
static nf_code maximise_likelihood(nf_run *run, nf_partial *model, const nf_options *options,
                                   workspace *space) {
    static const double CONVERGED = 1e-6, SEPARATED = 15;
    const nf_counts *counts = &model->given.counts;
    size_t n = counts->rows.n;
    double mean_total = nf_total_of(counts, 0, n) / (double)n, mean = 0, *before;
    for (size_t i = 0; i < n; i++)
        mean += counts->rows.y[i] * nf_total_of(counts, i, i + 1) / mean_total / (double)n;
    if (!(mean > 0 && (counts->family == NF_POISSON || mean < 1 - DBL_EPSILON * (double)n)))
        return nf_fail(run, NF_BAD_DATA, "the outcomes never vary, so their link is infinite");
    for (size_t i = 0; i < n; i++)
        space->curve[i] = nf_link(counts->family, (counts->rows.y[i] + mean) / 2),
        model->offset[i] = 0;
    NF_NEW(run, before, 2 * n);
    nf_block *mark = nf_mark(run);
    for (size_t turn = 0; turn < MOST_STEPS; turn++) {
        nf_release(run, mark);
        memcpy(before, model->offset, n * sizeof *before);
        memcpy(before + n, space->curve, n * sizeof *before);
        NF_TRY(step(run, model, options, space));
        double moved = 0, least = INFINITY;
        for (size_t i = 0; i < n; i++) {
            /* The curve may sink without end where there are no events, and no weight. */
            moved = fmax(moved, fabs(model->offset[i] - before[i]) +
                                    space->w[i] * fabs(space->curve[i] - before[n + i]));
            least = fmin(least, space->w[i]);
        }
        if (moved < CONVERGED)
            return NF_OK;
        if ((double)turn > SEPARATED && moved > 0.5 && least < exp(-SEPARATED))
            break;
        NF_TRY(nf_report(run, 0));
    }
    return nf_fail(
        run, NF_BAD_DATA,
        "the likelihood has no maximum: some covariate or effect separates the outcomes, "
        "as a category with no events does");
}

/* ---- The curve's roughness ---- */

typedef struct survey {
    double df; /* the most that any curve spends */
    nf_dependence dependence;
    double inflation; /* of a long mean's variance */
} survey;

/* With `curve`, also writes the smooth curves at the rows. */
static nf_code survey_curves(nf_run *run, const nf_partial *model, const nf_options *options,
                             double *curve, survey *found) {
    *found = (survey){.inflation = 1};
    for (size_t c = 0; c < model->hats.curves; c++) {
        nf_block *mark = nf_mark(run);
        nf_rows rows;
        const uint32_t *members;
        nf_observations observed;
        nf_roughness fitted;
        nf_roughness_request request = {
            .order = 2,
            .correlated = model->given.serial || (options->variance == NF_HAC && !model->given.time)
                              ? NF_ALWAYS_CORRELATED
                              : NF_CORRELATED_IF_EVIDENT};
        NF_TRY(nf_rows_of_curve(run, model, c, &rows, &members));
        NF_TRY(nf_observe_means(run, &rows, &observed));
        NF_TRY(nf_fit_roughness(run, &observed, &request, &fitted));
        double df = fitted.order;
        for (size_t i = 0; i < fitted.mesh.count; i++)
            df += fitted.smoothed[i].spent_df;
        /* A curve that is free to follow a cycle cannot rule out errors with any long memory. */
        const nf_correlation *errors =
            fitted.mesh.cycle.period > 0 ? &fitted.assumed : &fitted.correlation;
        found->df = fmax(found->df, df),
        found->dependence = NF_MAX(found->dependence, errors->dependence);
        double shared = errors->shared[NF_SCALES - 1] * fitted.mesh.rows / fitted.mesh.distinct;
        if (errors->dependence != NF_INDEPENDENT)
            found->inflation =
                fmax(found->inflation, (errors->own + shared) / (errors->own + errors->shared[0]));
        if (curve) {
            nf_profile profile;
            double *values;
            NF_NEW(run, values, rows.n);
            NF_TRY(nf_fitted_curve(run, &fitted, 0, &profile));
            nf_profile_at(&profile, rows.x, rows.n, values);
            for (size_t i = 0; i < rows.n; i++)
                curve[members ? members[i] : i] = values[i];
        }
        nf_release(run, mark);
    }
    return NF_OK;
}

/* Errors that are correlated along x make units of the distinct x, or of long stretches of them. */
static nf_code choose_units(nf_run *run, const survey *found, nf_partial *model) {
    static const double MEMORIES_PER_STRETCH = 12, LEAST_STRETCHES = 8;
    model->units = model->given.units, model->inflation = found->inflation;
    if (model->units.sets || found->dependence == NF_INDEPENDENT)
        return NF_OK;
    nf_groups distinct;
    NF_TRY(nf_groups_find(run, model->adjusted.x, model->adjusted.n, &distinct));
    double count = (double)distinct.count;
    if (found->dependence == NF_SERIAL)
        count = fmin(count, fmax(LEAST_STRETCHES, (double)model->adjusted.n /
                                                      (MEMORIES_PER_STRETCH * found->inflation)));
    return nf_cut_stretches(run, distinct.of, distinct.count, model->adjusted.n, (size_t)count,
                            &model->units);
}

static double count_information(const nf_partial_rows *given) {
    const nf_counts *counts = &given->counts;
    double rows =
        (double)(counts->rows.n - NF_MIN(counts->rows.n, given->effects.levels + given->controls));
    double events = 0, failures = 0;
    for (size_t i = 0; counts->family != NF_NORMAL && i < counts->rows.n; i++) {
        double total = nf_total_of(counts, i, i + 1);
        events += total * counts->rows.y[i], failures += total * (1 - counts->rows.y[i]);
    }
    return counts->family == NF_NORMAL
               ? rows
               : fmin(rows, counts->family == NF_BINOMIAL ? fmin(events, failures) : events);
}

static nf_code fit_with_knots(nf_run *run, nf_partial *model, const nf_options *options,
                              size_t knots, workspace *space, survey *found) {
    const nf_rows *rows = &model->given.counts.rows;
    NF_TRY(nf_lay_hats(run, rows, model->given.curve, model->given.curves, knots, &model->hats));
    NF_NEW(run, model->coefficient, nf_hat_count(&model->hats) + model->given.controls + 1);
    space->judged = false;
    if (model->given.counts.family == NF_NORMAL) {
        memcpy(space->y, rows->y, rows->n * sizeof *space->y);
        NF_TRY(regress(run, model, options, rows->w, 0, space));
    } else {
        NF_TRY(maximise_likelihood(run, model, options, space));
    }
    /* Weights that follow the spline's noise would bias the curve, so the last step starts from a
     * smooth one. */
    bool restarts = model->given.counts.family != NF_NORMAL &&
                    !(model->given.controls && nf_uses_given_window(model, options));
    NF_TRY(survey_curves(run, model, options, restarts ? space->curve : NULL, found));
    return restarts ? step(run, model, options, space) : NF_OK;
}

nf_code nf_fit_partial(nf_run *run, const nf_options *options, nf_partial *model) {
    nf_partial_rows *given = &model->given;
    size_t n = given->sample.rows.n;
    workspace space = {0};
    double **columns[] = {&space.y,         &space.curve,   &space.adjusted,
                          &model->residual, &model->offset, &space.w};
    for (size_t j = 0; j < NF_COUNT(columns) - (options->family == NF_NORMAL); j++)
        NF_NEW(run, *columns[j], n);
    NF_NEW(run, model->state, given->controls);
    model->adjusted =
        (nf_rows){.n = n, .x = given->sample.rows.x, .y = space.adjusted, .responses = 1};

    run->stage = "estimating the controls";
    model->information = count_information(given);
    size_t most = (size_t)fmax(3, fmin(model->information / ROWS_PER_KNOT, MOST_HATS) /
                                      (double)given->curves);
    size_t knots = NF_MAX(LEAST_KNOTS, (size_t)(2 * cbrt((double)n / (double)given->curves)));
    knots = NF_MIN(knots, given->effects.sets ? NF_MIN(most, FIRST_KNOTS_WITH_EFFECTS) : most);
    survey found;
    nf_block *mark = nf_mark(run);
    NF_TRY(fit_with_knots(run, model, options, knots, &space, &found));
    /* What the spline misses falls as the square of its knots, and effects take only a share of it.
     */
    double share =
        given->effects.sets ? fmax(1.0 / 8, 1 - 1 / (model->stretch * model->stretch)) : 1;
    size_t needed = NF_MIN(most, (size_t)(KNOTS_PER_DF * sqrt(share) * found.df));
    if (2 * needed > 3 * knots) {
        nf_release(run, mark);
        NF_TRY(fit_with_knots(run, model, options, needed, &space, &found));
    }
    return choose_units(run, &found, model);
}
