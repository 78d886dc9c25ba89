#include "select/select.h"

#include "base/sort.h"
#include "select/plugin.h"

#include <math.h>

static const char *const METHOD_NAMES[] = {"auto", "rot", "plugin", "cv", "gcv", "aicc"};

enum { PROBES = 101 };

static void place_probes(const nf_rows *rows, double at[PROBES]) {
    for (size_t i = 0; i < PROBES; i++)
        at[i] = rows->x[i * (rows->n - 1) / (PROBES - 1)];
}

/* The least bandwidth worth trying is the one at which a quarter of the rows need no widening. */
static void bandwidth_limits(const nf_rows *rows, nf_search *search) {
    double at[PROBES], least[PROBES] = {0}, range = rows->x[rows->n - 1] - rows->x[0];
    place_probes(rows, at);
    nf_widen(rows, nf_support_in(search), at, PROBES, least, NULL);
    search->greatest = nf_widest_window(search->kernel) * range;
    search->least = nf_select(least, PROBES, PROBES / 4);
    if (search->least == 0)
        search->least = range / (double)rows->n;
    search->least = fmin(search->greatest, search->least);
}

static nf_code select_by_formula(nf_run *run, const nf_rows *rows, const nf_search *search,
                                 int deriv, nf_selection *selection) {
    double value;
    if (selection->method == NF_ROT)
        value = nf_rule_of_thumb(rows, search->kernel, search->degree, deriv);
    else
        NF_TRY(nf_direct_plugin(run, rows, search->kernel, search->degree, deriv, &value));
    selection->bound = value >= search->greatest ? 1 : value <= search->least ? -1 : 0;
    selection->value = fmax(search->least, fmin(value, search->greatest));
    return NF_OK;
}

static nf_code select_by_criterion(nf_run *run, const nf_rows *rows, const nf_search *search,
                                   nf_selection *selection) {
    nf_criterion_curve *curve = &selection->curve;
    NF_TRY(nf_minimise(run, rows, search, curve));
    selection->bound = curve->best + 1 == curve->count ? 1 : curve->best == 0 ? -1 : 0;
    selection->value = curve->candidates[curve->best].value;
    if (search->by_neighbors) {
        selection->smoother.neighbors = (size_t)selection->value;
        selection->value /= (double)rows->n;
    }
    return NF_OK;
}

static nf_code select_constant(nf_run *run, const nf_rows *rows, bool by_neighbors, int deriv,
                               nf_selection *selection) {
    nf_search search = {.criterion = selection->method,
                        .kernel = selection->smoother.kernel,
                        .degree = selection->smoother.degree,
                        .by_neighbors = by_neighbors,
                        .spare_rows = selection->smoother.spare_rows};
    if (by_neighbors) {
        /* The farthest neighbour has no weight, and a row's own does not count. */
        search.greatest = (double)rows->n;
        search.least =
            fmin(search.greatest, selection->smoother.degree + 1 + (double)search.spare_rows);
    } else if (rows->x[0] < rows->x[rows->n - 1]) {
        bandwidth_limits(rows, &search);
    } else {
        selection->value = 1;
        return NF_OK;
    }
    if (selection->method == NF_ROT || selection->method == NF_PLUGIN)
        return select_by_formula(run, rows, &search, deriv, selection);
    return select_by_criterion(run, rows, &search, selection);
}

/* The criterion at the selected window; gcv for a selector that has none. */
static nf_code score_selection(nf_run *run, const nf_rows *rows, const nf_selection *selection,
                               nf_candidate *candidate) {
    if (selection->curve.count) {
        *candidate = selection->curve.candidates[selection->curve.best];
        return NF_OK;
    }
    nf_block *mark = nf_mark(run);
    nf_window_rule window;
    NF_TRY(nf_smoother_window(run, rows, &selection->smoother, rows->x, rows->n, &window, NULL));
    NF_TRY(nf_score(run, rows, &window, selection->smoother.degree, NF_GCV, candidate));
    nf_release(run, mark);
    return NF_OK;
}

static nf_code select_constant_and_degree(nf_run *run, const nf_rows *rows,
                                          const nf_options *options, nf_selection *selection) {
    nf_degrees degrees = nf_degrees_to_try(options->degree, options->deriv);
    nf_selection tried = *selection;
    double least_score = INFINITY;
    for (tried.smoother.degree = degrees.lowest; tried.smoother.degree <= degrees.highest;
         tried.smoother.degree++) {
        nf_candidate candidate = {0};
        NF_TRY(
            select_constant(run, rows, options->span_selector != NF_UNSET, options->deriv, &tried));
        NF_TRY(nf_profile_constant(run, tried.value, &tried.smoother.bandwidth));
        if (degrees.lowest < degrees.highest)
            NF_TRY(score_selection(run, rows, &tried, &candidate));
        if (tried.smoother.degree == degrees.lowest || candidate.score < least_score) {
            least_score = candidate.score;
            *selection = tried;
        }
    }
    return NF_OK;
}

nf_code nf_select_degree(nf_run *run, const nf_rows *rows, int deriv, nf_smoother *smoother) {
    nf_degrees degrees = nf_degrees_to_try(NF_DEGREE_AUTO, deriv);
    nf_selection tried = {.smoother = *smoother};
    double least_score = INFINITY;
    for (int degree = degrees.lowest; degree <= degrees.highest; degree++) {
        nf_candidate candidate;
        tried.smoother.degree = degree;
        NF_TRY(score_selection(run, rows, &tried, &candidate));
        if (degree == degrees.lowest || candidate.score < least_score) {
            least_score = candidate.score;
            smoother->degree = degree;
        }
    }
    return NF_OK;
}

double nf_typical_window(const nf_rows *rows, const nf_smoother *smoother) {
    if (smoother->neighbors)
        return (double)smoother->neighbors / (double)rows->n;
    double at[PROBES], values[PROBES];
    place_probes(rows, at);
    nf_profile_at(&smoother->bandwidth, at, PROBES, values);
    return nf_median(values, PROBES);
}

nf_selector nf_selector_of(const nf_options *options) {
    int method = NF_MAX(options->span_selector, options->bandwidth_selector);
    return method == NF_UNSET ? NF_AUTO : (nf_selector)method;
}

nf_code nf_select_constant(nf_run *run, const nf_rows *rows, const nf_options *options,
                           size_t spare_rows, nf_selection *selection) {
    *selection = (nf_selection){.method = nf_selector_of(options),
                                .smoother = {.kernel = (nf_kernel)options->kernel,
                                             .widen = true,
                                             .spare_rows = spare_rows}};
    return select_constant_and_degree(run, rows, options, selection);
}

nf_code nf_describe_selection(nf_run *run, nf_result *result, const nf_selection *selection,
                              const char *name) {
    const char *method = selection->shortest ? "shortest" : METHOD_NAMES[selection->method];
    const char *kind = selection->smoother.neighbors ? "span" : "bandwidth";
    NF_TRY(nf_add_number(run, result, name ? name : kind, selection->value));
    NF_TRY(nf_add_text(run, result, "method", method));
    NF_TRY(nf_add_number(run, result, "at_bound", selection->bound != 0));
    if (!selection->bound)
        return NF_OK;
    return nf_add_notice(run, result, NF_NOTICE_AT_BOUND, "%s chose the %s %s allowed: %s", method,
                         selection->bound > 0 ? "greatest" : "least", kind,
                         selection->bound > 0
                             ? "one polynomial fits the data about as well as any curve"
                             : "the data have little noise, or errors that are correlated");
}
