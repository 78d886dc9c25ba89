/* Finds which neighbouring targets of a batch make a tile. */
#include "base/vector.h"
#include "local/plan.h"

/* How far apart a tile's targets may be, in bandwidths: the expansion loses
 * precision with the kernel's degree. */
static const double TILE_WIDTH = 0.5, LOW_DEGREE_TILE_WIDTH = 1, UNIFORM_TILE_WIDTH = 1.7;

/* With fewer targets in a group, or a window of fewer rows, each target's own sums are as quick. */
enum { LEAST_GROUP = 8, MOST_GROUPS = NF_BATCH / LEAST_GROUP, LEAST_WIDE = 512 };

NF_INLINE void bound_rows(const int32_t *rows, size_t count, size_t *least, size_t *greatest) {
    ivec32 low, high, next;
    memcpy(&low, rows, sizeof low);
    high = low;
    for (size_t i = NF_LANES; i < count; i += NF_LANES) {
        memcpy(&next, rows + i, sizeof next);
        low ^= (low ^ next) & (next < low);
        high ^= (high ^ next) & (next > high);
    }
    *least = (size_t)vec_least(__builtin_convertvector(low, vec));
    *greatest = (size_t)vec_greatest(__builtin_convertvector(high, vec));
}

NF_INLINE void bound_edges(const int32_t *rows, size_t count, bool ascending, size_t *least,
                           size_t *greatest) {
    if (ascending)
        *least = (size_t)rows[0], *greatest = (size_t)rows[count - 1];
    else
        bound_rows(rows, count, least, greatest);
}

NF_INLINE double tile_width(const nf_plan *plan) {
    if (plan->job.window.kernel == NF_UNIFORM)
        return UNIFORM_TILE_WIDTH;
    return plan->shape.inner && plan->shape.outer <= 1 ? LOW_DEGREE_TILE_WIDTH : TILE_WIDTH;
}

/* How many rows at an edge of such a window may weigh too little to matter. */
NF_INLINE size_t slight_rows(const nf_plan *plan, size_t window) {
    static const double SHARE_BY_SMOOTHNESS[] = {0, 0, 1e-4, 9e-4}, GAUSSIAN_SHARE = 1.0 / 16;
    enum { MOST_SLIGHT = 128 }; /* more would save no time */
    if (!plan->shape.inner)
        return window < LEAST_WIDE ? 0 : (size_t)(GAUSSIAN_SHARE * (double)window);
    return NF_MIN((size_t)(SHARE_BY_SMOOTHNESS[plan->shape.outer] * (double)window), MOST_SLIGHT);
}

NF_INLINE bool ascend(const int32_t *rows, size_t count) {
    ivec32 fall = {0}, own, next;
    for (size_t i = 0; i < count; i += NF_LANES) {
        size_t from = NF_MIN(i, count - NF_LANES - 1);
        memcpy(&own, rows + from, sizeof own), memcpy(&next, rows + from + 1, sizeof next);
        fall |= next < own;
    }
    return !vec_bits(__builtin_convertvector(fall, ivec));
}

/* Judges a tile by its two ends, which costs little and is nearly always right. */
NF_INLINE bool might_tile(const nf_plan *plan, const nf_batch *batch, size_t first, size_t count,
                          bool may_group, size_t *group) {
    size_t last = first + count - 1;
    if (batch->at[last] - batch->at[first] >
            tile_width(plan) * NF_MIN(batch->bandwidth[first], batch->bandwidth[last]) ||
        batch->begin[last] >= batch->end[first])
        return false;
    int32_t moved =
        NF_MAX(batch->begin[last] - batch->begin[first], batch->end[last] - batch->end[first]);
    size_t slight = slight_rows(plan, (size_t)(batch->end[first] - batch->begin[first]));
    *group = 0;
    if (may_group && slight >= LEAST_GROUP) {
        int32_t most =
            plan->kinked ? NF_MAX(moved, batch->middle[last] - batch->middle[first]) : moved;
        size_t size = NF_MIN(slight * count / (size_t)NF_MAX(most, 1), NF_MIN(count, MOST_TILED)) /
                      NF_LANES * NF_LANES;
        if (size >= LEAST_GROUP && ascend(batch->begin + first, count) &&
            ascend(batch->end + first, count))
            *group = size;
    }
    return *group || (count <= MOST_TILED && moved <= MOST_FRINGE);
}

static bool form_tile(const nf_plan *plan, const nf_batch *batch, size_t first, size_t count,
                      size_t group, tile *targets) {
    *targets = (tile){.first = first, .count = count, .group = group};
    bound_edges(batch->begin + first, count, group, &targets->lowest, &targets->begin);
    bound_edges(batch->end + first, count, group, &targets->end, &targets->highest);
    targets->least_middle = targets->greatest_middle = targets->begin;
    if (plan->kinked)
        bound_edges(batch->middle + first, count, true, &targets->least_middle,
                    &targets->greatest_middle);
    vec least = vec_all(INFINITY), greatest = {0};
    for (size_t i = first; i < first + count; i += NF_LANES) {
        least = vec_min(least, vec_load(batch->bandwidth + i));
        greatest = vec_max(greatest, vec_load(batch->bandwidth + i));
    }
    targets->least_bandwidth = vec_least(least);
    targets->greatest_bandwidth = vec_greatest(greatest);
    if (targets->begin >= targets->end || targets->least_middle < targets->begin ||
        targets->greatest_middle > targets->end)
        return false;
    if (!group && (targets->begin - targets->lowest > MOST_FRINGE ||
                   targets->highest - targets->end > MOST_FRINGE ||
                   targets->greatest_middle - targets->least_middle > MOST_FRINGE))
        return false;

    if (plan->job.window.kernel == NF_GAUSSIAN) {
        targets->origin = batch->at[first] + (batch->at[first + count - 1] - batch->at[first]) / 2;
        targets->scale =
            NF_GAUSSIAN_UNIT * (targets->least_bandwidth + targets->greatest_bandwidth) / 2;
        return targets->greatest_bandwidth <= MOST_BANDWIDTH_RATIO * targets->least_bandwidth;
    }
    /* Centring v on the rows keeps the Gram matrix well conditioned at a boundary too. */
    double low = plan->job.rows.x[targets->lowest], high = plan->job.rows.x[targets->highest - 1];
    targets->origin = low + (high - low) / 2;
    targets->scale = NF_MAX(high - targets->origin, targets->origin - low);
    if (targets->scale == 0)
        targets->scale = targets->least_bandwidth;
    return true;
}

/* The longest tile from `first` on, of at most `count` targets. */
static bool find_tile(const nf_plan *plan, const nf_batch *batch, size_t first, size_t count,
                      bool may_group, tile *targets) {
    for (size_t group; count > 0;
         count = NF_MAX(count * 3 / 4 / NF_LANES * NF_LANES, count > MOST_TILED ? MOST_TILED : 0))
        if (might_tile(plan, batch, first, count, may_group, &group) &&
            form_tile(plan, batch, first, count, group, targets))
            return targets->least_bandwidth > 0;
    return false;
}
