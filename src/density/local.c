#include "density/local.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/sort.h"
#include "density/sums.h"
#include "kernel/quadrature.h"
#include "linalg/symmetric.h"

enum {
    TERMS = NF_MOST_DENSITY_TERMS,
    PANELS = 6, /* even, so that the nodes fill whole vectors */
    NODES = PANELS * NF_PANEL_NODES,
    MOST_STEPS = 60
};

/* The part of a window that is within the support, as a rule for integrating over it. */
typedef struct quadrature {
    const nf_density_sums *sums;
    nf_density_frame frame;
    double u[NODES], v[NODES];
    double weight[NODES]; /* with the kernel; they sum to 1 */
    double mass;          /* ∫ K du */
} quadrature;

/* A kernel may have a corner at the target, so no panel crosses that. */
static void lay_nodes(const nf_run *run, const nf_density_window *window, quadrature *rule) {
    nf_kernel_shape shape = NF_KERNEL_SHAPES[window->kernel];
    double per_bandwidth = 1 / window->bandwidth;
    double from = fmax(-shape.reach, (window->lower - window->at) * per_bandwidth);
    double to = fmin(shape.reach, (window->upper - window->at) * per_bandwidth);
    rule->sums = NF_CHOOSE(run, &nf_density_sums);
    rule->frame =
        (nf_density_frame){shape, window->at, per_bandwidth, (from + to) / 2, 2 / (to - from)};
    int before = (int)(PANELS * -from / (to - from) + 0.5);
    before = NF_MAX(from < 0, NF_MIN(before, PANELS - (to > 0)));
    for (int panel = 0; panel < PANELS; panel++) {
        double step = panel < before ? -from / before : to / (PANELS - before);
        size_t first = (size_t)panel * NF_PANEL_NODES;
        nf_gauss_panel((panel - before) * step, (panel + 1 - before) * step, rule->u + first,
                       rule->weight + first);
    }
    rule->sums->apply_kernel(shape, rule->u, NODES, rule->weight);
    double mass = 0;
    for (size_t i = 0; i < NODES; i++)
        mass += rule->weight[i];
    for (size_t i = 0; i < NODES; i++)
        rule->weight[i] *= 1 / mass,
            rule->v[i] = (rule->u[i] - rule->frame.middle) * rule->frame.per_half;
    rule->mass = mass;
}

typedef struct maximum {
    int terms;
    double polynomial[TERMS];
    double information[TERMS * TERMS]; /* factored */
} maximum;

static nf_matrix information_of(maximum *found) {
    return (nf_matrix){found->information, (size_t)found->terms, TERMS};
}

static double log_likelihood(const quadrature *rule, const double *moments,
                             const double *polynomial, double *fitted) {
    rule->sums->of_model(polynomial, rule->v, rule->weight, NODES, fitted);
    double sum = -fitted[0];
    for (int j = 0; j < TERMS; j++)
        sum += polynomial[j] * moments[j];
    return sum;
}

/* Newton's method, from an even density. The moments are over their first. */
static bool maximise(const quadrature *rule, const double *moments, maximum *found) {
    /* The last step is then right to about the square of this. */
    static const double CONVERGED = 1e-11, LEAST_PIVOT = 1e-13, SHORTEST_STEP = 1e-4;
    double fitted[NF_DENSITY_POWERS], *now = found->polynomial;
    memset(now, 0, sizeof found->polynomial);
    double best = log_likelihood(rule, moments, now, fitted);
    for (int iteration = 0; iteration < MOST_STEPS; iteration++) {
        double step[TERMS] = {0}, least_pivot[TERMS], tried[TERMS];
        for (int j = 0; j < found->terms; j++) {
            memcpy(found->information + (size_t)j * TERMS, fitted + j, TERMS * sizeof *fitted);
            step[j] = moments[j] - fitted[j], least_pivot[j] = LEAST_PIVOT * fitted[j + j];
        }
        if (nf_ldl_factor(information_of(found), least_pivot) < (size_t)found->terms)
            return false;
        bool last = nf_ldl_solve(information_of(found), step) < CONVERGED;
        for (double length = 1;; length /= 2) { /* NOLINT(cert-flp30-c) */
            for (int j = 0; j < TERMS; j++)
                tried[j] = now[j] + length * step[j];
            double value = last ? best : log_likelihood(rule, moments, tried, fitted);
            if (value >= best) {
                best = value;
                break;
            }
            if (length < SHORTEST_STEP)
                return false;
        }
        memcpy(now, tried, sizeof tried);
        if (last)
            return true;
    }
    return false;
}

