/* Finds the rows near a target. Built for each instruction set (base/vector.h). */
#ifndef NF_SURFACE_SEARCH_SIMD_H
#define NF_SURFACE_SEARCH_SIMD_H

#include "base/sort.h"
#include "base/vector.h"
#include "surface/loops.h"

/* Runs the statement with AXES a constant, so that loops over it unroll. */
#define FOR_AXES(axes, statement)                                                                  \
    do {                                                                                           \
        if ((axes) == 2) {                                                                         \
            enum { AXES = 2 };                                                                     \
            statement;                                                                             \
        } else if ((axes) == 3) {                                                                  \
            enum { AXES = 3 };                                                                     \
            statement;                                                                             \
        } else if ((axes) == 4) {                                                                  \
            enum { AXES = 4 };                                                                     \
            statement;                                                                             \
        } else {                                                                                   \
            enum { AXES = 1 };                                                                     \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

/* A node whose squared diagonal is this share of the squared radius is scanned, not opened. */
static const double SCANNED_WIDTH = 0.04;
/* Distances to boxes and to rows round differently. */
static const double BOX_ROUNDING = 1e-14;

/* Writes the chosen lanes side by side, and may scribble on the rest of a vector. */
NF_INLINE size_t store_chosen(double *to, vec values, unsigned chosen) {
#if NF_LANES == 8
    vec_store(to, _mm512_maskz_compress_pd((__mmask8)chosen, values));
    return (size_t)__builtin_popcount(chosen);
#else
    size_t count = 0;
    NF_UNROLL
    for (int lane = 0; lane < NF_LANES; lane++) {
        to[count] = values[lane];
        count += chosen >> lane & 1;
    }
    return count;
#endif
}

/* 0 in the first `count` lanes and infinity in the rest. */
NF_INLINE vec past_the_end(size_t count) {
    static const double RAMP[] = {0,        0,        0,        0,        0,        0,
                                  0,        0,        INFINITY, INFINITY, INFINITY, INFINITY,
                                  INFINITY, INFINITY, INFINITY, INFINITY};
    return vec_load(RAMP + 8 - NF_MIN(count, 8));
}

/* A centre as vectors, which stay in registers. */
typedef struct ruler {
    const double *x[NF_AXES];
    vec at[NF_AXES], per_unit[NF_AXES];
} ruler;

NF_INLINE void set_ruler(ruler *self, const nf_centre *centre, int axes) {
    NF_UNROLL
    for (int axis = 0; axis < axes; axis++) {
        self->x[axis] = centre->tree->x[axis];
        self->at[axis] = vec_all(centre->at[axis]);
        self->per_unit[axis] = vec_all(centre->per_unit[axis]);
    }
}

/* Of rows i on; infinite from `end` on. Subtracting before scaling keeps a far origin harmless. */
NF_INLINE vec squared_distance(const ruler *self, size_t i, size_t end, int axes, vec *offset) {
    vec sum = past_the_end(end - i);
    NF_UNROLL
    for (int axis = 0; axis < axes; axis++) {
        offset[axis] = vec_load(self->x[axis] + i) - self->at[axis];
        vec scaled = offset[axis] * self->per_unit[axis];
        sum += scaled * scaled;
    }
    return sum;
}

NF_INLINE void append_stretch(nf_stretch *list, size_t *count, const nf_kd_node *node) {
    bool joins = *count && list[*count - 1].end == node->begin;
    list[*count].begin = node->begin;
    *count += !joins;
    list[*count - 1].end = node->end;
}

NF_INLINE void cover_axes(const nf_centre *centre, nf_cover *result, int axes) {
    nf_cover cover = {result->inner, result->outer, result->all, result->rim, 0, 0, 0, 0};
    double inner = cover.inner * (1 - BOX_ROUNDING), outer = cover.outer * (1 + BOX_ROUNDING);
    double small = SCANNED_WIDTH * outer;
    for (const nf_kd_node *node = centre->tree->root; node;) {
        double nearest = 0, farthest = 0, diagonal = 0;
        NF_UNROLL
        for (int axis = 0; axis < axes; axis++) {
            double before = (node->box.low[axis] - centre->at[axis]) * centre->per_unit[axis];
            double beyond = (centre->at[axis] - node->box.high[axis]) * centre->per_unit[axis];
            double near = NF_MAX(before, beyond), far = NF_MIN(before, beyond);
            near = 0.5 * (near + fabs(near));
            nearest += near * near;
            farthest += far * far;
            diagonal += (before + beyond) * (before + beyond);
        }
        if (nearest <= outer) {
            if (farthest >= inner) {
                if (node->children && diagonal > small) {
                    node = node->children;
                    continue;
                }
                append_stretch(cover.rim, &cover.rim_count, node);
                cover.rim_rows += nf_kd_size(node);
            }
            append_stretch(cover.all, &cover.all_count, node);
            cover.rows += nf_kd_size(node);
        }
        node = node->after;
    }
    *result = cover;
}

static void find_cover(const nf_centre *centre, nf_cover *cover) {
    FOR_AXES(centre->tree->axes, cover_axes(centre, cover, AXES));
}

NF_INLINE size_t list_between(vec values, double low, double high, double *to, size_t *below) {
    unsigned lower = vec_bits(values < low);
    *below += (size_t)__builtin_popcount(lower);
    return store_chosen(to, values, vec_bits(values <= high) & ~lower);
}

NF_INLINE size_t distances_axes(const nf_centre *centre, const nf_cover *cover, double *listed,
                                size_t *nearer, int axes) {
    ruler from;
    set_ruler(&from, centre, axes);
    double inner = cover->inner, outer = cover->outer;
    size_t count = 0, below = cover->rows - cover->rim_rows;
    for (size_t s = 0; s < cover->rim_count; s++) {
        for (size_t i = cover->rim[s].begin, end = cover->rim[s].end; i < end; i += NF_LANES) {
            vec offset[NF_AXES], squared = squared_distance(&from, i, end, axes, offset);
            count += list_between(squared, inner, outer, listed + count, &below);
        }
    }
    *nearer = below;
    return count;
}

static size_t list_distances(const nf_centre *centre, const nf_cover *cover, double *listed,
                             size_t *nearer) {
    FOR_AXES(centre->tree->axes, return distances_axes(centre, cover, listed, nearer, AXES));
}

/* The greatest value with at most `rank` below it, without a branch. */
NF_INLINE double select_by_counting(double *values, size_t count, size_t rank) {
    vec best = {0};
    vec_store(values + count, vec_all(INFINITY));
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec candidates = vec_load(values + i);
        ivec below = {0};
        for (size_t j = 0; j < count; j++)
            below -= values[j] < candidates;
        best = vec_max(best, vec_keep(below <= (int64_t)rank, candidates));
    }
    return vec_greatest(best);
}

/* Squared distances in a thin shell are close to uniform, so the rank tells where to look. */
static double select_distance(double *listed, double *spare, size_t count, size_t rank, double low,
                              double high) {
    enum { COUNTED = 4 * NF_LANES + 8 };
    while (count > COUNTED) {
        double share = ((double)rank + 0.5) / (double)count, slack = 1.5 / sqrt((double)count);
        double from = low + (share - slack) * (high - low);
        double to = low + (share + slack) * (high - low);
        size_t kept = 0, below = 0;
        vec_store(listed + count, vec_all(INFINITY));
        for (size_t i = 0; i < count; i += NF_LANES)
            kept += list_between(vec_load(listed + i), from, to, spare + kept, &below);
        if (rank < below || rank >= below + kept || kept == count)
            return nf_select(listed, count, rank);
        double *emptied = listed;
        listed = spare, spare = emptied;
        count = kept, rank -= below, low = from, high = to;
    }
    return select_by_counting(listed, count, rank);
}

#endif
