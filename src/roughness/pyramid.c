#include "roughness/pyramid.h"

#include <float.h>
#include <math.h>

#include "base/parallel.h"
#include "base/sort.h"
#include "errors/distinct.h"

enum { BLOCKS_PER_CHUNK = 4096, NODES_PER_FEATURE = 4, PROBES = 101 };

/* From one tier to the next, the contrasts of a random walk grow this much, and those of no other
 * noise grow more. */
static const double MOST_GROWTH = 4;
static const double MEDIAN_OF_CHI_SQUARE = 0.455;
/* A feature's squared contrast passes the greatest that noise would give by this much. */
static const double MARGIN = 6;

typedef struct pooling {
    const nf_weighted_points *from;
    const double *from_noise; /* NULL for x values */
    double origin;
    size_t count;
    double *x, *y, *precision, *weight, *noise;
} pooling;

static inline void pool_block(const pooling *job, size_t block, size_t size) {
    const nf_rows *from = &job->from->points;
    const double *weights = job->from->weight;
    size_t first = block * size;
    double weight = 0, x = 0, y = 0, variance = 0;
    for (size_t i = first; i < first + size; i++) {
        double w = weights ? weights[i] : 1;
        weight += w;
        x += w * (from->x[i] - job->origin);
        y += w * (from->y[i] - from->y[first]);
        variance += from->w ? w * w / from->w[i] : w * w;
    }
    job->x[block] = x / weight;
    job->y[block] = from->y[first] + y / weight;
    job->weight[block] = weight;
    job->precision[block] = weight * weight / variance;
    job->noise[block] = job->from_noise ? (job->from_noise[first] + job->from_noise[first + 1]) / 2
                                        : nf_mean_squared_contrast(from, first, first + size);
}

static nf_code pool_chunk(nf_run *worker, void *context, size_t chunk) {
    (void)worker;
    const pooling job = *(pooling *)context;
    nf_range range = nf_chunk(job.count, BLOCKS_PER_CHUNK, chunk);
    for (size_t block = range.begin; block < range.end; block++)
        pool_block(&job, block, job.from_noise ? 2 : NF_FIRST_BLOCK);
    return NF_OK;
}

nf_code nf_pyramid_build(nf_run *run, const nf_weighted_points *distinct, size_t fewest,
                         nf_pyramid *pyramid) {
    static const double NANOSECONDS_PER_POINT = 2;
    pyramid->origin = distinct->points.x[distinct->points.n / 2];
    pyramid->count = 0;
    pooling job = {distinct, .origin = pyramid->origin,
                   .count = distinct->points.n / NF_FIRST_BLOCK};
    double *room; /* for five columns of each tier, and each is half as long as the last */
    NF_NEW(run, room, 10 * job.count);
    for (; job.count >= 3 && (pyramid->count == 0 || 2 * job.count > fewest); job.count /= 2) {
        job.x = room, room += 5 * job.count;
        job.y = job.x + job.count, job.precision = job.y + job.count;
        job.weight = job.precision + job.count, job.noise = job.weight + job.count;
        NF_TRY(nf_parallel(run, nf_chunk_count(job.count, BLOCKS_PER_CHUNK),
                           NANOSECONDS_PER_POINT * (double)job.from->points.n, pool_chunk, &job));
        nf_tier *tier = &pyramid->tiers[pyramid->count++];
        *tier = (nf_tier){
            {{.n = job.count, .x = job.x, .w = job.precision, .y = job.y}, job.weight}, job.noise};
        job.from = &tier->blocks, job.from_noise = tier->noise, job.origin = 0;
    }
    return NF_OK;
}

static double noise_under(const nf_tier *tier, size_t contrast) {
    return (tier->noise[contrast] + tier->noise[contrast + 1] + tier->noise[contrast + 2]) / 3;
}

/* Each squared contrast between blocks, over the noise of its own x values. A lone outlier raises
 * both alike, and so is no feature. */
static void standardise(const nf_tier *tier, double least_noise, double *squares) {
    size_t inner = tier->blocks.points.n - 2;
    nf_squared_contrasts(&tier->blocks.points, 1, inner, squares);
    for (size_t i = 0; i < inner; i++)
        squares[i] /= DBL_MIN + least_noise + noise_under(tier, i);
}

