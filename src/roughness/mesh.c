#include "roughness/mesh.h"

#include <float.h>
#include <math.h>

#include "base/sort.h"
#include "errors/distinct.h"
#include "roughness/jumps.h"

enum { PROBES = 31 };

/* Without features, the mesh has NODE_FACTOR × √d nodes, within these limits. */
static const double NODE_FACTOR = 4.5;
static const double FEWEST_NODES = 50;
static const double MOST_NODES = 256;
/* Features may add so many nodes, and one more for this many x values. */
static const double FEATURE_NODES = 1000, POINTS_PER_EXTRA_NODE = 200;
/* A node spans at most this many even shares of the range. It is irrational, so that evenly spaced
 * rows do not fall on the limit. */
static const double WIDEST_NODE = M_PI / 2;
/* Noise below this share of the spread of y, or of a jump, is taken for none. */
static const double NO_NOISE = 1e-6;

/* The variance, for a row of typical precision, below which nothing is noise. */
static double least_noise(const nf_rows *distinct) {
    double y[PROBES], precision[PROBES];
    for (size_t i = 0; i < PROBES; i++) {
        y[i] = distinct->y[i * (distinct->n - 1) / (PROBES - 1)];
        precision[i] = nf_weight_of(distinct, i * (distinct->n - 1) / (PROBES - 1));
    }
    double middle = nf_median(y, PROBES);
    for (size_t i = 0; i < PROBES; i++)
        y[i] = fabs(y[i] - middle);
    double least = NO_NOISE * nf_median(y, PROBES) + 4 * DBL_EPSILON * fabs(middle);
    return least * least * nf_median(precision, PROBES);
}

/* Noise bends a series one way and then the other. A curve without any keeps bending the same way,
 * or not at all. */
static bool is_noiseless(const nf_rows *distinct, double least_noise, size_t jumps) {
    static const double ONE_WAY_SHARE = 0.85;
    if (distinct->n < PROBES + 3)
        return false;
    size_t one_way = 0, flat = 0;
    for (size_t k = 0; k < PROBES; k++) {
        size_t first = k * (distinct->n - 4) / (PROBES - 1);
        bool straight = nf_mean_squared_contrast(distinct, first + 1, first + 3) <= least_noise;
        one_way += straight ? distinct->y[first] != distinct->y[first + 3]
                            : nf_bends_one_way(distinct, first);
        flat += straight;
    }
    /* A y that is mostly 0 is flat in most places too. */
    double share = (double)(flat + jumps >= PROBES ? NF_MAX(flat, one_way) : one_way) / PROBES;
    return share > ONE_WAY_SHARE;
}

typedef struct cutting {
    const float *node_size; /* by block; NULL for `usual` throughout */
    size_t blocks;
    double usual, fewest; /* x values in a node */
    double widest;
    const uint32_t *jumps;
    size_t jump_count;
} cutting;

/* Where the cutting has got to. */
typedef struct progress {
    size_t begin, next_jump;
    double spare; /* the fraction of an x value that the last node left over */
} progress;

/* A window cannot cross a jump, so the nodes shrink toward one as the windows do. */
static double room_between_jumps(const cutting *rule, progress *at) {
    static const double SHARE_OF_DISTANCE = 0.5;
    while (at->next_jump < rule->jump_count && rule->jumps[at->next_jump] <= at->begin)
        at->next_jump++;
    double behind = at->next_jump ? (double)(at->begin - rule->jumps[at->next_jump - 1]) : INFINITY;
    double ahead = at->next_jump < rule->jump_count
                       ? (double)(rule->jumps[at->next_jump] - at->begin)
                       : INFINITY;
    return fmax(1, floor(SHARE_OF_DISTANCE * fmin(behind + 1, ahead / (1 + SHARE_OF_DISTANCE))));
}

/* Where the node that starts at `begin` ends. An x value at an end of the data, or at the edge of a
 * gap, stands alone, so that the mesh reaches as far as the rows do. */
static size_t node_end(const nf_rows *distinct, const cutting *rule, progress *at) {
    const double *x = distinct->x;
    size_t n = distinct->n, begin = at->begin;
    double size = rule->usual;
    for (size_t block = begin / NF_FIRST_BLOCK;
         block < rule->blocks && (double)(block * NF_FIRST_BLOCK) < (double)begin + size; block++)
        if (rule->node_size[block] < size)
            size = NF_MAX(rule->node_size[block], (double)(block * NF_FIRST_BLOCK) - (double)begin);
    size = NF_MAX(size, rule->fewest) + at->spare;
    size = rule->jump_count ? fmin(size, room_between_jumps(rule, at)) : size;
    at->spare = size - floor(size);
    size_t end = NF_MIN(n, begin + (size_t)size);
    if (x[end - 1] - x[begin] > rule->widest)
        end = begin + nf_count_up_to(x + begin, end - begin, x[begin] + rule->widest);
    if (begin == 0 || x[begin] - x[begin - 1] > rule->widest)
        end = begin + 1;
    else if (end > begin + 1 && (end == n || x[end] - x[end - 1] > rule->widest))
        end--;
    return end;
}

/* Gives the number of nodes, and only that if `cut` is NULL. */
static size_t cut_nodes(const nf_rows *distinct, const cutting *rule, uint32_t *cut) {
    size_t count = 0;
    for (progress at = {0}; at.begin < distinct->n; count++) {
        if (cut)
            cut[count] = (uint32_t)at.begin;
        at.begin = node_end(distinct, rule, &at);
    }
    if (cut)
        cut[count] = (uint32_t)distinct->n;
    return count;
}

