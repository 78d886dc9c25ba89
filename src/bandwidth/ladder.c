#include "bandwidth/ladder.h"

#include "bandwidth/chain.h"
#include "bandwidth/widen.h"
#include "base/parallel.h"

#include <math.h>

/* A longer mesh is taken in parts, which bounds the memory and feeds the threads. */
enum { PART_NODES = 4096 };

static const double RUNG_RATIO = 1.5;
/* In ranges of x. A window this wide is all but a global polynomial. */
static const double TOP_RUNG = 2;
/* The price of a degree of freedom. Cp's own 2 undersmooths whenever the noise happens to look like
 * signal, which costs more than the opposite mistake. */
static const double PENALTY = 3.3;
/* Risk is in units of the noise variance. A pilot follows only features that are plain; the
 * cautious bandwidth also those that are faint. A pilot's risks have little noise, and are followed
 * closely. */
static const nf_temperament PILOT = {.temperature = 2.5, .moves = 1, .decay = 0.5};
static const nf_temperament CAUTIOUS = {.temperature = 1.7, .moves = 3, .decay = 0.7};
static const nf_temperament REFINED = {.temperature = 0.25, .moves = 10, .decay = 0.5};
/* The cautious bandwidth is the posterior's power mean of minus this order. */
static const double CAUTION = 3;
/* Taken off each rung's probability, or a rung a thousand times lower would rule that mean on the
 * strength of one outlier. */
static const double LEAST_BELIEF = 0.002;
/* A window that grew faster than this with x would reach back over what made it narrow. */
static const double STEEPEST = 1;

typedef struct ladder {
    size_t rungs;
    double height[NF_MOST_RUNGS];
    double *least; /* at each node */
} ladder;

/* What the pilot says at each node. */
typedef struct reference {
    double *mean, *target, *variance, *leverage;
} reference;

typedef struct search {
    const nf_mesh *mesh;
    int degree, deriv;
    const reference *truth; /* NULL for Cp */
    size_t parts;
    double *bandwidth, *cautious, *evidence;
} search;

static nf_code build_ladder(nf_run *run, const nf_mesh *mesh, int degree, ladder *steps) {
    /* Keeps the powers of a bandwidth finite. */
    static const double LOWEST_SHARE = 1e-60;
    static const double COARSEST_RATIO = 2;
    const nf_rows *nodes = &mesh->nodes;
    double top = TOP_RUNG * fmax(nodes->x[nodes->n - 1] - nodes->x[0], LOWEST_SHARE), bottom = top;
    NF_NEW(run, steps->least, nodes->n);
    for (size_t node = 0; node < nodes->n; node++)
        steps->least[node] = top * LOWEST_SHARE;
    if (mesh->tied)
        nf_widen_pooled(nodes, degree, steps->least);
    else
        nf_widen(nodes, NF_EPANECHNIKOV, degree, nodes->x, nodes->n, steps->least, NULL);
    for (size_t node = 0; node < nodes->n; node++)
        bottom = fmin(bottom, steps->least[node]);
    double ratio =
        fmin(COARSEST_RATIO, fmax(RUNG_RATIO, pow(top / bottom, 1.0 / (NF_MOST_RUNGS - 2))));
    double drop = ceil(log(top / bottom) / log(ratio));
    steps->rungs = 1 + (size_t)fmin(drop, NF_MOST_RUNGS - 1);
    /* If a stray x puts the top out of reach, the rungs below it are the ones left out. */
    for (size_t rung = 0; rung + 1 < steps->rungs; rung++)
        steps->height[rung] = top * pow(ratio, (double)rung - drop);
    steps->height[steps->rungs - 1] = top;
    return NF_OK;
}

static void cp_costs(const nf_mesh *mesh, const nf_local_fits *fits, size_t stride, double *cost) {
    const nf_rows *nodes = &mesh->nodes;
    for (size_t i = 0; i < nodes->n; i++) {
        double residual = nodes->y[i] - fits->estimate[i];
        double optimism = PENALTY * nodes->w[i] * fits->leverage[i] * mesh->own_variance[i];
        cost[i * stride] = (residual * residual + optimism) / mesh->variance[i];
    }
}

