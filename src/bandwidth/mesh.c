#include "bandwidth/mesh.h"

#include "base/parallel.h"
#include "base/sort.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Level k pools the sites in groups of 2^k. */
enum {
    FINER_LEVELS = 2, /* structure that shows at one level is resolved this many below */
    MARGIN = 2,       /* and this many groups to each side */
    NOISE_LEVEL = 6,  /* groups take their noise from at least this level */
    BLOCK_GROWTH = 16
};

/* The bins that a featureless sample is cut into, by count and by width. The second is irrational
 * so that evenly spaced rows do not land on a cut. */
static const double COUNT_BINS = 128;
static const double WIDTH_BINS = 20 * M_PI;
/* The noise is averaged over this × rows^0.55 rows to each side. */
static const double NOISE_REACH = 3;
/* Noise below this share of the spread of y would be lost in the rounding of the fits. */
static const double LEAST_NOISE = 1e-7;

/* Among counts, a group that expects fewer events than this makes each one look like structure. */
static const double LEAST_EVENTS = 4;

/* The groups of one level. */
typedef struct level {
    int height;
    nf_rows groups;
    double *x, *w, *y, *noise;
    double *contrast;
    double rounding; /* in y */
} level;

static void pool_pairs(const nf_rows *from, double origin, level *to) {
    size_t count = (from->n + 1) / 2;
    for (size_t i = 0; i < count; i++) {
        size_t a = 2 * i, b = NF_MIN(a + 1, from->n - 1);
        double weight = nf_weight_of(from, a) + (a == b ? 0 : nf_weight_of(from, b));
        double share = nf_weight_of(from, b) / weight;
        to->x[i] = from->x[a] - origin + share * (from->x[b] - from->x[a]);
        to->y[i] = from->y[a] + share * (from->y[b] - from->y[a]);
        to->w[i] = weight;
    }
    to->groups = (nf_rows){.n = count, .x = to->x, .w = to->w, .y = to->y};
    to->height++;
}

/* Mean noise in groups of `size`. May work in place. */
static void pool_noise(const double *noise, size_t count, size_t size, double *pooled) {
    for (size_t group = 0; group < nf_chunk_count(count, size); group++) {
        size_t end = NF_MIN(count, (group + 1) * size), begin = end - NF_MIN(size, end);
        double sum = 0;
        for (size_t i = begin; i < end; i++)
            sum += noise[i];
        pooled[group] = sum / (double)(end - begin);
    }
}

/* Lowers the cap of the sites near any block of groups whose contrasts plainly outdo the
 * noise. Long blocks catch structure that is faint but widespread. */
static void cap_rough_blocks(const level *at, size_t block, double multiplier, size_t sites,
                             uint8_t *cap) {
    size_t count = at->groups.n, capped = 0;
    int noise_shift = NF_MAX(0, NOISE_LEVEL - at->height);
    uint8_t height = (uint8_t)NF_MAX(0, at->height - FINER_LEVELS);
    /* The tail bound of a χ² mean (Laurent and Massart 2000), allowing for the contrasts' overlap.
     * Noise passes it once in `count` blocks, which adds only a few nodes. */
    double surprise = log((double)count) / (double)block;
    double limit = multiplier * (1 + 3 * sqrt(surprise) + 1.2 * surprise);
    for (size_t start = 1; start + 1 < count; start += block) {
        size_t end = NF_MIN(count - 1, start + block), begin = end - block;
        double contrast = 0, noise = 0;
        for (size_t i = begin; i < end; i++) {
            contrast += at->contrast[i];
            noise += at->noise[i >> noise_shift] + at->rounding * at->rounding * at->w[i];
        }
        if (!(contrast > limit * noise))
            continue;
        size_t site = NF_MAX(capped, (begin - NF_MIN(begin, MARGIN)) << at->height);
        for (capped = NF_MIN(sites, (end + MARGIN) << at->height); site < capped; site++)
            cap[site] = NF_MIN(cap[site], height);
    }
}

