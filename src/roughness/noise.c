#include "roughness/noise.h"

#include <math.h>

/* Before the data are seen, the log variance changes by about this from end to end. */
static const double USUAL_CHANGE = 2;
/* One step divides a variance by at most this. */
static const double GREATEST_FALL = 20;
/* In even shares of the range. */
static const double LONGEST_STEP = 3;
/* Keeps a node that says nothing in the filter. */
static const double LEAST_DF = 1e-3;

nf_code nf_noise_begin(nf_run *run, const nf_mesh *mesh, nf_noise_fit *fit) {
    size_t count = mesh->count;
    double *place;
    NF_NEW(run, place, 7 * count);
    *fit = (nf_noise_fit){.log_factor = place + count,
                          .working = place + 2 * count,
                          .working_variance = place + 3 * count,
                          .roughness = place + 4 * count,
                          .state = place + 5 * count,
                          .level.scale = 1};
    NF_NEW(run, fit->smoothed, count);
    /* Half by rank and half by x, so that neither a crowd nor a tail takes all the room. A gap
     * counts for little, or a stray row would have a variance all of its own. */
    const nf_node *nodes = mesh->nodes;
    double range = nodes[count - 1].offset - nodes[0].offset,
           longest = LONGEST_STEP / (double)count;
    for (size_t i = 0; i < count; i++) {
        place[i] = i ? place[i - 1] +
                           fmin(longest, (nodes[i].offset - nodes[i - 1].offset) / range) / 2 +
                           (nodes[i - 1].distinct + nodes[i].distinct) / mesh->distinct / 4
                     : 0;
        fit->log_factor[i] = 0;
        fit->roughness[i] = 1;
    }
    fit->space = (nf_state_space){.count = count,
                                  .order = count > 1 ? 2 : 1,
                                  .x = place,
                                  .y = fit->working,
                                  .roughness = fit->roughness,
                                  .white = fit->working_variance,
                                  .white_scale = 1};
    return NF_OK;
}

static void choose_smoothness(const nf_run *run, nf_noise_fit *fit) {
    static const double FIRST_DF = 3;
    nf_scale_evidence tails = {.least = 1, .greatest = INFINITY};
    double guess = fit->level.multiplier ? 1 : nf_multiplier_for(&fit->space, FIRST_DF);
    fit->space.slope_precision = fit->level.scale / (USUAL_CHANGE * USUAL_CHANGE);
    fit->level = nf_mean_level(run, &fit->space, &tails, guess);
    fit->space.slope_precision = fit->level.scale / (USUAL_CHANGE * USUAL_CHANGE);
    for (size_t i = 0; i < fit->space.count; i++)
        fit->roughness[i] *= fit->level.multiplier;
}

nf_code nf_noise_step(nf_run *run, nf_noise_fit *fit, const nf_scatter *ratio, double *variance,
                      double *log_noise_variance) {
    size_t count = fit->space.count, order = (size_t)fit->space.order;
    double df = 0, mean = 0;
    for (size_t i = 0; i < count; i++)
        df += ratio[i].df, mean += ratio[i].df * ratio[i].square;
    if (!(mean > 0))
        return NF_OK;
    mean /= df;
    for (size_t i = 0; i < count; i++) {
        fit->working[i] = fit->log_factor[i] + ratio[i].square / mean - 1;
        fit->working_variance[i] = 2 / NF_MAX(ratio[i].df, LEAST_DF);
    }
    if (count > order)
        choose_smoothness(run, fit);
    NF_TRY(nf_smooth_states(run, &fit->space, fit->state, fit->smoothed));
    double *factor = fit->working, new_mean = 0;
    for (size_t i = 0; i < count; i++) {
        factor[i] = NF_MAX(1 / GREATEST_FALL, 1 + fit->state[i * order] - fit->log_factor[i]);
        fit->log_factor[i] += log(factor[i]);
        new_mean += ratio[i].df * ratio[i].square / factor[i];
        double own = fit->working_variance[i];
        log_noise_variance[i] =
            fit->level.scale * own * NF_MAX(0, 1 - own * fit->smoothed[i].precision);
    }
    for (size_t i = 0; i < count; i++)
        variance[i] *= factor[i] * (new_mean / df);
    return NF_OK;
}

nf_code nf_smooth_sizes(nf_run *run, const nf_rows *sizes, double df, nf_profile *mean) {
    enum { NODES = 50, STEPS = 4 };
    nf_mesh mesh;
    nf_noise_fit fit;
    nf_scatter *ratio;
    double *value, *log_noise_variance;
    NF_TRY(nf_mesh_build(run, sizes, &(nf_mesh_request){.nodes = NODES}, &mesh));
    NF_TRY(nf_mesh_profile(run, &mesh, &value, mean));
    NF_TRY(nf_noise_begin(run, &mesh, &fit));
    NF_NEW(run, ratio, mesh.count);
    NF_NEW(run, log_noise_variance, mesh.count);
    for (size_t i = 0; i < mesh.count; i++)
        value[i] = 1;
    for (int step = 0; step < STEPS; step++) {
        for (size_t i = 0; i < mesh.count; i++)
            ratio[i] = (nf_scatter){mesh.nodes[i].y / value[i], df * mesh.nodes[i].weight};
        NF_TRY(nf_noise_step(run, &fit, ratio, value, log_noise_variance));
    }
    return NF_OK;
}
