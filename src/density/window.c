#include "density/window.h"

#include <math.h>

#include "base/sort.h"
#include "kernel/kernel.h"
#include "select/risk.h"
#include "select/window.h"
#include "smoother/widen.h"

/* An automatic window reaches at least so many rows for each term of the polynomial. */
static const double ROWS_PER_TERM = 3;
/* In an interval, of the squared bias that the model expects, and of that on its fitted curve. */
static const double EXPECTED_SHARE = 0.2, FITTED_SHARE = 1.5;

/* A window grows no faster than its target moves. So one in a gap or a tail reaches no deeper into
 * the rows than the window at their edge does. */
static nf_code select_bandwidth(nf_run *run, nf_density_study *study) {
    const nf_density_window *window = &study->window;
    size_t count = study->model.mesh.count;
    double *bandwidth, reach = nf_practical_reach(window->kernel);
    double widest = study->period ? study->period / 2 / reach : INFINITY;
    nf_auto_window automatic;
    NF_TRY(nf_select_auto_window(run, &study->model, window->kernel,
                                 (nf_degrees){window->degree, window->degree}, window->deriv,
                                 &automatic));
    NF_TRY(nf_mesh_profile(run, &study->model.mesh, &bandwidth, &study->bandwidth));
    const double *x = study->bandwidth.offset;
    nf_profile_at(&automatic.smoother.bandwidth, x, count, bandwidth);
    for (size_t i = 0; i < count; i++) {
        double least =
            nf_distance_to_rows(&study->clumps, x[i], ROWS_PER_TERM * (window->degree + 1));
        bandwidth[i] = fmin(fmax(bandwidth[i], least / reach), widest);
        if (i)
            bandwidth[i] = fmin(bandwidth[i], bandwidth[i - 1] + (x[i] - x[i - 1]) / reach);
    }
    for (size_t i = count - 1; i-- > 0;)
        bandwidth[i] = fmin(bandwidth[i], bandwidth[i + 1] + (x[i + 1] - x[i]) / reach);
    return nf_profile_smoothen(run, &study->bandwidth);
}

nf_code nf_choose_density_window(nf_run *run, const nf_options *options, nf_density_study *study) {
    const nf_density_end *end = study->ends;
    nf_density_window *window = &study->window;
    *window = (nf_density_window){(nf_kernel)options->kernel, options->degree, options->deriv,
                                  .lower = end[0].modelled, .upper = end[1].modelled};
    if (!study->given)
        return select_bandwidth(run, study);
    /* The integrals cover every window that holds a row. But a parabola can be far narrower than
     * its window, and would slip between their nodes, so it keeps to the bins. */
    if (window->degree < 2) {
        double reach = 2 * NF_KERNEL_SHAPES[window->kernel].reach * options->bandwidth;
        window->lower = fmax(end[0].bound, end[0].outermost - reach);
        window->upper = fmin(end[1].bound, end[1].outermost + reach);
    }
    return nf_profile_constant(run, options->bandwidth, &study->bandwidth);
}

static double bandwidth_at_node(const nf_density_study *study, size_t node) {
    return study->bandwidth.value[study->given ? 0 : node];
}

/* The profile of the values' means over each node's window, weighted as the rows are. */
static nf_code average_in_windows(nf_run *run, const nf_density_study *study, const double *values,
                                  nf_profile *profile) {
    const nf_roughness *model = &study->model;
    size_t count = model->mesh.count;
    double *means;
    NF_TRY(nf_mesh_profile(run, &model->mesh, &means, profile));
    const double *x = profile->offset;
    for (size_t i = 0; i < count; i++) {
        double reach = nf_practical_reach(study->window.kernel) * bandwidth_at_node(study, i);
        double sum = 0, mass = 0, per_reach = 1 / reach;
        size_t end = nf_count_up_to(x, count, x[i] + reach);
        for (size_t k = nf_count_below(x, count, x[i] - reach); k < end; k++) {
            double u = (x[k] - x[i]) * per_reach,
                   weight = (1 - u * u) * (1 - u * u) * model->weight[k];
            sum += weight * values[k], mass += weight;
        }
        means[i] = sum / mass;
    }
    return nf_profile_smoothen(run, profile);
}

/* A window too narrow to hold enough bins has no bias that they could show. */
static nf_code find_bias(nf_run *run, nf_density_study *study) {
    const nf_roughness *model = &study->model;
    const nf_density_window *window = &study->window;
    size_t count = model->mesh.count;
    double *allowance, *shift, unit = nf_derivative_factor(model, window->deriv);
    NF_NEW(run, allowance, count);
    NF_TRY(nf_mesh_profile(run, &model->mesh, &shift, &study->shift));
    nf_trial_windows trial = {window->kernel, window->degree, window->deriv,
                              .correlation = &model->correlation};
    for (size_t first = 0; first < count; first += NF_CANDIDATES) {
        for (size_t k = 0; k < NF_CANDIDATES; k++) {
            trial.node[k] = NF_MIN(first + k, count - 1);
            trial.bandwidth[k] = bandwidth_at_node(study, trial.node[k]) / model->x_unit;
        }
        nf_risks risks;
        nf_find_risks(run, model, &trial, &risks);
        for (size_t k = 0, i = first; k < NF_CANDIDATES && i < count; k++, i++) {
            double ratio = (EXPECTED_SHARE * risks.squared_bias[k] +
                            FITTED_SHARE * risks.shift[k] * risks.shift[k]) /
                           risks.variance[k];
            allowance[i] = isfinite(ratio) ? ratio : 0;
            shift[i] = isfinite(ratio) ? unit * risks.shift[k] : 0;
        }
    }
    NF_TRY(nf_profile_smoothen(run, &study->shift));
    return average_in_windows(run, study, allowance, &study->allowance);
}

nf_code nf_measure_density_errors(nf_run *run, nf_density_study *study) {
    const nf_roughness *model = &study->model;
    NF_TRY(find_bias(run, study));
    if (!study->rounding.common && study->clumps.squared_weight == study->clumps.weight)
        return nf_profile_constant(run, study->mean_inflation = 1, &study->inflation);
    double *inflation;
    NF_NEW(run, inflation, model->mesh.count);
    for (size_t i = 0; i < model->mesh.count; i++) {
        const nf_node *node = &model->mesh.nodes[i];
        inflation[i] = node->variance * node->weight * study->clumps.weight * model->noise[i];
        study->mean_inflation += node->y * node->weight * inflation[i];
    }
    return average_in_windows(run, study, inflation, &study->inflation);
}
