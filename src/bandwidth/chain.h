/* Chooses among a ladder of bandwidths at each of a row of nodes.
 *
 * The rung is a hidden Markov chain along x that seldom moves, and a rung's estimated risk at a
 * node counts as its negative log likelihood. So the posterior stays on one rung where that is
 * nearly as good, leaves it where the data insist, and changes continuously with the data. */
#ifndef NF_BANDWIDTH_CHAIN_H
#define NF_BANDWIDTH_CHAIN_H

#include "base/run.h"

enum { NF_MOST_RUNGS = 64 };

typedef struct nf_chain {
    size_t nodes, rungs;
    double *belief; /* [node × rungs + rung]: the cost on entry, the posterior on return */
    double moves;   /* expected over all the nodes, a priori */
} nf_chain;

/* The forward-backward algorithm. `evidence` gets the log marginal likelihood. */
nf_code nf_chain_solve(nf_run *run, const nf_chain *chain, double *evidence);

#endif
