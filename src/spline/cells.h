/* Pools a spline's rows, which bounds the cost of fitting it. */
#ifndef NF_SPLINE_CELLS_H
#define NF_SPLINE_CELLS_H

#include "spline/spline.h"

enum { NF_BLOCK_CELLS = 192 }; /* at most */

/* Sets the cells, their centres and blocks, and cell_of. A cell has at most `size` rows, unless
 * they are tied, and the shape of `unit`. Rows of no weight are left out. */
nf_code nf_pool_spline(nf_run *run, size_t size, const double unit[NF_AXES], nf_spline *spline);

#endif
