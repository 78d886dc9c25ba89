#include "roughness/process.h"

#include <math.h>

enum { LEAST_SIZE_FOR_CONTRASTS = 8 };

/* The scatter within nodes counts for this much, or for as much as the nodes do. */
static const double MOST_INNER_DF = 50;
/* Contrasts only tell apart the memories that are too short for the nodes to show. */
static const double MOST_CONTRAST_DF = 20;

/* The shared part's variance at a ratio of 1, over the variance of an x value's own errors. */
static double shared_size(const nf_fitting *fit, size_t index) {
    const nf_node *node = &fit->model->mesh.nodes[index];
    double size = node->tied_variance / node->variance;
    return fit->even_slope ? size * fit->model->weight[index] / node->weight / fit->even_slope
                           : size;
}

static nf_stretch_of_series stretch_of(double memory, double distinct) {
    if (memory == 0)
        return (nf_stretch_of_series){.own = 1 / distinct};
    double lost = -expm1(-1 / memory), gone = -expm1(-distinct / memory);
    double with_last = gone / (distinct * lost), loading = with_last * (1 - lost);
    return (nf_stretch_of_series){loading, 1 - gone,
                                  nf_ar_inflation(memory, distinct) / distinct - loading * loading,
                                  with_last - loading * (1 - gone)};
}

static void set_memory(nf_fitting *fit, double memory) {
    enum { REMEMBERED = 16 };
    nf_stretch_of_series known[REMEMBERED];
    size_t sizes[REMEMBERED] = {0};
    for (size_t i = 0; i < fit->model->mesh.count; i++) {
        size_t distinct = (size_t)fit->model->mesh.nodes[i].distinct, slot = distinct % REMEMBERED;
        if (sizes[slot] != distinct)
            known[slot] = stretch_of(memory, (double)distinct), sizes[slot] = distinct;
        fit->serial[i] = known[slot];
    }
}

/* The shared part's scatter about a node's mean, over that of independent rows. */
static double shared_scatter(const nf_fitting *fit, size_t index) {
    const nf_node *node = &fit->model->mesh.nodes[index];
    nf_stretch_of_series series = fit->serial[index];
    double left = 1 - series.own - series.loading * series.loading;
    return node->distinct > 1
               ? shared_size(fit, index) * NF_MAX(left, 0) * node->distinct / (node->distinct - 1)
               : 1;
}

double nf_expected_scatter(const nf_fitting *fit, size_t node) {
    nf_error_process process = fit->process;
    return process.ratio
               ? nf_own_share(fit, process) * (1 + process.ratio * shared_scatter(fit, node))
               : 1;
}

static void add_scatter(nf_scatter_sums *sums, nf_scatter scatter, double of_shared) {
    sums->df += scatter.df;
    sums->squares += scatter.df * scatter.square;
    sums->of_shared += scatter.df * of_shared;
}

nf_pooled_scatter nf_assume_memory(nf_fitting *fit, double memory) {
    const nf_roughness *model = fit->model;
    nf_pooled_scatter pooled = {.lowest_noise = INFINITY};
    if (memory >= 0)
        set_memory(fit, memory);
    double kept = memory > 0 ? exp(-1 / memory) : 0, of_contrast = (1 - kept) * (3 - kept) / 3;
    for (size_t i = 0; i < model->mesh.count; i++) {
        const nf_node *node = &model->mesh.nodes[i];
        add_scatter(&pooled.distinct, fit->inner[i].distinct,
                    memory >= 0 ? shared_scatter(fit, i) : 0);
        pooled.lowest_noise = NF_MIN(pooled.lowest_noise, model->noise[i]);
        add_scatter(&pooled.ties, fit->inner[i].ties, 0);
        if (memory >= 0)
            fit->shared[i] = sqrt(model->variance[i] * shared_size(fit, i) * node->distinct);
        if (node->distinct >= LEAST_SIZE_FOR_CONTRASTS)
            add_scatter(&pooled.contrasts, fit->inner[i].contrasts,
                        shared_size(fit, i) * of_contrast);
    }
    fit->space.serial = memory >= 0 ? fit->serial : NULL;
    return pooled;
}

static void add_evidence(const nf_fitting *fit, nf_scale_evidence *evidence,
                         nf_scatter_sums scatter, double most_df, nf_error_process process) {
    if (!(scatter.df > 0))
        return;
    double df = fmin(scatter.df, most_df);
    double expected =
        nf_own_share(fit, process) * (1 + process.ratio * scatter.of_shared / scatter.df);
    evidence->df += df;
    evidence->squares += df * scatter.squares / scatter.df / expected;
    evidence->log_variances += df * log(expected);
}

/* However many rows there are, their inner scatter counts for no more than the nodes do: the model
 * is only roughly right, and it is the variance of the nodes that a fit inherits. */
nf_scale_evidence nf_assume_ratio(nf_fitting *fit, const nf_pooled_scatter *pooled,
                                  nf_error_process process) {
    nf_dispersion dispersion = fit->observed->dispersion;
    nf_scale_evidence evidence = {.least = fit->least_noise / pooled->lowest_noise,
                                  .greatest = dispersion == NF_KNOWN ? 1 : INFINITY};
    double own = nf_own_share(fit, process),
           most_df = fmax(MOST_INNER_DF, (double)fit->space.count);
    fit->space.white_scale = own;
    fit->space.shared_scale = sqrt(own * process.ratio);
    if (dispersion != NF_KNOWN) {
        add_evidence(fit, &evidence, pooled->distinct, most_df, process);
        add_evidence(fit, &evidence, pooled->contrasts, MOST_CONTRAST_DF, process);
        add_evidence(fit, &evidence, pooled->ties, most_df, process);
    }
    /* The least roughness is in the user's units, whatever the scale turns out to be. */
    fit->space.least_scale =
        evidence.squares > 0 ? 1 / fmax(evidence.least, evidence.squares / evidence.df) : 1;
    return evidence;
}

nf_scale_evidence nf_assume(nf_fitting *fit, nf_error_process process) {
    nf_pooled_scatter pooled = nf_assume_memory(fit, process.ratio ? process.memory : -1);
    fit->process = process;
    return nf_assume_ratio(fit, &pooled, process);
}
