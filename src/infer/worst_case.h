/* bias = bounded for a curve. docs/bounded.md states the method. */
#ifndef NF_INFER_WORST_CASE_H
#define NF_INFER_WORST_CASE_H

#include "smoother/bridge.h"

/* The greatest bias at each target, by its slot, over the curves with |m″| ≤ curvature. It is NaN
 * where a window is too thin to fit a line. The job and `bandwidth` are of the fitted targets. */
nf_code nf_find_worst_biases(nf_run *run, const nf_local_job *job, const double *bandwidth,
                             const nf_bridges *bridges, const nf_targets *targets, double curvature,
                             double *max_bias);

/* Widens the limits of a finished table "fit", which allow for noise alone, by its max_bias. */
void nf_allow_for_worst_bias(const nf_table *fit, double level);

#endif
