#include "bandwidth/chain.h"

#include "base/dispatch.h"

typedef nf_code solver(nf_run *, const nf_chain *, const nf_temperament *, double *, double *);
NF_DECLARE_SETS(solver, nf_chain_solve);

nf_code nf_chain_solve(nf_run *run, const nf_chain *chain, const nf_temperament *temperament,
                       double *posterior, double *evidence) {
    return NF_CHOOSE(run, nf_chain_solve)(run, chain, temperament, posterior, evidence);
}
