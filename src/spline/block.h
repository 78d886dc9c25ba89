/* The spline through one block of cells, and what its restricted likelihood says of the
 * parameters. */
#ifndef NF_SPLINE_BLOCK_H
#define NF_SPLINE_BLOCK_H

#include "spline/spline.h"

/* The parameters are each axis's log_scale, and then the logarithm of `shared`. */
enum { NF_SPLINE_PARAMETERS = NF_AXES + 1 };

/* The likelihood's gradient, and its average information (Gilmour, Thompson and Cullis 1995). */
typedef struct nf_block_score {
    double gradient[NF_SPLINE_PARAMETERS];
    double information[NF_SPLINE_PARAMETERS][NF_SPLINE_PARAMETERS];
    double moved; /* the greatest change of a family's link */
} nf_block_score;

/* Sets the fitted, slope, leverage and surprise of the block's cells. For a family that is one
 * Newton step. Uses the worker's scratch. */
nf_code nf_solve_block(nf_run *worker, const nf_spline *spline, const nf_spline_block *block,
                       nf_block_score *score);

#endif
