#include "roughness/rounds.h"

#include <math.h>

#include "likelihood/counts.h"
#include "roughness/process.h"
#include "roughness/shape.h"
#include "roughness/start.h"

/* A link takes more rounds to settle, and so does a feature on a long mesh. The noise moves in the
 * rounds just before the last. */
enum { ROUNDS = 5, MORE_ROUNDS = 8, LONG_MESH = 100, NOISE_ROUNDS = 3 };

/* A round moves a link by at most this, where the events leave it free. */
static const double LONGEST_STEP = 4;

/* The slope of the mean against the link, and the working response: a step of Newton's method.
 * Half an event for each degree of freedom keeps the link finite (Firth 1993). */
static double linearise_link(nf_fitting *fit, size_t i) {
    const nf_roughness *model = fit->model;
    const nf_node *node = &model->mesh.nodes[i];
    nf_family family = fit->observed->family;
    double link = model->state[i * (size_t)model->order], mean = nf_link_mean(family, link);
    double slope = fmax(nf_link_variance(family, link), 1e-12 * node->variance);
    double leverage = model->smoothed[i].precision > 0
                          ? fmax(0, 1 - model->smoothed[i].precision * model->variance[i])
                          : 0;
    double added = leverage * node->variance * (0.5 - (family == NF_BINOMIAL ? mean : 0));
    fit->y[i] = link + (node->y - mean + added) / slope;
    return slope;
}

/* The nodes as a least-squares problem, at the present curve and noise. */
static void linearise(nf_fitting *fit) {
    nf_roughness *model = fit->model;
    bool linked = fit->observed->family != NF_NORMAL;
    size_t order = (size_t)model->order;
    for (size_t i = 0; i < model->mesh.count; i++) {
        const nf_node *node = &model->mesh.nodes[i];
        double slope = linked ? linearise_link(fit, i) : 1;
        if (!linked)
            fit->y[i] = (node->y - model->y_origin) / model->y_unit;
        model->weight[i] = node->weight * slope;
        model->variance[i] = node->variance * model->noise[i] / slope;
        double unit = 1 / (model->y_unit * model->y_unit * model->noise[i] * slope);
        double rise = order > 1 ? model->state[i * order + 1] * slope : 0;
        nf_inner_scatter *inner = &fit->inner[i];
        *inner = (nf_inner_scatter){nf_scatter_in(node, rise * model->y_unit / model->x_unit),
                                    {node->contrast, node->distinct / 2},
                                    nf_tied_scatter(node)};
        inner->distinct.square *= unit, inner->contrasts.square *= unit, inner->ties.square *= unit;
    }
    for (size_t k = 0; k < order; k++)
        fit->space.start[k] = model->state[k];
}

/* Before there is a curve, each node's scatter is about its own line. */
static void use_own_lines(nf_fitting *fit) {
    for (size_t i = 0; i < fit->model->mesh.count; i++) {
        const nf_node *node = &fit->model->mesh.nodes[i];
        nf_scatter *distinct = &fit->inner[i].distinct;
        if (node->df > 2 && node->xx > 0 && node->yy > 0)
            distinct->square *= nf_scatter_in(node, node->xy / node->xx).square / node->yy *
                                node->df / (node->df - 1);
        else
            distinct->df = 0;
    }
}

static void rescale(nf_fitting *fit, nf_level level) {
    nf_roughness *model = fit->model;
    double root = sqrt(level.scale);
    for (size_t i = 0; i < model->mesh.count; i++) {
        model->roughness[i] *= level.scale * level.multiplier;
        fit->even[i] *= level.scale * level.multiplier;
        model->noise[i] *= level.scale;
        model->variance[i] *= level.scale;
        fit->shared[i] *= fit->space.serial ? root : 0;
        nf_inner_scatter *inner = &fit->inner[i];
        inner->distinct.square /= level.scale, inner->contrasts.square /= level.scale;
        inner->ties.square /= level.scale;
    }
    fit->space.least_scale = 1;
}

static nf_code smooth(nf_run *run, nf_fitting *fit, bool flat) {
    nf_roughness *model = fit->model;
    size_t count = model->mesh.count, order = (size_t)model->order;
    nf_scale_evidence evidence = nf_assume(fit, fit->process);
    nf_level level = flat ? nf_best_level(run, &fit->space, &evidence, &(nf_levels_to_try){0})
                          : nf_mean_level(run, &fit->space, &evidence, 1);
    rescale(fit, level);
    double *before = fit->shared;
    if (fit->observed->family != NF_NORMAL) {
        NF_NEW(run, before, count);
        for (size_t i = 0; i < count; i++)
            before[i] = model->state[i * order];
    }
    NF_TRY(nf_smooth_states(run, &fit->space, model->state, model->smoothed));
    for (size_t i = 0; fit->observed->family != NF_NORMAL && i < count; i++)
        model->state[i * order] =
            fmax(before[i] - LONGEST_STEP, fmin(model->state[i * order], before[i] + LONGEST_STEP));
    return NF_OK;
}

