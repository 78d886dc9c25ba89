/* The direct fit of one window whose points are gathered. */
#ifndef NF_LOCAL_ESTIMATE_H
#define NF_LOCAL_ESTIMATE_H

#include "local/plan.h"

nf_window nf_window_of(const nf_plan *plan, const nf_batch *batch, size_t target);

/* Chooses the basis, and forms and factors its Gram matrix. */
void nf_factor_window(const nf_plan *plan, nf_points *points, const nf_window *window, int terms,
                      nf_basis *basis);

/* Writes the target's results, from the highest degree that is stable enough. */
void nf_estimate_target(const nf_plan *plan, nf_points *points, const nf_window *window,
                        const nf_basis *basis, nf_batch *batch, size_t target);

/* deriv! / scale^deriv, which turns a Taylor coefficient into a derivative. */
double nf_derivative_unit(int deriv, double scale);

/* Writes the results of a target that has no estimate. */
void nf_blank_target(const nf_plan *plan, nf_batch *batch, size_t target, nf_flag reason);

#endif