/* In units in which the pilot's own variance sums to its degrees of freedom, as Cp's does. What the
 * pilot has of variance beyond the fit's is noise in the squared bias, and is taken off. */
static void risk_costs(const nf_mesh *mesh, const reference *truth, const nf_local_fits *fits,
                       size_t stride, double *cost) {
    for (size_t i = 0; i < mesh->nodes.n; i++) {
        double bias = fits->estimate[i] - truth->target[i], variance = fits->variance[0][i];
        double excess = truth->variance[i] - variance;
        double risk = bias * bias + variance - (excess > 0 ? excess : 0);
        double share = mesh->nodes.w[i] * truth->leverage[i];
        cost[i * stride] = risk / truth->variance[i] * share;
    }
}

static nf_code price_rungs(nf_run *run, const search *all, nf_range range, const ladder *steps,
                           double *cost) {
    nf_mesh part = nf_mesh_part(all->mesh, range.begin, range.end);
    size_t count = part.nodes.n;
    double *bandwidths, *second;
    nf_local_fits fits = {0};
    NF_NEW(run, bandwidths, count);
    NF_NEW(run, fits.estimate, count);
    NF_NEW(run, second, count);
    *(all->truth ? &fits.variance[0] : &fits.leverage) = second;
    nf_local_job job = {.rows = part.nodes,
                        .degree = all->degree,
                        .deriv = all->deriv,
                        .at = part.nodes.x,
                        .targets = count,
                        .row_variance = {part.variance}};
    reference truth = {0};
    if (all->truth) {
        truth = (reference){all->truth->mean + range.begin, all->truth->target + range.begin,
                            all->truth->variance + range.begin, all->truth->leverage + range.begin};
        job.rows.y = truth.mean;
    }
    for (size_t rung = 0; rung < steps->rungs; rung++) {
        for (size_t i = 0; i < count; i++)
            bandwidths[i] = NF_MAX(steps->height[rung], steps->least[i]);
        job.window.bandwidths = bandwidths;
        NF_TRY(nf_local_fit(run, &job, &fits));
        if (all->truth)
            risk_costs(&part, &truth, &fits, steps->rungs, cost + rung);
        else
            cp_costs(&part, &fits, steps->rungs, cost + rung);
    }
    return NF_OK;
}

/* The posterior's power mean of order -`caution` at each node; for 0, its geometric mean. */
static void summarise(const nf_chain *chain, const double *posterior, const ladder *steps,
                      double caution, double *bandwidth) {
    double score[NF_MOST_RUNGS];
    for (size_t rung = 0; rung < chain->rungs; rung++)
        score[rung] = caution ? pow(steps->height[rung], -caution) : -log(steps->height[rung]);
    for (size_t node = 0; node < chain->nodes; node++) {
        double most = caution ? pow(steps->least[node], -caution) : -log(steps->least[node]);
        double mean = 0, total = 0;
        for (size_t rung = 0; rung < chain->rungs; rung++) {
            double belief = NF_MAX(0, posterior[node * chain->rungs + rung] - LEAST_BELIEF);
            mean += belief * NF_MIN(score[rung], most);
            total += belief;
        }
        mean /= total;
        bandwidth[node] = caution ? pow(mean, -1 / caution) : exp(-mean);
    }
}

static nf_code search_part(nf_run *run, void *job, size_t index) {
    const search *all = job;
    size_t nodes = all->mesh->nodes.n;
    nf_range range = {index * nodes / all->parts, (index + 1) * nodes / all->parts};
    nf_mesh part = nf_mesh_part(all->mesh, range.begin, range.end);
    nf_block *mark = nf_mark(run);
    ladder steps;
    NF_TRY(build_ladder(run, &part, all->degree, &steps));
    nf_chain chain = {.nodes = part.nodes.n, .rungs = steps.rungs};
    double *posterior, unused;
    NF_NEW(run, chain.risk, chain.nodes * chain.rungs);
    NF_NEW(run, posterior, chain.nodes * chain.rungs);
    NF_TRY(price_rungs(run, all, range, &steps, chain.risk));
    NF_TRY(nf_chain_solve(run, &chain, all->truth ? &REFINED : &PILOT, posterior,
                          &all->evidence[index]));
    summarise(&chain, posterior, &steps, 0, all->bandwidth + range.begin);
    if (all->cautious) {
        NF_TRY(nf_chain_solve(run, &chain, &CAUTIOUS, posterior, &unused));
        summarise(&chain, posterior, &steps, CAUTION, all->cautious + range.begin);
    }
    nf_release(run, mark);
    return NF_OK;
}