/* The highest level at which each site may be pooled, up to `top`. */
static nf_code find_caps(nf_run *run, const nf_rows *means, const double *noise, double least_noise,
                         double multiplier, double rounding, int top, uint8_t *cap) {
    memset(cap, top, means->n);
    if (top == 0)
        return NF_OK;
    nf_block *mark = nf_mark(run);
    level at = {.groups = *means, .rounding = rounding};
    size_t pairs = (means->n + 1) / 2;
    NF_NEW(run, at.x, pairs);
    NF_NEW(run, at.w, pairs);
    NF_NEW(run, at.y, pairs);
    NF_NEW(run, at.contrast, pairs);
    NF_NEW(run, at.noise, nf_chunk_count(means->n, 1 << NOISE_LEVEL));
    pool_noise(noise, means->n, 1 << NOISE_LEVEL, at.noise);
    while (at.height + 1 < top + FINER_LEVELS) {
        nf_rows below = at.groups;
        pool_pairs(&below, at.height == 0 ? means->x[means->n / 2] : 0, &at);
        if (at.height > NOISE_LEVEL)
            pool_noise(at.noise, below.n, 2, at.noise);
        nf_squared_contrasts(&at.groups, 1, NF_MAX(at.groups.n, 2) - 2, 1, at.contrast + 1);
        for (size_t i = 1; least_noise > 0 && i + 1 < at.groups.n; i++)
            at.contrast[i] = at.w[i] < LEAST_EVENTS * least_noise ? 0 : at.contrast[i];
        for (size_t block = 1; block + 2 <= at.groups.n; block *= BLOCK_GROWTH)
            cap_rough_blocks(&at, block, multiplier, means->n, cap);
    }
    nf_release(run, mark);
    return NF_OK;
}

/* Lists the first site of each bin, then the number of sites. Gives the number of bins. */
static size_t cut_bins(const nf_rows *means, const uint8_t *cap, uint32_t *first) {
    double width = (means->x[means->n - 1] - means->x[0]) / WIDTH_BINS;
    size_t count = 0;
    for (size_t site = 0; site < means->n;) {
        size_t begin = site++;
        first[count++] = (uint32_t)begin;
        while (site < means->n && site - begin < (size_t)1 << NF_MIN(cap[begin], cap[site]) &&
               means->x[site] - means->x[begin] < width)
            site++;
    }
    first[count] = (uint32_t)means->n;
    return count;
}

/* Leaves σ² in own_variance and the number of rows in variance. `rank` gets the rows before the
 * middle of each node. */
static nf_code fill_nodes(nf_run *run, const nf_sites *sites, const double *noise,
                          const uint32_t *first, nf_mesh *mesh, double **weights, double **rank) {
    const nf_rows *means = &sites->means;
    size_t count = mesh->nodes.n;
    double *x, *y, *w;
    NF_NEW(run, x, count);
    NF_NEW(run, y, count);
    NF_NEW(run, w, count);
    NF_NEW(run, *rank, count);
    NF_NEW(run, mesh->variance, count);
    NF_NEW(run, mesh->own_variance, count);
    for (size_t node = 0; node < count; node++) {
        size_t begin = first[node], end = first[node + 1];
        double weight = 0, sum_x = 0, sum_y = 0, sum_noise = 0;
        for (size_t site = begin; site < end; site++) {
            weight += nf_weight_of(means, site);
            sum_x += nf_weight_of(means, site) * (means->x[site] - means->x[begin]);
            sum_y += nf_weight_of(means, site) * (means->y[site] - means->y[begin]);
            sum_noise += (double)nf_site_rows(sites, site) * noise[site];
        }
        double before = (double)nf_site_begin(sites, begin);
        double rows = (double)nf_site_begin(sites, end) - before;
        x[node] = (means->x[begin] - mesh->origin + sum_x / weight) / mesh->range;
        x[node] = node > 0 ? NF_MAX(x[node], x[node - 1]) : x[node];
        y[node] = means->y[begin] + sum_y / weight;
        w[node] = weight;
        (*rank)[node] = before + rows / 2;
        mesh->variance[node] = rows;
        mesh->own_variance[node] = sum_noise / rows;
    }
    mesh->nodes = (nf_rows){.n = count, .x = x, .w = w, .y = y, .responses = 1};
    *weights = w;
    return NF_OK;
}

