/* Walks a batch, and fits each stretch of it by a sweep, as a tile or from boxes. What none
 * suits stays pending. Stretches start at whole vectors of targets. */
#include "base/vector.h"
#include "local/plan.h"

/* How far apart a tile's targets may be, in bandwidths: the expansion loses
 * precision with the kernel's degree. */
static const double TILE_WIDTH = 0.5, LOW_DEGREE_TILE_WIDTH = 1, UNIFORM_TILE_WIDTH = 1.7;

struct nf_tile_space {
    running_sums sums;
    group_sums of_groups;
    vec *moments;
};

/* With fewer targets in a group, or a window of fewer rows, each target's own sums are as quick. */
enum { LEAST_GROUP = 16, MOST_GROUPS = NF_BATCH / LEAST_GROUP, LEAST_WIDE = 512 };

static nf_code allocate_tile_space(nf_run *run, const nf_plan *plan, size_t stride,
                                   nf_tile_space **space) {
    size_t most_powers = plan->job.window.kernel == NF_GAUSSIAN
                             ? LONGEST_SERIES + moment_count(plan, 0)
                             : plan->tree.quadrature_nodes;
    size_t length = (NF_MIN(plan->job.rows.n, MOST_FRINGE) + 1 + NF_LANES) *
                    ((most_powers + NF_LANES - 1) / NF_LANES);
    NF_NEW(run, *space, 1);
    running_sums *sums = &(*space)->sums;
    NF_NEW(run, sums->left, length);
    NF_NEW(run, sums->right, length);
    NF_NEW(run, sums->middle, length);
    group_sums *groups = &(*space)->of_groups;
    *groups =
        (group_sums){.length = nf_chunk_count(most_powers + 3, NF_LANES), moment_channels(plan)};
    NF_NEW(run, (*space)->moments, (NF_MIN(plan->job.targets, MOST_TILED) / NF_LANES + 1) * stride);
    return NF_OK;
}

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

NF_INLINE double tile_width(const nf_plan *plan) {
    if (plan->job.window.kernel == NF_UNIFORM)
        return UNIFORM_TILE_WIDTH;
    return plan->shape.inner && plan->shape.outer <= 1 ? LOW_DEGREE_TILE_WIDTH : TILE_WIDTH;
}

/* How many rows at an edge of such a window will, as a rule, weigh too little to matter. */
NF_INLINE size_t slight_rows(const nf_plan *plan, size_t window) {
    static const double SHARE_BY_SMOOTHNESS[] = {0, 0, 1e-4, 6e-4}, GAUSSIAN_SHARE = 1.0 / 16;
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
                          size_t *group) {
    size_t last = first + count - 1;
    if (batch->at[last] - batch->at[first] >
            tile_width(plan) * NF_MIN(batch->bandwidth[first], batch->bandwidth[last]) ||
        batch->begin[last] >= batch->end[first])
        return false;
    int32_t moved =
        NF_MAX(batch->begin[last] - batch->begin[first], batch->end[last] - batch->end[first]);
    size_t slight = slight_rows(plan, (size_t)(batch->end[first] - batch->begin[last]));
    *group = 0;
    if (slight >= LEAST_GROUP) {
        int32_t most =
            plan->kinked ? NF_MAX(moved, batch->middle[last] - batch->middle[first]) : moved;
        size_t size = NF_MIN(slight * count / (size_t)NF_MAX(most, 1), count) / NF_LANES * NF_LANES;
        if (size >= LEAST_GROUP && ascend(batch->begin + first, count) &&
            ascend(batch->end + first, count))
            *group = size;
    }
    return *group || (count <= MOST_TILED && moved <= MOST_FRINGE);
}

static bool form_tile(const nf_plan *plan, const nf_batch *batch, size_t first, size_t count,
                      size_t group, tile *targets) {
    *targets = (tile){.first = first, .count = count, .group = group};
    bound_rows(batch->begin + first, count, &targets->lowest, &targets->begin);
    bound_rows(batch->end + first, count, &targets->end, &targets->highest);
    targets->least_middle = targets->greatest_middle = targets->begin;
    if (plan->kinked)
        bound_rows(batch->middle + first, count, &targets->least_middle, &targets->greatest_middle);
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
                      tile *targets) {
    for (size_t group; count > 0;
         count = NF_MAX(count * 3 / 4 / NF_LANES * NF_LANES, count > MOST_TILED ? MOST_TILED : 0))
        if (might_tile(plan, batch, first, count, &group) &&
            form_tile(plan, batch, first, count, group, targets))
            return targets->least_bandwidth > 0;
    return false;
}