static void limit_slope(const nf_rows *nodes, double *bandwidth) {
    const double *x = nodes->x;
    for (size_t i = 1; i < nodes->n; i++)
        bandwidth[i] = fmin(bandwidth[i], bandwidth[i - 1] + STEEPEST * (x[i] - x[i - 1]));
    for (size_t i = nodes->n - 1; i-- > 0;)
        bandwidth[i] = fmin(bandwidth[i], bandwidth[i + 1] + STEEPEST * (x[i + 1] - x[i]));
}

static nf_code run_search(nf_run *run, search *all, double *evidence) {
    static const double NANOSECONDS_PER_NODE = 1500;
    const nf_rows *nodes = &all->mesh->nodes;
    all->parts = nf_chunk_count(nodes->n, PART_NODES);
    NF_NEW(run, all->evidence, all->parts);
    NF_TRY(nf_parallel(run, all->parts, NANOSECONDS_PER_NODE * (double)nodes->n, search_part, all));
    *evidence = 0;
    for (size_t part = 0; part < all->parts; part++)
        *evidence += all->evidence[part];
    limit_slope(nodes, all->bandwidth);
    if (all->cautious)
        limit_slope(nodes, all->cautious);
    return NF_OK;
}

nf_code nf_pilot_select(nf_run *run, const nf_mesh *mesh, int degree, nf_pilot *pilot) {
    *pilot = (nf_pilot){.degree = degree};
    NF_NEW(run, pilot->bandwidth, mesh->nodes.n);
    NF_NEW(run, pilot->cautious, mesh->nodes.n);
    search all = {
        .mesh = mesh, .degree = degree, .bandwidth = pilot->bandwidth, .cautious = pilot->cautious};
    return run_search(run, &all, &pilot->evidence);
}

nf_code nf_pilot_fit(nf_run *run, const nf_mesh *mesh, const nf_pilot *pilot, int deriv,
                     const nf_local_fits *fits) {
    nf_local_job job = {.rows = mesh->nodes,
                        .window.bandwidths = pilot->bandwidth,
                        .degree = pilot->degree,
                        .deriv = deriv,
                        .at = mesh->nodes.x,
                        .targets = mesh->nodes.n,
                        .row_variance = {mesh->variance}};
    return nf_local_fit(run, &job, fits);
}

nf_code nf_pilot_refine(nf_run *run, const nf_mesh *mesh, const nf_pilot *pilot, int degree,
                        int deriv, double *bandwidth) {
    nf_block *mark = nf_mark(run);
    reference truth;
    NF_NEW(run, truth.mean, mesh->nodes.n);
    NF_NEW(run, truth.variance, mesh->nodes.n);
    NF_NEW(run, truth.leverage, mesh->nodes.n);
    truth.target = truth.mean;
    nf_local_fits fits = {
        .estimate = truth.mean, .leverage = truth.leverage, .variance = {truth.variance}};
    NF_TRY(nf_pilot_fit(run, mesh, pilot, 0, &fits));
    if (deriv > 0) {
        NF_NEW(run, truth.target, mesh->nodes.n);
        fits = (nf_local_fits){.estimate = truth.target, .variance = {truth.variance}};
        NF_TRY(nf_pilot_fit(run, mesh, pilot, deriv, &fits));
    }
    search all = {
        .mesh = mesh, .degree = degree, .deriv = deriv, .truth = &truth, .bandwidth = bandwidth};
    double evidence;
    NF_TRY(run_search(run, &all, &evidence));
    nf_release(run, mark);
    return NF_OK;
}
