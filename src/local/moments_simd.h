/* Walks a batch, and fits each stretch of it by a sweep, as a tile or from boxes. What none
 * suits stays pending. Stretches start at whole vectors of targets. */
#include "base/vector.h"
#include "local/plan.h"

/* How far apart a tile's targets may be, in bandwidths: the expansion loses
 * precision with the kernel's degree. */
static const double TILE_WIDTH = 0.5, LOW_DEGREE_TILE_WIDTH = 1, UNIFORM_TILE_WIDTH = 1.7;

struct nf_tile_space {
    running_sums sums;
    vec *moments; /* NULL until the first tile */
    /* For a vector of targets outside any tile; too large for the caller's stack. */
    sweep rows;
    vec untiled[(2 + NF_MOST_RESPONSES + 2 * NF_MOST_VARIANCES) * NF_MOST_TERMS];
};

static nf_code allocate_tile_space(nf_run *run, const nf_plan *plan, size_t stride,
                                   nf_tile_space *space) {
    size_t most_powers = plan->job.window.kernel == NF_GAUSSIAN
                             ? LONGEST_SERIES + moment_count(plan, 0)
                             : plan->tree.quadrature_nodes;
    size_t length = (NF_MIN(plan->job.rows.n, MOST_FRINGE) + 1 + NF_LANES) *
                    ((most_powers + NF_LANES - 1) / NF_LANES);
    running_sums *sums = &space->sums;
    NF_NEW(run, sums->left, length);
    NF_NEW(run, sums->right, length);
    NF_NEW(run, sums->middle, length);
    NF_NEW(run, space->moments, (NF_MIN(plan->job.targets, MOST_TILED) / NF_LANES + 1) * stride);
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

/* Judges a tile by its two ends, which costs little and is nearly always right. */
NF_INLINE bool might_tile(const nf_plan *plan, const nf_batch *batch, size_t first, size_t count) {
    size_t last = first + count - 1;
    return batch->at[last] - batch->at[first] <=
               tile_width(plan) * NF_MIN(batch->bandwidth[first], batch->bandwidth[last]) &&
           batch->begin[last] < batch->end[first] &&
           batch->begin[last] - batch->begin[first] <= MOST_FRINGE &&
           batch->end[last] - batch->end[first] <= MOST_FRINGE;
}

static bool form_tile(const nf_plan *plan, const nf_batch *batch, size_t first, size_t count,
                      tile *targets) {
    *targets = (tile){.first = first, .count = count};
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
        targets->greatest_middle > targets->end || targets->begin - targets->lowest > MOST_FRINGE ||
        targets->highest - targets->end > MOST_FRINGE ||
        targets->greatest_middle - targets->least_middle > MOST_FRINGE)
        return false;

    if (plan->job.window.kernel == NF_GAUSSIAN) {
        targets->origin = batch->at[first] + (batch->at[first + count - 1] - batch->at[first]) / 2;
        targets->scale =
            GAUSSIAN_UNIT * (targets->least_bandwidth + targets->greatest_bandwidth) / 2;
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
    for (; count > 0; count = count * 3 / 4 / NF_LANES * NF_LANES)
        if (might_tile(plan, batch, first, count) && form_tile(plan, batch, first, count, targets))
            return targets->least_bandwidth > 0;
    return false;
}

static nf_code fit_tile(nf_run *run, const nf_plan *plan, const solver *constants, nf_batch *batch,
                        const tile *targets, nf_points *points, nf_tile_space **space) {
    size_t stride = moment_offset(plan, moment_channels(plan)), left = 0;
    if (!(*space)->moments)
        NF_TRY(allocate_tile_space(run, plan, stride, *space));
    NF_TRY(gather_tile(run, plan, targets, points, &left));
    vec *moments = (*space)->moments;
    for (size_t c = 0; c < moment_channels(plan); c++)
        tile_channel(plan, batch, targets, points, left, c, (*space)->sums,
                     moments + moment_offset(plan, c), stride);
    frame local;
    local.scale = vec_all(targets->scale);
    for (size_t r = 0; r < plan->job.rows.responses; r++)
        local.centre[r] = vec_all(plan->channels[r + 1].values[targets->begin]);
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

static nf_code fit_by_moments(nf_run *run, const nf_plan *plan, nf_batch *batch, nf_points *points,
                              nf_tile_space **space) {
    if (!*space) {
        NF_NEW(run, *space, 1);
        (*space)->moments = NULL;
    }
    const solver constants = prepare_solver(plan);
    size_t padded = (batch->count + NF_LANES - 1) / NF_LANES * NF_LANES;
    size_t halved = MOST_TILED; /* recovers by a vector for each good tile */
    for (size_t first = 0, longest = MOST_TILED; first < padded;) {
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
            halved = NF_MIN(halved + NF_LANES, MOST_TILED);
            longest = NF_MIN(2 * targets.count, halved);
            continue;
        }
        if (boxed || (begin < end && end - begin <= MOST_SWEPT)) {
            vec *moments = (*space)->untiled;
            frame local;
            if (boxed)
                sum_boxes(plan, batch, first, &local, moments);
            else
                sweep_targets(plan, batch, first, begin, end, &(*space)->rows, &local, moments);
            solve_targets(plan, &constants, moments, &local, batch, first);
        } else {
            store_integers(batch->pending + first, ~(ivec){0});
        }
        first += NF_LANES;
    }
    return NF_OK;
}