static nf_code fit_tile(nf_run *run, const nf_plan *plan, const solver *constants, nf_batch *batch,
                        const tile *targets, nf_points *points, nf_tile_space **space) {
    size_t stride = moment_offset(plan, moment_channels(plan)), left = 0;
    if (!*space)
        NF_TRY(allocate_tile_space(run, plan, stride, space));
    NF_TRY(gather_tile(run, plan, targets, points, &left));
    vec *moments = (*space)->moments;
    frame local;
    local.scale = vec_all(targets->scale), local.level_error = vec_all(0);
    for (size_t r = 0; r < plan->job.rows.responses; r++)
        local.centre[r] = vec_all(plan->channels[r + 1].values[targets->begin]);
    if (targets->group) {
        group_sums *groups = &(*space)->of_groups;
        if (!groups->values)
            NF_NEW(run, groups->values, 2 * groups->length * groups->channels * MOST_GROUPS);
        fit_wide_tile(plan, constants, batch, targets, points, left, (*space)->sums, *groups,
                      &local, moments);
        return NF_OK;
    }
    for (size_t c = 0; c < moment_channels(plan); c++)
        tile_channel(plan, batch, targets, points, left, c, (*space)->sums,
                     moments + moment_offset(plan, c), stride);
    double inverse = 1 / targets->scale;
    for (size_t i = targets->first; i < targets->first + targets->count;
         i += NF_LANES, moments += stride) {
        local.at = (vec_load(batch->at + i) - targets->origin) * inverse;
        solve_targets(plan, constants, moments, &local, batch, i);
    }
    return NF_OK;
}

/* A narrower tile loses less precision, and takes far less time than direct fits. */
static bool is_worth_halving(const nf_batch *batch, const tile *targets) {
    enum { LEAST_HALVED = 32, TARGETS_PER_DIRECT_FIT = 8 };
    static const double NARROW = 0.06; /* bandwidths; the loss hardly falls below this */
    size_t end = targets->first + targets->count;
    if (targets->count < LEAST_HALVED ||
        batch->at[end - 1] - batch->at[targets->first] <= NARROW * targets->least_bandwidth)
        return false;
    vec pending = {0};
    for (size_t i = targets->first; i < end; i += NF_LANES)
        pending += vec_abs(load_integers(batch->pending + i));
    return TARGETS_PER_DIRECT_FIT * vec_sum(pending) > (double)targets->count;
}

/* Up to how many rows a sweep beats a tile, whose cost grows with the kernel's degree. */
NF_INLINE size_t rows_worth_sweeping(const nf_plan *plan) {
    if (plan->job.window.kernel == NF_GAUSSIAN)
        return MOST_SWEPT;
    return plan->kinked ? 96 : plan->shape.outer ? 64 : 40;
}

/* One vector of targets, whose windows lie within these rows. */
static void fit_alone(const nf_plan *plan, const solver *constants, nf_batch *batch, size_t first,
                      nf_range rows, bool boxed) {
    vec moments[(2 + NF_MOST_RESPONSES + 2 * NF_MOST_VARIANCES) * NF_MOST_TERMS];
    frame local;
    if (boxed)
        sum_boxes(plan, batch, first, &local, moments);
    else
        sweep_targets(plan, batch, first, rows.begin, rows.end, &local, moments);
    solve_targets(plan, constants, moments, &local, batch, first);
}

/* Gives the number of targets that it has fitted. The first few are swept, and show whether such a
 * window needs a flag. */
static size_t fit_even_stretch(const nf_plan *plan, const solver *constants, nf_batch *batch,
                               size_t first, size_t *tried_until) {
    size_t rows = (size_t)(batch->end[first] - batch->begin[first]);
    if (rows > NF_MOST_STENCIL)
        return 0;
    size_t end = *tried_until = end_of_centred_windows(batch, first, rows / 2);
    if (end - first < LEAST_EVEN_TARGETS)
        return 0;
    fit_alone(plan, constants, batch, first,
              (nf_range){(size_t)batch->begin[first], (size_t)batch->end[first + NF_LANES - 1]},
              false);
    return !batch->pending[first + NF_LANES - 1] &&
                   fit_even_rows(plan, batch, (nf_range){first + NF_LANES, end})
               ? end - first
               : 0;
}

static nf_code fit_by_moments(nf_run *run, const nf_plan *plan, nf_batch *batch, nf_points *points,
                              nf_tile_space **space) {
    const solver constants = prepare_solver(plan);
    size_t padded = (batch->count + NF_LANES - 1) / NF_LANES * NF_LANES;
    size_t halved = NF_BATCH; /* recovers by a vector for each good tile */
    size_t uneven_until = may_use_stencil(plan) ? 0 : padded;
    for (size_t first = 0, longest = NF_BATCH; first < padded;) {
        if (first >= uneven_until) {
            size_t done = fit_even_stretch(plan, &constants, batch, first, &uneven_until);
            first += done;
            if (done)
                continue;
        }
        size_t begin = 0, end = 0, unused = 0;
        bound_rows(batch->begin + first, NF_LANES, &begin, &unused);
        bound_rows(batch->end + first, NF_LANES, &unused, &end);
        tile targets;
        bool boxed = plan->boxes.count && end - begin > MOST_SWEPT / 2;
        if (!boxed && end - begin > rows_worth_sweeping(plan) &&
            find_tile(plan, batch, first, NF_MIN(padded - first, longest), &targets)) {
            NF_TRY(fit_tile(run, plan, &constants, batch, &targets, points, space));
            if (is_worth_halving(batch, &targets)) {
                longest = halved = targets.count / 2 / NF_LANES * NF_LANES;
                continue;
            }
            first += targets.count;
            halved = NF_MIN(halved + NF_LANES, NF_BATCH);
            longest = NF_MIN(2 * targets.count, halved);
            continue;
        }
        if (boxed || (begin < end && end - begin <= MOST_SWEPT))
            fit_alone(plan, &constants, batch, first, (nf_range){begin, end}, boxed);
        else
            store_integers(batch->pending + first, ~(ivec){0});
        first += NF_LANES;
    }
    return NF_OK;
}
