/* The direct fit of one window whose points are gathered. */
#ifndef NF_LOCAL_ESTIMATE_H
#define NF_LOCAL_ESTIMATE_H

#include "local/plan.h"

nf_window nf_window_of(const nf_plan *plan, const nf_batch *batch, size_t target);

/* Chooses the basis, and forms and factors its Gram matrix. */
void nf_factor_window(const nf_plan *plan, nf_points *points, const nf_window *window, int terms,
                      nf_basis *basis);

/* Solves G c = e, where e holds each basis polynomial's Taylor coefficient of order `deriv` at the
 * target, so that ℓ = w K Σ c q. Gives e · c. */
double nf_solve_weights(const nf_basis *basis, int terms, int deriv, double *c);

/* Writes the target's results, from the highest degree that is stable enough. */
void nf_estimate_target(const nf_plan *plan, nf_points *points, const nf_window *window,
                        const nf_basis *basis, nf_batch *batch, size_t target);

/* Writes the results of a target that has no estimate. */
void nf_blank_target(const nf_plan *plan, nf_batch *batch, size_t target, nf_flag reason);

#endif
