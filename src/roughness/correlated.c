#include "roughness/correlated.h"

#include <math.h>

#include "roughness/process.h"

enum { MOST_NODES_COMPARED = 2048 };

/* The log likelihood that a roughness gains by chance from varying, for each degree of freedom. */
static const double VARYING_PENALTY = 0.25;
/* The log odds against serial errors, and against an error for each x value. */
static const double ODDS_AGAINST_SERIAL = 1;
static const double ODDS_AGAINST_TIES = 0.5;
/* A long memory and a rough curve look alike. The curve is fitted under the process that is best
 * once this many times the log of its memory is taken off. */
static const double MEMORY_PENALTY = 2;
/* The grid of processes, and the finer one that they are averaged over. */
static const double SEARCH_STEP = 3, AVERAGE_STEP = 1.6;
static const double SHORTEST_MEMORY = 0.7;
static const double LONGEST_MEMORY = 0.45; /* as a share of the x values */
/* The shared part adds at least this to the variance of a long mean, and has at most so many times
 * the variance of the rows' own. */
static const double LEAST_EXCESS = 0.6;
static const double GREATEST_RATIO = 10;
/* A greater ratio is not tried once the log likelihood has fallen by this. */
static const double NEGLIGIBLE_FALL = 6;

/* The likelihoods of a grid of processes, summed as multiples of the greatest. */
typedef struct posterior {
    nf_level level; /* of the likeliest */
    double count, mass;
    /* The process that the curve is fitted under, and how it scores. */
    nf_error_process chosen;
    double chosen_multiplier, penalized;
    nf_correlation sum; /* by mass, if it is wanted */
} posterior;

static void scale_correlation(nf_correlation *correlation, double factor) {
    correlation->own *= factor;
    for (size_t k = 0; k < NF_SCALES; k++)
        correlation->shared[k] *= factor;
}

static void add_process(const nf_fitting *fit, posterior *sums, nf_error_process process,
                        nf_level level, const double *inflation) {
    if (sums->count++ == 0 || level.log_likelihood > sums->level.log_likelihood) {
        double fall = sums->count > 1 ? exp(sums->level.log_likelihood - level.log_likelihood) : 0;
        sums->mass *= fall;
        scale_correlation(&sums->sum, fall);
        sums->level = level;
    }
    double mass = exp(level.log_likelihood - sums->level.log_likelihood);
    double own = mass * level.scale * nf_own_share(fit, process);
    sums->mass += mass;
    double penalized = level.log_likelihood - MEMORY_PENALTY * log1p(process.memory);
    if (sums->count == 1 || penalized > sums->penalized)
        sums->penalized = penalized, sums->chosen = process,
        sums->chosen_multiplier = level.multiplier;
    sums->sum.own += own;
    for (size_t k = 0; inflation && k < NF_SCALES; k++)
        sums->sum.shared[k] += own * process.ratio * inflation[k];
}

typedef struct grid {
    double step;
    nf_levels_to_try levels;
    bool averages;
} grid;

static void add_memory(const nf_run *run, nf_fitting *fit, const grid *by, double memory,
                       posterior *sums) {
    const nf_mesh *mesh = &fit->model->mesh;
    nf_pooled_scatter scatter = nf_assume_memory(fit, memory);
    double inflation[NF_SCALES], tied = mesh->rows / mesh->distinct,
                                 greatest = GREATEST_RATIO * (1 + memory);
    for (size_t k = 0; by->averages && k < NF_SCALES; k++)
        inflation[k] = nf_ar_inflation(memory, ldexp(1, (int)k));
    /* Tied rows can be far closer to each other than any x values are. */
    double contrasts = 0;
    for (size_t i = 0; scatter.ties.squares > 0 && i < mesh->count; i++)
        contrasts += fit->inner[i].contrasts.square / (double)mesh->count;
    if (contrasts > 0)
        greatest *= fmax(1, contrasts * scatter.ties.df / scatter.ties.squares / tied);
    double least = LEAST_EXCESS / tied / nf_ar_inflation(memory, mesh->distinct);
    double best = -INFINITY;
    for (nf_error_process process = {least, memory}; process.ratio < greatest * by->step;
         process.ratio *= by->step) {
        nf_scale_evidence evidence = nf_assume_ratio(fit, &scatter, process);
        nf_level level = nf_best_level(run, &fit->space, &evidence, &by->levels);
        add_process(fit, sums, process, level, by->averages ? inflation : NULL);
        best = fmax(best, level.log_likelihood);
        if (level.log_likelihood < best - NEGLIGIBLE_FALL) {
            sums->count += ceil(log(greatest / process.ratio) / log(by->step));
            break;
        }
    }
}

static posterior try_serial(const nf_run *run, nf_fitting *fit, const grid *by) {
    posterior sums = {0};
    double memory = SHORTEST_MEMORY;
    do
        add_memory(run, fit, by, memory, &sums);
    while ((memory *= by->step) <= LONGEST_MEMORY * fit->model->mesh.distinct);
    return sums;
}

static posterior try_ties(const nf_run *run, nf_fitting *fit, grid by) {
    posterior sums = {0};
    by.step = sqrt(by.step);
    add_memory(run, fit, &by, 0, &sums);
    return sums;
}

static double log_evidence(const posterior *sums) {
    return sums->level.log_likelihood + log(sums->mass / sums->count);
}

