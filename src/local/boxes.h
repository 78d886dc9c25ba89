/* For a Gaussian of one bandwidth and targets too far apart for tiles: the rows are
 * cut into boxes, and each box's power sums reach the targets through Hermite
 * functions (the fast Gauss transform; Greengard and Strain 1991). */
#ifndef NF_LOCAL_BOXES_H
#define NF_LOCAL_BOXES_H

#include "local/plan.h"

/* In bandwidths. NF_BOX_TERMS terms then leave about 1e-14. */
static const double NF_BOX_WIDTH = 2.0 / 3;

/* Each channel of a box has Σ value × (-s)^j / j! for j up to NF_BOX_TERMS, the last
 * one only to bound the error. s is in bandwidths from the box's centre. */
enum { NF_BOX_TERMS = 16, NF_BOX_STRIDE = 24 };

bool nf_boxes_suit(const nf_plan *plan);
nf_code nf_boxes_build(nf_run *run, nf_plan *plan);

#endif
