/* Whether a spline's cells are too coarse for its surface. */
#ifndef NF_SPLINE_DETAIL_H
#define NF_SPLINE_DETAIL_H

#include "spline/spline.h"

bool nf_hides_detail(const nf_spline *spline);

#endif
