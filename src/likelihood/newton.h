/* Maximises the likelihood of one window after another. */
#ifndef NF_LIKELIHOOD_NEWTON_H
#define NF_LIKELIHOOD_NEWTON_H

#include "likelihood/counts.h"
#include "likelihood/points.h"
#include "local/direct.h"

/* The link as a polynomial in u = (x - at) / scale. */
typedef struct nf_link_polynomial {
    int terms; /* 0 if there is none */
    double at, scale;
    double taylor[NF_MOST_TERMS];
} nf_link_polynomial;

/* One worker's state. Each maximum is the start of the next search, where that is near. */
typedef struct nf_newton_solver {
    const nf_plan *plan;
    const nf_link_routines *routines;
    nf_batch batch;
    nf_group group;
    size_t shared; /* as for nf_gather_window */
    nf_direct_space space;
    nf_link_points points;
    nf_window window;
    nf_basis basis;
    nf_link_polynomial link;
    bool for_leverage; /* which needs the information closer to the maximum than the link does */
} nf_newton_solver;

/* The plan's channels are Σ w and Σ w y. */
nf_code nf_newton_new(nf_run *run, const nf_plan *plan, nf_family family, size_t batch_size,
                      nf_newton_solver **newton);

/* Forms the group that starts at this target of the batch. */
nf_code nf_newton_begin_group(nf_run *run, nf_newton_solver *newton, size_t first);

/* For a target of the group. The link is left at the best that was found, which is finite. */
nf_code nf_newton_maximise(nf_run *run, nf_newton_solver *newton, size_t target, int terms,
                           double prior, bool *converged);

/* The pull on the last fit of a row of weight 1 at its target. */
double nf_newton_leverage(const nf_newton_solver *newton);

#endif
