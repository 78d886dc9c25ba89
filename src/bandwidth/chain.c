#include "bandwidth/chain.h"

#include <math.h>

/* A move of k rungs has a probability in proportion to this^k. */
static const double MOVE_DECAY = 0.5;
/* No single node can rule a rung out by more than this, which keeps the products from underflow. */
static const double MOST_COST = 200;

/* One step of the chain. It is symmetric, so it serves both directions. */
static void step(const double *from, size_t rungs, double move, const double *stay, double *to) {
    double below = 0, above = 0;
    for (size_t rung = 0; rung < rungs; rung++) {
        to[rung] = stay[rung] * from[rung] + move * below;
        below = MOVE_DECAY * (below + from[rung]);
    }
    for (size_t rung = rungs; rung-- > 0;) {
        to[rung] += move * above;
        above = MOVE_DECAY * (above + from[rung]);
    }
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

/* Turns costs into likelihoods relative to the best, and gives the best cost. */
static double exponentiate(double *cost, size_t rungs) {
    double least = INFINITY;
    for (size_t rung = 0; rung < rungs; rung++)
        least = cost[rung] < least ? cost[rung] : least;
    for (size_t rung = 0; rung < rungs; rung++) {
        double excess = cost[rung] - least;
        cost[rung] = exp(-(excess < MOST_COST ? excess : MOST_COST));
    }
    return isfinite(least) ? least : 0;
}

nf_code nf_chain_solve(nf_run *run, const nf_chain *chain, double *evidence) {
    size_t rungs = chain->rungs;
    double moving = chain->moves / (chain->moves + (double)chain->nodes);
    double move = moving * (1 - MOVE_DECAY) / (2 * MOVE_DECAY);
    double ones[NF_MOST_RUNGS], none[NF_MOST_RUNGS] = {0}, stay[NF_MOST_RUNGS],
                                prior[NF_MOST_RUNGS];
    for (size_t rung = 0; rung < NF_MOST_RUNGS; rung++) {
        ones[rung] = 1;
        prior[rung] = 1 / (double)rungs;
    }
    step(ones, rungs, move, none, stay);
    for (size_t rung = 0; rung < rungs; rung++)
        stay[rung] = 1 - stay[rung];

    nf_block *mark = nf_mark(run);
    double *forward;
    NF_NEW(run, forward, chain->nodes * rungs);
    *evidence = 0;
    for (size_t node = 0; node < chain->nodes; node++) {
        double *likelihood = chain->belief + node * rungs;
        *evidence -= exponentiate(likelihood, rungs);
        *evidence += log(combine(prior, likelihood, rungs, forward + node * rungs));
        step(forward + node * rungs, rungs, move, stay, prior);
    }
    double *backward = ones, ahead[NF_MOST_RUNGS];
    for (size_t node = chain->nodes; node-- > 0;) {
        double *belief = chain->belief + node * rungs;
        combine(belief, backward, rungs, ahead);
        combine(forward + node * rungs, backward, rungs, belief);
        step(ahead, rungs, move, stay, backward);
    }
    nf_release(run, mark);
    return NF_OK;
}
