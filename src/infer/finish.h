/* The last touches to a curve's limits. */
#ifndef NF_INFER_FINISH_H
#define NF_INFER_FINISH_H

#include "response/bounds.h"
#include "roughness/roughness.h"
#include "smoother/bridge.h"

/* Widens the limits across each bridge, for what the curve may do unseen. */
nf_code nf_swell_in_gaps(nf_run *run, const nf_roughness *model, const nf_bridges *bridges,
                         const nf_targets *targets, int deriv, double level,
                         const nf_fit_columns *columns);

/* Keeps one target's limits within the bounds, and its estimate too if that is `movable`. Otherwise
 * a limit that held the estimate still does. */
void nf_keep_target_within(nf_bounds bounds, size_t slot, bool movable,
                           const nf_fit_columns *columns);

/* The same for the targets within the rows' range of x. */
void nf_keep_within(nf_bounds bounds, const nf_rows *rows, const nf_targets *targets, bool movable,
                    const nf_fit_columns *columns);

/* Sets se, the limits, corrected and robust_se to NaN. */
void nf_leave_unknown(const nf_targets *targets, const nf_fit_columns *columns);

#endif
