#include "theory/population.h"

#include <math.h>

#include "kernel/kernel.h"
#include "linalg/orthogonal.h"

/* What nearfit.h promises. */
static const double ACCURACY = 1e-10;

/* Centres the mean, which keeps its level out of the rounding, and gives that level. */
static double centre(nf_discrete_measure *measure) {
    double level = 0;
    for (size_t i = 0; i < measure->count; i++)
        level += measure->weight[i] * measure->mean[i];
    for (size_t i = 0; i < measure->count; i++)
        measure->mean[i] -= level;
    return level;
}

static nf_code solve(nf_run *run, const nf_population *population, nf_function deviation,
                     const nf_population_window *window, int degree, int deriv,
                     nf_population_fit *fit) {
    nf_discrete_measure measure;
    NF_TRY(nf_measure_window(run, population, window, &measure));
    size_t count = measure.count;
    if (count <= (size_t)degree) {
        *fit = (nf_population_fit){NAN, NAN, NAN, NF_EMPTY};
        return NF_OK;
    }
    double *u, *weights, *storage;
    NF_NEW(run, u, count);
    NF_NEW(run, weights, count);
    NF_NEW(run, storage, (size_t)(degree + 1) * count);
    /* Not the bandwidth, which may dwarf the support. */
    double unit = 0;
    for (size_t i = 0; i < count; i++)
        unit = fmax(unit, fabs(measure.x[i] - window->at));
    for (size_t i = 0; i < count; i++)
        u[i] = (measure.x[i] - window->at) / unit;

    double level = centre(&measure);
    nf_orthogonal basis;
    nf_orthogonalize(u, measure.weight, count, degree, storage, &basis);
    nf_orthogonal_weights(&basis, deriv, nf_derivative_unit(deriv, unit), weights);
    *fit = (nf_population_fit){.status = measure.error > ACCURACY ? NF_UNCONVERGED : 0};
    for (size_t i = 0; i < count; i++)
        fit->target += weights[i] * measure.mean[i];
    fit->target += deriv ? 0 : level;
    if (!deviation)
        return NF_OK;

    double *residual = measure.mean;
    nf_orthogonal_remove(&basis, residual, NULL);
    for (size_t i = 0; i < count; i++) {
        double kernel =
            nf_kernel_weight(window->kernel, (measure.x[i] - window->at) / window->bandwidth);
        double share = kernel * weights[i] * (weights[i] / measure.weight[i]) / measure.mass;
        fit->noise_variance += share * pow(deviation(population->context, measure.x[i]), 2);
        fit->design_variance += share * residual[i] * residual[i];
    }
    return NF_OK;
}

nf_code nf_fit_population(nf_run *run, const nf_population *population, nf_function deviation,
                          const nf_population_window *window, int degree, int deriv,
                          nf_population_fit *fit) {
    const nf_block *mark = nf_mark(run);
    NF_TRY(solve(run, population, deviation, window, degree, deriv, fit));
    nf_release(run, mark);
    if (window->at < window->lower || window->at > window->upper)
        fit->status |= NF_EXTRAPOLATED;
    return NF_OK;
}
