/* For a Gaussian of one bandwidth and targets too far apart for tiles: the rows are
 * cut into boxes, and each box's power sums reach the targets through Hermite
 * functions (the fast Gauss transform; Greengard and Strain 1991). */
#ifndef NF_LOCAL_BOXES_H
#define NF_LOCAL_BOXES_H

#include "local/plan.h"

/* In bandwidths: how wide a box is, and how far out boxes are counted. The rest of the
 * series and of the window are then about 1e-12 of the highest moment, and are in its bound. */
static inline double nf_box_width(const nf_plan *plan) {
    return plan->job.degree < 2 ? 2.0 / 3 : 0.5;
}

static inline double nf_box_reach(const nf_plan *plan) {
    return plan->job.degree < 2 ? 8.2 : 9;
}

/* Each channel of a box has Σ value × (-s)^j / j! for j up to NF_BOX_TERMS, the last
 * one only to bound the error. s is in bandwidths from the box's centre. */
enum { NF_BOX_TERMS = 14, NF_BOX_STRIDE = 16 };

bool nf_boxes_suit(const nf_plan *plan);
nf_code nf_boxes_build(nf_run *run, nf_plan *plan);

#endif
