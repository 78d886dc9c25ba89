/* Polynomials fitted to a few blocks of rows, as a rough pilot of the curve. */
#ifndef NF_SELECT_BLOCKS_H
#define NF_SELECT_BLOCKS_H

#include "local/local.h"

enum { NF_MOST_BLOCKS = 5, NF_MOST_BLOCK_DEGREE = NF_MAX_DEGREE + 3 };

/* With x scaled to a range of 1, and r the degree less 2. Means are weighted. */
typedef struct nf_block_fit {
    double weight;    /* Σ w */
    double center;    /* a typical y */
    double squares;   /* Σ w (y - center)² */
    double noise;     /* σ² of a row of weight 1; NaN if there are too few rows */
    double roughness; /* the mean of (m^(r))² */
    double cross;     /* the mean of m^(r) m^(r+2) */
} nf_block_fit;

/* Mallows's Cp chooses the number of blocks, which hold equally many rows (Härdle and Marron 1995).
 * The rows need more than one distinct x. One pass. */
nf_block_fit nf_fit_blocks(const nf_rows *rows, int degree, size_t most_blocks);

#endif