/* The interquartile range of some of the y, or failing that the range of all; 1 for constant y. */
static double spread_of(const nf_rows *means) {
    enum { PROBES = 33 };
    double probe[PROBES], range = 0;
    for (size_t i = 0; i < PROBES; i++)
        probe[i] = means->y[i * (means->n - 1) / (PROBES - 1)];
    double spread = nf_select(probe, PROBES, 3 * PROBES / 4);
    spread -= nf_select(probe, PROBES, PROBES / 4);
    for (size_t i = 0; spread == 0 && i < means->n; i++)
        range = fmax(range, fabs(means->y[i] - means->y[0]));
    return spread > 0 ? spread : range > 0 ? range : 1;
}

/* Averages the noise over nearby rows, and turns it into the variance of each node's mean. */
static nf_code finish_variances(nf_run *run, double rows, double least_noise, double multiplier,
                                double rounding, double *weights, const double *rank,
                                nf_mesh *mesh) {
    nf_block *mark = nf_mark(run);
    size_t count = mesh->nodes.n;
    double *noise, heaviest = 0;
    NF_NEW(run, noise, count);
    for (size_t node = 0; node < count; node++) {
        mesh->variance[node] /= rows;
        heaviest = NF_MAX(heaviest, weights[node]);
    }
    nf_local_job job = {.rows = {.n = count,
                                 .x = rank,
                                 .w = mesh->variance,
                                 .y = mesh->own_variance,
                                 .responses = 1},
                        .window.bandwidth = NOISE_REACH * pow(rows, 0.55),
                        .at = rank,
                        .targets = count};
    NF_TRY(nf_local_fit(run, &job, &(nf_local_fits){.estimate = noise}));
    for (size_t node = 0; node < count; node++) {
        double blur = rounding + 8 * DBL_EPSILON * fabs(mesh->nodes.y[node]);
        double least = blur * blur, scale = multiplier / weights[node];
        mesh->variance[node] = fmax(least, scale * NF_MAX(noise[node], least_noise));
        /* Else nothing would count against a narrow window in a run of zero counts. */
        mesh->own_variance[node] =
            fmax(least, scale * NF_MAX(mesh->own_variance[node], least_noise / 2));
        weights[node] /= heaviest;
    }
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_mesh_build(nf_run *run, const nf_sites *sites, const double *noise, double least_noise,
                      double multiplier, nf_mesh *mesh) {
    enum { TIED_ROWS = 3 };
    const nf_rows *means = &sites->means;
    size_t rows = nf_site_begin(sites, means->n);
    *mesh = (nf_mesh){.origin = means->x[means->n / 2],
                      .range = means->x[means->n - 1] - means->x[0],
                      .tied = rows >= TIED_ROWS * means->n};
    int top = 0;
    while ((double)(means->n >> top) > M_SQRT2 * COUNT_BINS)
        top++;
    uint8_t *cap;
    uint32_t *first;
    double *weights, *rank;
    NF_NEW(run, cap, means->n);
    NF_NEW(run, first, means->n + 1);
    double rounding = LEAST_NOISE * spread_of(means);
    NF_TRY(find_caps(run, means, noise, least_noise, multiplier, rounding, top, cap));
    mesh->nodes.n = cut_bins(means, cap, first);
    NF_TRY(fill_nodes(run, sites, noise, first, mesh, &weights, &rank));
    return finish_variances(run, (double)rows, least_noise, multiplier, rounding, weights, rank,
                            mesh);
}

nf_mesh nf_mesh_part(const nf_mesh *mesh, size_t begin, size_t end) {
    nf_mesh part = *mesh;
    part.nodes.n = end - begin;
    part.nodes.x += begin;
    part.nodes.w += begin;
    part.nodes.y += begin;

    part.variance += begin;
    part.own_variance += begin;
    return part;
}