/* From a little above the present roughness down to next to none. */
static grid smoother_curves(const nf_fitting *fit, double multiplier, double penalty) {
    static const double LEAST_STEP = 1.2, FEWEST_DF = 0.7;
    double drop = log(multiplier / nf_multiplier_for(&fit->space, FEWEST_DF));
    double step = fmax(LEAST_STEP, drop / (NF_CANDIDATES - 2));
    grid by = {.step = SEARCH_STEP};
    for (int k = 0; k < NF_CANDIDATES; k++) {
        double log_ratio = k ? (1 - k) * step : LEAST_STEP;
        by.levels.multiplier[k] = multiplier * exp(log_ratio);
        by.levels.penalty[k] = penalty * exp(log_ratio / (2 * fit->space.order));
    }
    return by;
}

/* The best explanation of each kind so far. */
typedef struct comparison {
    double independent, correlated;
    nf_error_process process;
    const double *roughness;
    double multiplier, penalized;
} comparison;

static void compare(comparison *best, const nf_fitting *fit, const posterior *found,
                    double log_odds_against) {
    double evidence = log_evidence(found) - log_odds_against;
    double penalized = evidence + found->penalized - found->level.log_likelihood;
    best->correlated = fmax(best->correlated, evidence);
    if (!best->roughness || penalized > best->penalized)
        *best = (comparison){best->independent,    best->correlated,         found->chosen,
                             fit->space.roughness, found->chosen_multiplier, penalized};
}

static void compare_correlated(const nf_run *run, nf_fitting *fit, nf_correlation_prior prior,
                               double multiplier, double penalty, comparison *best) {
    const nf_mesh *mesh = &fit->model->mesh;
    grid by = smoother_curves(fit, multiplier, penalty);
    posterior found;
    if (prior == NF_ALWAYS_CORRELATED || !fit->observed->not_serial) {
        found = try_serial(run, fit, &by);
        compare(best, fit, &found, prior == NF_CORRELATED_IF_EVIDENT ? ODDS_AGAINST_SERIAL : 0);
    }
    if (mesh->rows > mesh->distinct && prior != NF_ALWAYS_CORRELATED) {
        found = try_ties(run, fit, by);
        compare(best, fit, &found, prior == NF_CORRELATED_IF_EVIDENT ? ODDS_AGAINST_TIES : 0);
    }
}

static double penalty_for_varying(const nf_fitting *fit) {
    double df = 0;
    for (size_t i = 0; i < fit->space.count; i++)
        df += fit->model->mesh.nodes[i].in_feature ? 0 : fit->model->smoothed[i].spent_df;
    return VARYING_PENALTY * df;
}

static double mean_slope(const nf_roughness *model) {
    double with = 0, without = 0;
    for (size_t i = 0; i < model->mesh.count; i++)
        with += model->weight[i], without += model->mesh.nodes[i].weight;
    return with / without;
}

bool nf_find_correlated_errors(const nf_run *run, nf_fitting *fit, nf_correlation_prior prior) {
    nf_roughness *model = fit->model;
    nf_state_space *space = &fit->space;
    space->count = NF_MIN(model->mesh.count, MOST_NODES_COMPARED);
    /* What stands out from the contrasts of its scale is no part of stationary noise. */
    for (size_t i = 0; i < model->mesh.count; i++)
        if (model->mesh.nodes[i].in_feature)
            fit->least[i] = fmax(fit->least[i], model->roughness[i]);
    fit->even_slope = fit->observed->family == NF_NORMAL ? 0 : mean_slope(model);
    double penalty = penalty_for_varying(fit);
    nf_scale_evidence evidence = nf_assume(fit, (nf_error_process){0});
    double varying = nf_mean_level(run, space, &evidence, 1).log_likelihood - penalty;
    space->roughness = fit->even;
    nf_level even = nf_mean_level(run, space, &evidence, 1);

    comparison best = {.independent = fmax(varying, even.log_likelihood), .correlated = -INFINITY};
    compare_correlated(run, fit, prior, even.multiplier, 0, &best);
    space->roughness = model->roughness;
    /* Features of the curve also pass for correlation, so they get their say first. */
    if (varying > even.log_likelihood &&
        (prior == NF_ALWAYS_CORRELATED ||
         best.correlated > even.log_likelihood - NEGLIGIBLE_FALL / 2))
        compare_correlated(run, fit, prior, 1, penalty, &best);
    space->count = model->mesh.count, fit->even_slope = 0;
    if (!best.roughness || (prior != NF_ALWAYS_CORRELATED && !(best.correlated > best.independent)))
        return false;
    for (size_t i = 0; i < space->count; i++)
        model->roughness[i] = best.multiplier * best.roughness[i];
    fit->process = best.process;
    return true;
}

void nf_average_correlation(const nf_run *run, nf_fitting *fit) {
    nf_roughness *model = fit->model;
    fit->space.count = NF_MIN(model->mesh.count, MOST_NODES_COMPARED);
    nf_error_process fitted = fit->process;
    bool serial = fitted.memory > 0;
    grid by = smoother_curves(fit, 1, penalty_for_varying(fit));
    by.step = AVERAGE_STEP, by.averages = true;
    posterior sums = serial ? try_serial(run, fit, &by) : try_ties(run, fit, by);
    fit->space.count = model->mesh.count;
    (void)nf_assume(fit, fitted); /* the residuals are still to be measured against it */
    scale_correlation(&sums.sum, 1 / sums.mass);
    model->correlation = sums.sum;
    model->correlation.dependence = serial ? NF_SERIAL : NF_SHARED_BY_TIES;
    model->assumed = model->correlation;
    model->assumed.own = nf_own_share(fit, sums.chosen);
    for (size_t k = 0; k < NF_SCALES; k++)
        model->assumed.shared[k] = model->assumed.own * sums.chosen.ratio *
                                   nf_ar_inflation(sums.chosen.memory, ldexp(1, (int)k));
}
