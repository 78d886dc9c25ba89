#include "bandwidth/chain.h"

#include "base/vector.h"

/* No single node can rule a rung out by more than this, which keeps the products from underflow. */
static const double MOST_COST = 200;

typedef struct transition {
    size_t rungs;
    double move, decay;
    double stay[NF_MOST_RUNGS];
} transition;

/* One step of the chain. It is symmetric, so it serves both directions. */
static void step(const transition *chance, const double *from, double *to) {
    double below = 0, above = 0, decay = chance->decay;
    for (size_t rung = 0; rung < chance->rungs; rung++) {
        to[rung] = chance->stay[rung] * from[rung] + chance->move * below;
        below = decay * below + decay * from[rung];
    }
    for (size_t rung = chance->rungs; rung-- > 0;) {
        to[rung] += chance->move * above;
        above = decay * above + decay * from[rung];
    }
}

static transition transition_of(const nf_chain *chain, const nf_temperament *temperament) {
    double moving = temperament->moves / (temperament->moves + (double)chain->nodes);
    double decay = temperament->decay, ones[NF_MOST_RUNGS], arriving[NF_MOST_RUNGS];
    transition chance = {chain->rungs, moving * (1 - decay) / (2 * decay), decay, {0}};
    for (size_t rung = 0; rung < NF_MOST_RUNGS; rung++)
        ones[rung] = 1;
    step(&chance, ones, arriving);
    for (size_t rung = 0; rung < chain->rungs; rung++)
        chance.stay[rung] = 1 - arriving[rung];
    return chance;
}

/* product = a × b, scaled to sum to 1. Gives the sum before scaling. */
static double combine(const double *a, const double *b, size_t rungs, double *product) {
    double sum = 0;
    for (size_t rung = 0; rung < rungs; rung++)
        sum += product[rung] = a[rung] * b[rung];
    double scale = 1 / sum;
    for (size_t rung = 0; rung < rungs; rung++)
        product[rung] *= scale;
    return sum;
}

/* Each rung's likelihood relative to the best at its node. Gives the log of the factor left out. */
static double find_likelihoods(const nf_chain *chain, double temperature, double *likelihood) {
    size_t cells = chain->nodes * chain->rungs;
    double left_out = 0, scale = 1 / temperature;
    for (size_t first = 0; first < cells; first += chain->rungs) {
        double least = INFINITY;
        for (size_t cell = first; cell < first + chain->rungs; cell++)
            least = NF_MIN(chain->risk[cell], least);
        for (size_t cell = first; cell < first + chain->rungs; cell++)
            likelihood[cell] = -NF_MIN((chain->risk[cell] - least) * scale, MOST_COST);
        left_out -= isfinite(least) ? least * scale : 0;
    }
    for (size_t cell = 0; cell < cells; cell += NF_LANES)
        vec_store(likelihood + cell, vec_exp(vec_load_some(likelihood + cell, cells - cell, 0)));
    return left_out;
}

nf_code nf_chain_solve(nf_run *run, const nf_chain *chain, const nf_temperament *temperament,
                       double *posterior, double *evidence) {
    nf_block *mark = nf_mark(run);
    size_t rungs = chain->rungs;
    double *likelihood, prior[NF_MOST_RUNGS], backward[NF_MOST_RUNGS], ahead[NF_MOST_RUNGS] = {0};
    NF_NEW(run, likelihood, chain->nodes * rungs + NF_LANES);
    *evidence = find_likelihoods(chain, temperament->temperature, likelihood);
    transition chance = transition_of(chain, temperament);
    for (size_t rung = 0; rung < rungs; rung++)
        prior[rung] = backward[rung] = 1 / (double)rungs;
    for (size_t first = 0; first < chain->nodes * rungs; first += rungs) {
        *evidence += log(combine(prior, likelihood + first, rungs, posterior + first));
        step(&chance, posterior + first, prior);
    }
    for (size_t node = chain->nodes; node-- > 0;) {
        combine(posterior + node * rungs, backward, rungs, posterior + node * rungs);
        combine(likelihood + node * rungs, backward, rungs, ahead);
        step(&chance, ahead, backward);
    }
    nf_release(run, mark);
    return NF_OK;
}
