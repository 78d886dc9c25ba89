/* The means of 8, 16, 32, ... neighbouring x values, which show at what scale the data have
 * structure. */
#ifndef NF_ROUGHNESS_PYRAMID_H
#define NF_ROUGHNESS_PYRAMID_H

#include "local/local.h"

enum { NF_FIRST_BLOCK = 8, NF_MOST_TIERS = 30 };

/* Points, and how much each counts in a mean. */
typedef struct nf_weighted_points {
    nf_rows points; /* w is the precision of y, up to a common factor */
    const double *weight;
} nf_weighted_points;

typedef struct nf_tier {
    nf_weighted_points blocks; /* x is measured from the origin */
    const double *noise;       /* each block's mean squared contrast between x values */
} nf_tier;

typedef struct nf_pyramid {
    double origin;
    size_t count;
    nf_tier tiers[NF_MOST_TIERS]; /* tier k has blocks of NF_FIRST_BLOCK × 2^k x values */
} nf_pyramid;

/* Stops at the first tier with no more than `fewest` blocks. */
nf_code nf_pyramid_build(nf_run *run, const nf_weighted_points *distinct, size_t fewest,
                         nf_pyramid *pyramid);

/* Of up to about a hundred of the values, evenly spread. */
double nf_rough_quantile(const double *values, size_t count, double share);

/* What is not taken for a feature. */
typedef struct nf_no_features {
    double least_noise;    /* differences of a smaller variance */
    bool smooth_noise;     /* whatever is as large as most contrasts of its scale, however smooth */
    const uint32_t *jumps; /* ascending x values, which the mesh sees to in its own way */
    size_t jump_count;
} nf_no_features;

/* Lowers the x values that a node may hold, in each of the first tier's blocks, wherever the curve
 * has a feature of about that scale. */
nf_code nf_resolve_features(nf_run *run, const nf_rows *distinct, const nf_pyramid *pyramid,
                            const nf_no_features *exempt, float *node_size);

/* The same for a stretch that swings too fast for any block to follow, yet too smoothly for noise.
 */
void nf_resolve_wiggles(const nf_rows *distinct, const nf_tier *first_tier, float *node_size);

#endif