/* The sandwich, over Σ w K, for a function of the polynomial that has this gradient. */
static double variance_of(quadrature *rule, maximum *found, double *gradient) {
    double squared[NF_DENSITY_POWERS], sum = 0;
    rule->sums->apply_kernel(rule->frame.shape, rule->u, NODES, rule->weight);
    rule->sums->of_model(found->polynomial, rule->v, rule->weight, NODES, squared);
    nf_ldl_solve(information_of(found), gradient);
    for (int j = 0; j < found->terms; j++)
        for (int k = 0; k < found->terms; k++)
            sum += gradient[j] * squared[j + k] * gradient[k];
    return fmax(sum, 0);
}

static nf_local_density describe(const nf_density_window *window, quadrature *rule, maximum *found,
                                 double weight) {
    const nf_density_frame *frame = &rule->frame;
    double v = -frame->middle * frame->per_half, per_x = frame->per_half * frame->per_bandwidth;
    const double basis[][TERMS] = {
        {1, v, v * v, v * v * v}, {0, 1, 2 * v, 3 * v * v}, {0, 0, 2, 6 * v}};
    double log_density[NF_COUNT(basis)] = {0}, gradient[TERMS]; /* and its derivatives in v */
    for (size_t k = 0; k < NF_COUNT(basis); k++)
        for (int j = 0; j < TERMS; j++)
            log_density[k] += basis[k][j] * found->polynomial[j];
    /* By Leibniz's rule, from each derivative of the density over the density. */
    double slope = log_density[1], over_level[] = {1, slope, slope * slope + log_density[2]};
    int deriv = window->deriv;
    for (int j = 0; j < TERMS; j++)
        gradient[j] = over_level[deriv] * basis[0][j] +
                      (deriv ? deriv * over_level[deriv - 1] * basis[1][j] : 0) +
                      (deriv == 2 ? basis[2][j] : 0);
    double level = exp(log_density[0]) * weight / rule->mass * frame->per_bandwidth;
    double unit = deriv == 0 ? 1 : deriv == 1 ? per_x : per_x * per_x;
    return (nf_local_density){level, level * over_level[deriv] * unit,
                              variance_of(rule, found, gradient) / weight * unit * unit,
                              found->terms <= window->degree ? NF_REDUCED : 0};
}

static nf_local_density fit_moments(const nf_density_window *window, quadrature *rule,
                                    double *moments, int degree) {
    double weight = moments[0];
    if (!(weight > DBL_MIN))
        return (nf_local_density){.status = NF_EMPTY};
    for (int j = 0; j < TERMS; j++)
        moments[j] /= weight;
    maximum found = {.terms = degree + 1};
    while (!maximise(rule, moments, &found) && found.terms > 1)
        found.terms--;
    return describe(window, rule, &found, weight);
}

nf_local_density nf_local_density_of_points(const nf_run *run, const nf_density_window *window,
                                            const nf_rows *points) {
    /* With fewer x values for each degree past 1, the likelihood favours a spike. */
    enum { DISTINCT_PER_DEGREE = 4 };
    double reach = NF_KERNEL_SHAPES[window->kernel].reach * window->bandwidth, moments[TERMS];
    size_t begin = nf_count_below(points->x, points->n, window->at - reach);
    size_t count = nf_count_up_to(points->x, points->n, window->at + reach) - begin;
    if (!count)
        return (nf_local_density){.status = NF_EMPTY};
    quadrature rule;
    lay_nodes(run, window, &rule);
    rule.sums->of_points(&rule.frame, points->x + begin, points->w ? points->w + begin : NULL,
                         count, moments);
    int distinct = nf_distinct_x(points->x + begin, count, window->bandwidth,
                                 DISTINCT_PER_DEGREE * (NF_MOST_DENSITY_DEGREE - 1));
    return fit_moments(window, &rule, moments,
                       NF_MIN(window->degree, 1 + distinct / DISTINCT_PER_DEGREE));
}
