#include "roughness/roughness.h"

#include <math.h>

#include "roughness/correlated.h"
#include "roughness/process.h"
#include "roughness/rounds.h"
#include "roughness/shape.h"
#include "roughness/start.h"

/* Between the two orders, a degree of freedom costs this much of the residual sum of squares. */
static const double DF_PENALTY = 4;

static double criterion_of(const nf_roughness *model, const nf_smoothed *smoothed, int order) {
    double sum = DF_PENALTY * order;
    for (size_t i = 0; i < model->mesh.count; i++)
        sum += smoothed[i].misfit * smoothed[i].precision * model->variance[i] +
               DF_PENALTY * smoothed[i].spent_df;
    return sum;
}

/* A curve that bends gently is better told by the next derivative's noise, the same throughout. */
static nf_code try_next_order(nf_run *run, nf_fitting *fit) {
    nf_roughness *model = fit->model;
    size_t count = model->mesh.count;
    nf_scale_evidence evidence = nf_assume(fit, fit->process);
    nf_state_space space = fit->space;
    double *state, *roughness = fit->even;
    nf_smoothed *smoothed;
    space.order++, space.roughness = roughness, space.least_roughness = NULL;
    NF_NEW(run, state, count * (size_t)space.order);
    NF_NEW(run, smoothed, count);
    double df = 0;
    for (size_t i = 0; i < count; i++)
        df += model->smoothed[i].spent_df;
    double multiplier =
        nf_mean_level(run, &space, &evidence, nf_multiplier_for(&space, df + 1)).multiplier;
    for (size_t i = 0; i < count; i++)
        roughness[i] *= multiplier;
    NF_TRY(nf_smooth_states(run, &space, state, smoothed));
    if (criterion_of(model, smoothed, space.order) <
        criterion_of(model, model->smoothed, model->order))
        model->order++, model->state = state, model->smoothed = smoothed,
                        model->roughness = roughness;
    return NF_OK;
}

nf_code nf_fit_roughness(nf_run *run, const nf_observations *observed,
                         const nf_roughness_request *request, nf_roughness *model) {
    nf_mesh mesh;
    nf_mesh_request of_mesh = {observed->variance, request->nodes,
                               request->correlated == NF_ALWAYS_CORRELATED};
    NF_TRY(nf_mesh_build(run, &observed->rows, &of_mesh, &mesh));
    return nf_fit_roughness_on_mesh(run, &mesh, observed, request, model);
}

nf_code nf_fit_roughness_on_mesh(nf_run *run, const nf_mesh *mesh, const nf_observations *observed,
                                 const nf_roughness_request *request, nf_roughness *model) {
    enum { FEWEST_NODES_FOR_CORRELATION = 8, FEWEST_NODES_FOR_NEXT_ORDER = 7 };
    *model = (nf_roughness){*mesh, .assumed.own = 1, .correlation.own = 1};
    nf_fitting fit = {.model = model, .observed = observed};
    NF_TRY(nf_start_fitting(run, request, &fit));
    nf_set_least_roughness(&fit);
    NF_TRY(nf_fit_in_rounds(run, &fit, request, true));
    bool asks = request->correlated == NF_ALWAYS_CORRELATED ||
                (request->correlated != NF_NEVER_CORRELATED && !model->mesh.noiseless);
    if (asks && model->mesh.count >= (size_t)model->order + FEWEST_NODES_FOR_CORRELATION &&
        nf_find_correlated_errors(run, &fit, request->correlated)) {
        if (fit.process.memory == 0)
            NF_TRY(nf_start_noise(run, &fit));
        NF_TRY(nf_fit_in_rounds(run, &fit, request, false));
        nf_average_correlation(run, &fit);
    } else {
        nf_set_least_roughness(&fit);
    }
    nf_measure_dispersion(&fit);
    bool plain = fit.process.ratio == 0 && model->order == 2 &&
                 model->mesh.count >= FEWEST_NODES_FOR_NEXT_ORDER && !request->flat &&
                 !request->keeps_order;
    for (size_t i = 0; i < model->mesh.count; i++) {
        plain &= fit.least[i] == 0;
        model->roughness[i] = fmax(model->roughness[i], fit.least[i]);
    }
    if (plain)
        NF_TRY(try_next_order(run, &fit));
    return NF_OK;
}
