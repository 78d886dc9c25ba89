#include "select/criterion.h"

#include "errors/distinct.h"
#include "errors/residuals.h"
#include "select/score.h"

#include <float.h>
#include <math.h>

enum { MOST_GRID = 44 };

/* Of successive grid points; a criterion's valleys are seldom narrower. */
static const double GRID_RATIO = 1.25, COARSEST_RATIO = 2;
/* The search ends when the best candidate's neighbours differ by less than this ratio. */
static const double CLOSE_ENOUGH = 1.005;
/* On tied x many windows give the same fit, and their scores differ by rounding, below this. */
static const double SAME_SCORE = 1e-10;

nf_code nf_score(nf_run *run, const nf_rows *rows, const nf_window_rule *window, int degree,
                 nf_selector criterion, nf_candidate *candidate) {
    nf_block *mark = nf_mark(run);
    nf_residuals fit;
    NF_TRY(nf_residuals_of(run, rows, window, degree, &fit));
    double squares = 0, weight = 0, mean_leverage = fit.trace / (double)rows->n;
    bool defined = nf_has_residual(mean_leverage);
    for (size_t i = 0; i < rows->n; i++) {
        double residual = fit.residual[i];
        if (criterion == NF_CV) {
            /* A stray row that not even its widened window can predict says nothing of the rest. */
            bool known = nf_has_residual(fit.leverage[i]);
            defined &= known || (window->bandwidths && window->bandwidths[i] > window->bandwidth);
            residual = known ? nf_scored_residual(NF_CV, residual, fit.leverage[i]) : 0;
        }
        squares += nf_weight_of(rows, i) * residual * residual;
        weight += nf_weight_of(rows, i);
    }
    candidate->score = defined
                           ? nf_criterion_score(criterion, squares / weight, mean_leverage, rows->n)
                           : INFINITY;
    candidate->trace = fit.trace;
    nf_release(run, mark);
    return NF_OK;
}

typedef struct minimiser {
    const nf_rows *rows;
    const nf_search *search;
    nf_criterion_curve *curve;
    double *least, *bandwidths; /* at each row */
    double exact_fit;           /* scores below this differ only by rounding */
} minimiser;

/* The widest of the best, so that data that every window fits exactly get a wide one. */
static void find_best(const minimiser *self) {
    nf_criterion_curve *curve = self->curve;
    curve->best = 0;
    for (size_t i = 1; i < curve->count; i++) {
        double best = curve->candidates[curve->best].score;
        double rounding = SAME_SCORE * (self->search->criterion == NF_AICC ? 1 : best);
        if (curve->candidates[i].score <= fmax(self->exact_fit, best + rounding))
            curve->best = i;
    }
}

static nf_code try_candidate(nf_run *run, const minimiser *self, double value) {
    nf_candidate candidate = {.value = value};
    nf_window_rule window = {.kernel = self->search->kernel, .bandwidth = value};
    if (self->search->by_neighbors) {
        window.neighbors = (size_t)value;
    } else {
        for (size_t i = 0; i < self->rows->n; i++) {
            candidate.widened += self->least[i] > value;
            self->bandwidths[i] = NF_MAX(value, self->least[i]);
        }
        window.bandwidths = candidate.widened ? self->bandwidths : NULL;
    }
    NF_TRY(nf_score(run, self->rows, &window, self->search->degree, self->search->criterion,
                    &candidate));
    nf_candidate *list = self->curve->candidates;
    size_t place = self->curve->count++;
    for (; place > 0 && list[place - 1].value > value; place--)
        list[place] = list[place - 1];
    list[place] = candidate;
    find_best(self);
    return NF_OK;
}

static nf_code scan_grid(nf_run *run, const minimiser *self) {
    const nf_search *search = self->search;
    double extent = log(search->greatest) - log(search->least), previous = 0;
    int steps = (int)fmin(MOST_GRID - 1, ceil(extent / log(GRID_RATIO)));
    /* If a stray x puts the greatest out of reach, the values below it are the ones left out. */
    double stride = fmin(extent / steps, log(COARSEST_RATIO));
    for (int step = 0; step <= steps; step++) {
        double value = step == steps ? search->greatest : search->least * exp(stride * step);
        value = search->by_neighbors ? round(value) : value;
        if (value > previous)
            NF_TRY(try_candidate(run, self, value));
        previous = value;
    }
    return NF_OK;
}

/* Golden section on the logarithm. */
static nf_code close_in(nf_run *run, const minimiser *self) {
    static const double GOLDEN = 0.381966;
    const nf_criterion_curve *curve = self->curve;
    while (curve->count < NF_MOST_CANDIDATES && curve->best > 0 && curve->best + 1 < curve->count) {
        const nf_candidate *best = &curve->candidates[curve->best];
        double below = best[-1].value, above = best[1].value;
        bool upward = self->search->by_neighbors
                          ? above - best->value > best->value - below
                          : above / best->value > best->value / below * (1 + 1e-9);
        double side = upward ? above : below, value = best->value * pow(side / best->value, GOLDEN);
        if (self->search->by_neighbors)
            value = upward ? ceil(value) : floor(value);
        if (value == side || above < below * CLOSE_ENOUGH)
            break;
        NF_TRY(try_candidate(run, self, value));
    }
    return NF_OK;
}

static double exact_fit_score(const nf_rows *rows, nf_selector criterion) {
    static const double ROUNDING = 1e-12;
    double largest = 0;
    for (size_t i = 0; i < rows->n; i++)
        largest = NF_MAX(largest, fabs(rows->y[i] - rows->y[0]));
    double error = ROUNDING * largest + 4 * DBL_EPSILON * fabs(rows->y[0]);
    return criterion == NF_AICC ? log(fmax(error * error, DBL_MIN)) + 2 : error * error;
}

nf_code nf_minimise(nf_run *run, const nf_rows *rows, const nf_search *search,
                    nf_criterion_curve *curve) {
    *curve = (nf_criterion_curve){0};
    NF_NEW(run, curve->candidates, NF_MOST_CANDIDATES);
    nf_block *mark = nf_mark(run);
    minimiser self = {rows, search, curve, .exact_fit = exact_fit_score(rows, search->criterion)};
    if (!search->by_neighbors) {
        NF_NEW(run, self.least, rows->n);
        NF_NEW(run, self.bandwidths, rows->n);
        for (size_t i = 0; i < rows->n; i++)
            self.least[i] = search->least;
        nf_widen(rows, nf_support_in(search), rows->x, rows->n, self.least, NULL);
    }
    NF_TRY(scan_grid(run, &self));
    NF_TRY(close_in(run, &self));
    nf_release(run, mark);
    return NF_OK;
}