static nf_code smooth_first(nf_run *run, nf_fitting *fit, bool flat, double *seed) {
    nf_roughness *model = fit->model;
    use_own_lines(fit);
    if (flat)
        return smooth(run, fit, flat);
    nf_seed_features(fit, seed);
    fit->space.least_roughness = seed;
    nf_scale_evidence evidence = nf_assume(fit, fit->process);
    NF_TRY(nf_choose_even_roughness(run, fit, &evidence));
    NF_TRY(smooth(run, fit, flat));
    for (size_t i = 0; i < model->mesh.count; i++)
        if (seed[i] > fit->least[i])
            model->roughness[i] = fmax(model->roughness[i], seed[i]);
    fit->space.least_roughness = fit->least;
    return NF_OK;
}

/* Each node's residual and inner scatter together, over what the model expects of them. */
static nf_scatter misfit_of(const nf_fitting *fit, size_t i) {
    const nf_roughness *model = fit->model;
    const nf_node *node = &model->mesh.nodes[i];
    const nf_inner_scatter *inner = &fit->inner[i];
    double own = nf_own_share(fit, fit->process);
    double variance =
        model->variance[i] * own * (1 + fit->process.ratio * node->tied_variance / node->variance);
    double left = NF_MIN(1, model->smoothed[i].precision * variance),
           tied = inner->ties.df / (1 + fit->process.ratio);
    double df = left + inner->distinct.df + tied;
    double squares = left * model->smoothed[i].misfit + tied * inner->ties.square / own +
                     inner->distinct.df * inner->distinct.square / nf_expected_scatter(fit, i);
    return (nf_scatter){df > 0 ? squares / df : 0, df};
}

static nf_code vary_noise(nf_run *run, nf_fitting *fit, nf_noise_fit *noise, nf_scatter *misfit) {
    nf_roughness *model = fit->model;
    for (size_t i = 0; i < model->mesh.count; i++)
        misfit[i] = misfit_of(fit, i);
    NF_TRY(nf_noise_step(run, noise, misfit, model->noise, model->log_noise_variance));
    bool floored = fit->observed->dispersion == NF_AT_LEAST_1;
    for (size_t i = 0; i < model->mesh.count; i++) {
        model->noise[i] = fmax(model->noise[i], fit->least_noise);
        /* Only the excess over 1 is estimated, so only its share of the variance is in doubt. */
        model->log_noise_variance[i] *= floored ? pow(1 - 1 / model->noise[i], 2) : 1;
    }
    return NF_OK;
}

nf_code nf_fit_in_rounds(nf_run *run, nf_fitting *fit, const nf_roughness_request *request,
                         bool first) {
    nf_roughness *model = fit->model;
    size_t count = model->mesh.count;
    bool flat = request->flat || count == (size_t)model->order;
    nf_block *mark = nf_mark(run);
    nf_noise_fit noise;
    nf_scatter *misfit;
    double *scratch;
    NF_TRY(nf_noise_begin(run, &model->mesh, &noise));
    NF_NEW(run, misfit, count);
    NF_NEW(run, scratch, 3 * count);
    bool varies = fit->observed->dispersion != NF_KNOWN && (first || fit->process.memory == 0);
    bool slow = fit->observed->family != NF_NORMAL;
    for (size_t i = 0; count > LONG_MESH && i < count; i++)
        slow |= model->mesh.nodes[i].in_feature;
    int rounds = slow ? MORE_ROUNDS : ROUNDS;
    for (int round = 0; round < rounds; round++) {
        linearise(fit);
        NF_TRY(first && round == 0 ? smooth_first(run, fit, flat, scratch)
                                   : smooth(run, fit, flat));
        if (round + 1 == rounds)
            break;
        if (!flat && !request->nodes)
            nf_vary_roughness(fit, scratch);
        if (varies && round + 1 + NOISE_ROUNDS >= rounds) {
            linearise(fit);
            NF_TRY(vary_noise(run, fit, &noise, misfit));
        }
    }
    nf_release(run, mark);
    return NF_OK;
}

void nf_measure_dispersion(nf_fitting *fit) {
    nf_roughness *model = fit->model;
    const nf_observations *observed = fit->observed;
    double df = 0, squares = 0;
    for (size_t i = 0; i < model->mesh.count; i++) {
        nf_scatter misfit = misfit_of(fit, i);
        df += misfit.df;
        squares += misfit.df * misfit.square * model->noise[i];
        if (observed->df > 0)
            model->log_noise_variance[i] = 2 / observed->df;
    }
    model->dispersion = df > 0 ? (1 - observed->quiet_share) * squares / df : NAN;
    model->residual_df = observed->dispersion == NF_ESTIMATED ? df : INFINITY;
}
