/* The points at which a surface's window is chosen. */
#ifndef NF_SPLINE_KNOTS_H
#define NF_SPLINE_KNOTS_H

#include "spline/spline.h"

/* Sets all of the field but its values. The knots' sources are their nearest cells. */
nf_code nf_place_knots(nf_run *run, const nf_spline *spline, const double unit[NF_AXES],
                       nf_field *field);

/* Whether a knot lies on tied rows whose mean the spline all but passes through. A window that
 * suits it suits no point beside it. */
bool nf_is_pinned(const nf_spline *spline, const nf_kd_tree *knots, size_t knot);

/* Sets the unit, mass and sharpness of a field whose knots are a built tree. */
nf_code nf_space_knots(nf_run *run, const double unit[NF_AXES], nf_field *field);

#endif
