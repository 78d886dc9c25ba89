/* Chooses among a ladder of bandwidths at each of a row of nodes.
 *
 * The rung is a hidden Markov chain along x that seldom moves, and a rung's estimated risk at a
 * node counts as its negative log likelihood. So the posterior stays on one rung where that is
 * nearly as good, leaves it where the data insist, and changes continuously with the data. */
#ifndef NF_BANDWIDTH_CHAIN_H
#define NF_BANDWIDTH_CHAIN_H

#include "base/run.h"

enum { NF_MOST_RUNGS = 64 };

/* Tables hold a rung of a node at [node × rungs + rung]. */
typedef struct nf_chain {
    size_t nodes, rungs;
    double *risk;
} nf_chain;

typedef struct nf_temperament {
    double temperature; /* the risk that counts as one unit of log likelihood */
    double moves;       /* expected over all the nodes, a priori */
    double decay;       /* a move of k rungs has a probability in proportion to decay^k */
} nf_temperament;

/* The forward-backward algorithm. `evidence` gets the log marginal likelihood. */
nf_code nf_chain_solve(nf_run *run, const nf_chain *chain, const nf_temperament *temperament,
                       double *posterior, double *evidence);

#endif
