/* The forward-backward algorithm for one instruction set. A node's rungs fill whole vectors, and
 * the spare lanes have a likelihood of 0. */
#include "bandwidth/chain.h"
#include "base/vector.h"

enum { MOST_VECTORS = NF_MOST_RUNGS / NF_LANES };

/* No single node can rule a rung out by more than this, which keeps the products from underflow. */
static const double MOST_COST = 200;
/* A product of the nodes' likelihoods that is above this can take another without underflow. */
static const double LEAST_PRODUCT = 1e-150;

/* The chance of each move. It is symmetric, so it serves both directions. */
typedef struct transition {
    size_t rungs, vectors;
    vec *from; /* a row of vectors for each rung */
} transition;

static void fill_transition(const transition *chance, size_t nodes, const nf_temperament *temper) {
    double moving = temper->moves / (temper->moves + (double)nodes);
    double by_move[2 * NF_MOST_RUNGS], within[NF_MOST_RUNGS]; /* within: of a move up to so far */
    double *no_move = by_move + NF_MOST_RUNGS, next = moving * (1 - temper->decay) / 2;
    size_t lanes = chance->vectors * NF_LANES;
    *no_move = within[0] = 0;
    for (size_t move = 1; move < lanes; move++, next *= temper->decay) {
        no_move[move] = *(no_move - move) = next;
        within[move] = within[move - 1] + next;
    }
    for (size_t rung = 0; rung < chance->rungs; rung++) {
        double stay = 1 - within[rung] - within[chance->rungs - 1 - rung];
        for (size_t j = 0; j < chance->vectors; j++)
            chance->from[rung * chance->vectors + j] =
                vec_load(no_move - rung + j * NF_LANES) +
                vec_keep(vec_lanes() + (double)(j * NF_LANES) == (double)rung, vec_all(stay));
    }
}

/* product = a × b. Gives its sum. */
NF_INLINE double combine(const vec *a, const vec *b, size_t vectors, vec *product) {
    vec sum = {0};
    for (size_t j = 0; j < vectors; j++)
        sum += product[j] = a[j] * b[j];
    return vec_sum(sum);
}

/* One step of the chain, times `scale`. Four sums hide the latency of each. */
NF_INLINE void step(const transition *chance, const double *from, double scale, vec *to) {
    size_t vectors = chance->vectors;
    for (size_t j = 0; j < vectors; j++) {
        const vec *row = chance->from + j;
        vec sums[4] = {0};
        size_t rung = 0;
        for (; rung + 4 <= chance->rungs; rung += 4) {
            NF_UNROLL
            for (size_t i = 0; i < 4; i++)
                sums[i] += from[rung + i] * row[(rung + i) * vectors];
        }
        for (; rung < chance->rungs; rung++)
            sums[0] += from[rung] * row[rung * vectors];
        to[j] = ((sums[0] + sums[1]) + (sums[2] + sums[3])) * scale;
    }
}

/* Each rung's likelihood relative to the best at its node. Gives the log of the factor left out. */
static double find_likelihoods(const nf_chain *chain, double temperature, vec *likelihood) {
    size_t rungs = chain->rungs;
    double left_out = 0, scale = 1 / temperature;
    for (size_t node = 0; node < chain->nodes; node++) {
        const double *risk = chain->risk + node * rungs;
        vec lowest = vec_all(INFINITY);
        for (size_t rung = 0; rung < rungs; rung += NF_LANES)
            lowest = vec_min(vec_load_some(risk + rung, rungs - rung, INFINITY), lowest);
        double least = vec_least(lowest);
        for (size_t rung = 0; rung < rungs; rung += NF_LANES) {
            vec cost = (vec_load_some(risk + rung, rungs - rung, least) - least) * scale;
            *likelihood++ = vec_keep(vec_lanes() < (double)(rungs - rung),
                                     vec_exp(-vec_min(cost, vec_all(MOST_COST))));
        }
        left_out -= isfinite(least) ? least * scale : 0;
    }
    return left_out;
}

/* Gives the log of the likelihood of all the nodes. */
static double pass_forward(const transition *chance, size_t nodes, const vec *likelihood,
                           vec *forward) {
    size_t vectors = chance->vectors;
    vec prior[MOST_VECTORS];
    for (size_t j = 0; j < vectors; j++)
        prior[j] = vec_all(1 / (double)chance->rungs);
    double evidence = 0, product = 1;
    for (size_t first = 0; first < nodes * vectors; first += vectors) {
        double sum = combine(prior, likelihood + first, vectors, forward + first);
        step(chance, (const double *)(forward + first), 1 / sum, prior);
        product *= sum;
        if (product < LEAST_PRODUCT) {
            evidence += log(product);
            product = 1;
        }
    }
    return evidence + log(product);
}

static void pass_backward(const transition *chance, size_t nodes, const vec *likelihood,
                          const vec *forward, double *posterior) {
    size_t vectors = chance->vectors;
    vec backward[MOST_VECTORS], ahead[MOST_VECTORS], both[MOST_VECTORS];
    for (size_t j = 0; j < vectors; j++)
        backward[j] = vec_all(1);
    for (size_t node = nodes; node-- > 0;) {
        double scale = 1 / combine(forward + node * vectors, backward, vectors, both);
        double sum = combine(likelihood + node * vectors, backward, vectors, ahead);
        step(chance, (const double *)ahead, 1 / sum, backward);
        for (size_t j = 0; j < vectors; j++)
            both[j] *= scale;
        memcpy(posterior + node * chance->rungs, both, chance->rungs * sizeof *posterior);
    }
}

nf_code NF_PER_SET(nf_chain_solve)(nf_run *run, const nf_chain *chain,
                                   const nf_temperament *temperament, double *posterior,
                                   double *evidence) {
    nf_block *mark = nf_mark(run);
    transition chance = {chain->rungs, (chain->rungs + NF_LANES - 1) / NF_LANES, NULL};
    vec *likelihood, *forward;
    NF_NEW(run, chance.from, chain->rungs * chance.vectors);
    NF_NEW(run, likelihood, chain->nodes * chance.vectors);
    NF_NEW(run, forward, chain->nodes * chance.vectors);
    fill_transition(&chance, chain->nodes, temperament);
    *evidence = find_likelihoods(chain, temperament->temperature, likelihood);
    *evidence += pass_forward(&chance, chain->nodes, likelihood, forward);
    pass_backward(&chance, chain->nodes, likelihood, forward, posterior);
    nf_release(run, mark);
    return NF_OK;
}