double nf_rough_quantile(const double *values, size_t count, double share) {
    double probes[PROBES];
    size_t used = NF_MIN(count, PROBES), rank = (size_t)(share * (double)used);
    for (size_t i = 0; i < used; i++)
        probes[i] = values[i * count / used];
    nf_select(probes, used, rank);
    return probes[rank];
}

/* Whether three of these x values make up most of what they all stand out by. Outliers
 * that chance puts side by side hide from each other's contrasts. */
static bool is_few_outliers(const nf_rows *distinct, size_t first, size_t count) {
    static const double MOST_SHARE = 0.75;
    double probes[3 * NF_FIRST_BLOCK], top[3] = {0}, sum = 0;
    for (size_t i = 0; i < NF_COUNT(probes); i++)
        probes[i] = distinct->y[first + i * count / NF_COUNT(probes)];
    double level = nf_median(probes, NF_COUNT(probes));
    for (size_t i = first; i < first + count; i++) {
        double off = fabs(distinct->y[i] - level);
        sum += off;
        for (size_t k = 0; k < NF_COUNT(top); k++) {
            double lesser = NF_MIN(off, top[k]);
            top[k] = NF_MAX(off, top[k]), off = lesser;
        }
    }
    return top[0] + top[1] + top[2] > MOST_SHARE * sum;
}

nf_code nf_resolve_features(nf_run *run, const nf_rows *distinct, const nf_pyramid *pyramid,
                            const nf_no_features *exempt, float *node_size) {
    nf_block *mark = nf_mark(run);
    double *squares, of_noise = pow(MOST_GROWTH, log2(NF_FIRST_BLOCK) - 1);
    NF_NEW(run, squares, pyramid->count ? pyramid->tiers->blocks.points.n : 0);
    for (size_t k = 0; k < pyramid->count; k++) {
        size_t inner = pyramid->tiers[k].blocks.points.n - 2,
               block_size = (size_t)NF_FIRST_BLOCK << k;
        standardise(&pyramid->tiers[k], exempt->least_noise, squares);
        double most = exempt->smooth_noise ? INFINITY : MOST_GROWTH * of_noise;
        of_noise =
            fmax(1, fmin(most, nf_rough_quantile(squares, inner, 0.5) / MEDIAN_OF_CHI_SQUARE));
        /* Few x values give a noisy denominator. */
        double df = 3 * (double)block_size, rarest = 2 * log((double)inner) + MARGIN;
        double threshold = of_noise * df / 2 * expm1(2 * rarest / df);
        float size = k ? (float)block_size / NODES_PER_FEATURE : 1;
        for (size_t i = 0, jump = 0; i < inner; i++) {
            if (squares[i] <= threshold)
                continue;
            while (jump < exempt->jump_count && exempt->jumps[jump] <= i * block_size)
                jump++;
            if (jump < exempt->jump_count && exempt->jumps[jump] < (i + 3) * block_size)
                continue;
            if (node_size[i << k] > size &&
                is_few_outliers(distinct, i * block_size, 3 * block_size))
                continue;
            for (size_t block = i << k; block < (i + 3) << k; block++)
                node_size[block] = NF_MIN(node_size[block], size);
        }
    }
    nf_release(run, mark);
    return NF_OK;
}

void nf_resolve_wiggles(const nf_rows *distinct, const nf_tier *first_tier, float *node_size) {
    enum { POINTS = 3 * NF_FIRST_BLOCK, BLOCKS_BESIDE = 3 };
    static const double QUIETEST = 0.1, LOUDER = 30, ONE_WAY_SHARE = 0.65;
    size_t blocks = first_tier->blocks.points.n;
    double loud = LOUDER * nf_rough_quantile(first_tier->noise, blocks, QUIETEST);
    for (size_t block = 1; block + 1 < blocks; block++) {
        if (first_tier->noise[block] <= loud)
            continue;
        size_t one_way = 0;
        for (size_t i = 0; i + 3 < POINTS; i++)
            one_way += nf_bends_one_way(distinct, (block - 1) * NF_FIRST_BLOCK + i);
        for (size_t near = block - NF_MIN(block, BLOCKS_BESIDE);
             (double)one_way > ONE_WAY_SHARE * (POINTS - 3) &&
             near < NF_MIN(blocks, block + BLOCKS_BESIDE + 1);
             near++)
            node_size[near] = 1;
    }
}
