#include "theory/measure.h"

#include <float.h>
#include <math.h>

#include "kernel/kernel.h"
#include "kernel/quadrature.h"

enum { FIRST_CUTS = 8, MOST_PANELS = 4096, NODES = NF_PANEL_NODES };

/* A panel may err by this share of the whole. It leaves room for many panels, and for the
 * magnification of a fit of degree 7, within 1e-10. */
static const double PANEL_TOLERANCE = 1e-14;
/* Probes lie this share of a panel inside its ends, where a function may be singular. */
static const double PROBE_INSET = 0x1p-46;
/* Extrapolating from the nodes magnifies their rounding by less than this. */
static const double ROUNDING = 32 * DBL_EPSILON;

enum { DENSITY, PRODUCT, INTEGRANDS }; /* f, and f m */

typedef struct panel {
    double lower, upper;
    double x[NODES], weight[NODES], mean[NODES];
    double size[INTEGRANDS], error[INTEGRANDS];
    bool improvable[INTEGRANDS]; /* the error is more than rounding */
} panel;

typedef struct integration {
    nf_run *run;
    const nf_population *population;
    const nf_population_window *window;
    double to_probe[NODES]; /* extrapolates from the nodes to the upper probe */
    panel *panels;
    size_t count;
} integration;

static void prepare_extrapolation(double to_probe[NODES]) {
    double node[NODES], weight[NODES];
    nf_gauss_panel(0, 1, node, weight);
    for (size_t i = 0; i < NODES; i++) {
        to_probe[i] = 1;
        for (size_t j = 0; j < NODES; j++)
            if (j != i)
                to_probe[i] *= (1 - PROBE_INSET - node[j]) / (node[i] - node[j]);
    }
}

static double kernel_at(const nf_population_window *window, double x) {
    return nf_kernel_weight(window->kernel, (x - window->at) / window->bandwidth);
}

static nf_code evaluate(const integration *job, double x, double values[INTEGRANDS], double *mean) {
    const nf_population *population = job->population;
    double density = population->density(population->context, x);
    if (!(density >= 0 && density < INFINITY))
        return nf_fail(job->run, NF_BAD_DATA,
                       "density is %g at x = %.15g; it must be finite and not negative", density,
                       x);
    *mean = density > 0 ? population->mean(population->context, x) : 0;
    if (!isfinite(*mean))
        return nf_fail(job->run, NF_BAD_DATA, "mean is %g at x = %.15g; it must be finite", *mean,
                       x);
    values[DENSITY] = density;
    values[PRODUCT] = density * *mean;
    return NF_OK;
}

/* The error is judged by how well the polynomial through the nodes predicts the function at the
 * panel's two ends. Comparing two Gauss rules would miss a jump that lies outside their nodes. */
static nf_code fill(const integration *job, double lower, double upper, panel *out) {
    double width = upper - lower, inset = PROBE_INSET * width, unused;
    double first = fmax(lower + inset, nextafter(lower, upper));
    double last = fmin(upper - inset, nextafter(upper, lower));
    double values[NODES][INTEGRANDS], at_first[INTEGRANDS], at_last[INTEGRANDS];
    *out = (panel){.lower = lower, .upper = upper};
    nf_gauss_panel(lower, upper, out->x, out->weight);
    NF_TRY(evaluate(job, first, at_first, &unused));
    NF_TRY(evaluate(job, last, at_last, &unused));
    for (size_t i = 0; i < NODES; i++) {
        out->x[i] = fmin(fmax(out->x[i], first), last);
        NF_TRY(evaluate(job, out->x[i], values[i], &out->mean[i]));
        out->weight[i] *= kernel_at(job->window, out->x[i]);
    }
    double peak = kernel_at(job->window, fmin(fmax(job->window->at, first), last));
    for (size_t g = 0; g < INTEGRANDS; g++) {
        double left = at_first[g], right = at_last[g];
        double least = fmin(left, right), greatest = fmax(left, right);
        for (size_t i = 0; i < NODES; i++) {
            left -= job->to_probe[NODES - 1 - i] * values[i][g];
            right -= job->to_probe[i] * values[i][g];
            least = fmin(least, values[i][g]);
            greatest = fmax(greatest, values[i][g]);
            out->size[g] += out->weight[i] * fabs(values[i][g]);
        }
        /* Both the values and the nodes are rounded. */
        double farthest = fmax(fmax(-lower, upper), DBL_MIN / DBL_EPSILON);
        double noise = ROUNDING * (fmax(-least, greatest) + (greatest - least) * farthest / width);
        double miss = fmax(fabs(left), fabs(right));
        out->error[g] = miss * width * peak;
        out->improvable[g] = miss > noise;
    }
    for (size_t i = 0; i < NODES; i++)
        out->weight[i] *= values[i][DENSITY];
    return NF_OK;
}