/* Gives up the finest features until the nodes are few enough. */
static double least_node_size(const cutting *rule, double most_nodes) {
    double fewest = 1;
    while (fewest < rule->usual) {
        double extra = 0;
        for (size_t block = 0; block < rule->blocks; block++)
            if (rule->node_size[block] < (float)rule->usual)
                extra += NF_FIRST_BLOCK / NF_MAX(fewest, rule->node_size[block]);
        if (extra <= most_nodes)
            break;
        fewest *= M_SQRT2;
    }
    return fmin(fewest, rule->usual);
}

static nf_code follow_structure(nf_run *run, const nf_tied_rows *data, double nodes, bool serial,
                                nf_mesh *mesh, cutting *rule) {
    const nf_rows *distinct = &data->distinct.points;
    nf_cycle *cycle = &mesh->cycle;
    float *node_size;
    rule->blocks = distinct->n / NF_FIRST_BLOCK;
    uint32_t *jumps;
    NF_NEW(run, node_size, rule->blocks);
    NF_NEW(run, jumps, NF_JUMPS_PER_BLOCK * rule->blocks);
    rule->jumps = jumps;
    for (size_t block = 0; block < rule->blocks; block++)
        node_size[block] = INFINITY;
    nf_block *mark = nf_mark(run);
    nf_pyramid pyramid;
    NF_TRY(nf_pyramid_build(run, &data->distinct, (size_t)nodes / 4, &pyramid));
    if (pyramid.count)
        rule->jump_count = nf_find_jumps(distinct, pyramid.tiers, mesh->least_noise, jumps);
    mesh->noiseless = is_noiseless(distinct, mesh->least_noise, rule->jump_count);
    for (size_t i = 0; i < rule->jump_count; i++) {
        double least = NO_NOISE * (distinct->y[jumps[i]] - distinct->y[jumps[i] - 1]);
        mesh->least_noise =
            fmax(mesh->least_noise, least * least * nf_weight_of(distinct, jumps[i]));
    }
    nf_no_features exempt = {mesh->least_noise, serial, jumps, rule->jump_count};
    NF_TRY(nf_resolve_features(run, distinct, &pyramid, &exempt, node_size));
    if (pyramid.count && !serial)
        nf_resolve_wiggles(distinct, pyramid.tiers, node_size);
    NF_TRY(nf_find_cycle(run, distinct, &pyramid, cycle));
    nf_release(run, mark);
    rule->node_size = node_size;
    rule->fewest = least_node_size(rule, (mesh->noiseless ? nodes : FEATURE_NODES) +
                                             (double)distinct->n / POINTS_PER_EXTRA_NODE);
    if (cycle->period > 0)
        rule->widest = fmin(rule->widest, cycle->step);
    return NF_OK;
}

nf_code nf_mesh_build(nf_run *run, const nf_rows *rows, const nf_mesh_request *request,
                      nf_mesh *mesh) {
    nf_tied_rows data = {.rows = rows, .variance = request->variance};
    NF_TRY(nf_weigh_distinct(run, &data));
    const nf_rows *distinct = &data.distinct.points;
    *mesh = (nf_mesh){.origin = distinct->x[distinct->n / 2],
                      .rows = (double)rows->n,
                      .distinct = (double)distinct->n,
                      .least_noise = least_noise(distinct)};
    double nodes = request->nodes ? (double)request->nodes
                   : request->serial
                       ? (double)nf_serial_nodes(mesh->distinct)
                       : fmax(FEWEST_NODES, fmin(NODE_FACTOR * sqrt(mesh->distinct), MOST_NODES));
    cutting rule = {.usual = fmax(1, mesh->distinct / nodes),
                    .fewest = 1,
                    .widest =
                        WIDEST_NODE * (distinct->x[distinct->n - 1] - distinct->x[0]) / nodes};
    if (!request->nodes)
        NF_TRY(follow_structure(run, &data, nodes, request->serial, mesh, &rule));
    uint32_t *cut;
    mesh->count = cut_nodes(distinct, &rule, NULL);
    NF_NEW(run, cut, mesh->count + 1);
    NF_NEW(run, mesh->nodes, mesh->count);
    cut_nodes(distinct, &rule, cut);
    NF_TRY(nf_pool_nodes(run, &data, cut, mesh->origin, mesh->count, mesh->nodes));
    for (size_t i = 0; i < mesh->count; i++) {
        size_t block = cut[i] / NF_FIRST_BLOCK;
        mesh->nodes[i].in_feature = block < rule.blocks && rule.node_size[block] < rule.usual;
    }
    for (size_t i = 0, jump = 0; jump < rule.jump_count; jump++) {
        while (cut[i + 1] < rule.jumps[jump])
            i++;
        mesh->nodes[i].before_jump = cut[i + 1] == rule.jumps[jump];
        if (mesh->nodes[i].before_jump && i > 0 && i + 2 < mesh->count)
            mesh->nodes[i].contrast = mesh->nodes[i - 1].contrast,
            mesh->nodes[i + 1].contrast = mesh->nodes[i + 2].contrast;
    }
    return NF_OK;
}

nf_code nf_mesh_profile(nf_run *run, const nf_mesh *mesh, double **values, nf_profile *profile) {
    double *offset;
    NF_NEW(run, offset, 3 * mesh->count);
    for (size_t i = 0; i < mesh->count; i++)
        offset[i] = mesh->nodes[i].offset;
    *values = offset + mesh->count;
    *profile = (nf_profile){mesh->count, mesh->origin, offset, .value = *values};
    return NF_OK;
}

size_t nf_serial_nodes(double distinct) {
    static const double FEWEST = 40, FACTOR = 2.5;
    return (size_t)fmax(FEWEST, fmin(FACTOR * sqrt(distinct), MOST_NODES));
}