static nf_code start(integration *job) {
    const nf_population_window *window = job->window;
    double edge[NF_KERNEL_PANELS + 1];
    size_t pieces = nf_kernel_panels(window->kernel, -INFINITY, INFINITY, edge);
    for (size_t piece = 0; piece < pieces; piece++) {
        double lower = fmax(window->lower, window->at + window->bandwidth * edge[piece]);
        double end = fmin(window->upper, window->at + window->bandwidth * edge[piece + 1]);
        for (int left = FIRST_CUTS; left > 0 && lower < end; left--) {
            double upper = left == 1 ? end : lower + (end - lower) / left;
            if (upper > lower)
                NF_TRY(fill(job, lower, upper, &job->panels[job->count++]));
            lower = upper;
        }
    }
    return NF_OK;
}

static void add_up(const integration *job, double size[INTEGRANDS], double error[INTEGRANDS]) {
    for (size_t g = 0; g < INTEGRANDS; g++) {
        size[g] = error[g] = 0;
        for (size_t i = 0; i < job->count; i++) {
            size[g] += job->panels[i].size[g];
            error[g] += job->panels[i].error[g];
        }
    }
}

/* Bisects each panel that errs too much, once. */
static nf_code refine(integration *job, const double size[INTEGRANDS]) {
    for (size_t i = 0, count = job->count; i < count && job->count < MOST_PANELS; i++) {
        panel *whole = &job->panels[i];
        bool wanted = false;
        for (size_t g = 0; g < INTEGRANDS; g++)
            wanted |= whole->improvable[g] && whole->error[g] > PANEL_TOLERANCE * size[g];
        double middle = whole->lower + (whole->upper - whole->lower) / 2;
        if (!wanted || middle <= whole->lower || middle >= whole->upper)
            continue;
        NF_TRY(fill(job, middle, whole->upper, &job->panels[job->count++]));
        NF_TRY(fill(job, whole->lower, middle, whole));
    }
    return NF_OK;
}

static nf_code collect(const integration *job, nf_discrete_measure *measure) {
    NF_NEW(job->run, measure->x, job->count * NODES);
    NF_NEW(job->run, measure->weight, job->count * NODES);
    NF_NEW(job->run, measure->mean, job->count * NODES);
    for (const panel *each = job->panels; each < job->panels + job->count; each++)
        for (size_t i = 0; i < NODES; i++) {
            if (each->weight[i] == 0)
                continue;
            measure->x[measure->count] = each->x[i];
            measure->weight[measure->count] = each->weight[i] / measure->mass;
            measure->mean[measure->count++] = each->mean[i];
        }
    return NF_OK;
}

nf_code nf_measure_window(nf_run *run, const nf_population *population,
                          const nf_population_window *window, nf_discrete_measure *measure) {
    integration job = {.run = run, .population = population, .window = window};
    double size[INTEGRANDS], error[INTEGRANDS];
    NF_NEW(run, job.panels, MOST_PANELS);
    prepare_extrapolation(job.to_probe);
    NF_TRY(start(&job));
    size_t before;
    do {
        before = job.count;
        add_up(&job, size, error);
        NF_TRY(refine(&job, size));
    } while (job.count > before);

    *measure = (nf_discrete_measure){.mass = size[DENSITY]};
    for (size_t g = 0; g < INTEGRANDS; g++)
        if (size[g] > 0)
            measure->error += error[g] / size[g];
    return collect(&job, measure);
}
