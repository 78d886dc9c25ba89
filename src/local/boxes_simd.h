/* The moments of a vector of targets from boxes (local/boxes.h). */
#include "base/vector.h"
#include "local/boxes.h"

NF_INLINE double box_half_width(double first, double last) {
    return (last - first) / 2;
}

static void sum_box(const nf_plan *plan, nf_points *points, double *sums) {
    static const double SIGNED_INVERSE_FACTORIALS[NF_BOX_STRIDE] = {1,
                                                                    -1,
                                                                    1 / 2.,
                                                                    -1 / 6.,
                                                                    1 / 24.,
                                                                    -1 / 120.,
                                                                    1 / 720.,
                                                                    -1 / 5040.,
                                                                    1 / 40320.,
                                                                    -1 / 362880.,
                                                                    1 / 3628800.,
                                                                    -1 / 39916800.,
                                                                    1 / 479001600.,
                                                                    -1 / 6227020800.,
                                                                    1 / 87178291200.};
    double first = points->base[0], half = box_half_width(first, points->base[points->count - 1]);
    double inverse = 1 / plan->job.window.bandwidth;
    pad_points(plan, points, BLOCK_POINTS);
    for (size_t i = 0; i < (points->count + BLOCK_POINTS - 1) / BLOCK_POINTS * BLOCK_POINTS;
         i += NF_LANES)
        vec_store(points->work + i, ((vec_load(points->base + i) - first) - half) * inverse);
    for (size_t c = 0; c <= plan->job.rows.responses; c++, sums += NF_BOX_STRIDE) {
        vec powers[NF_BOX_STRIDE / NF_LANES];
        size_t count = NF_BOX_TERMS + (c == 0);
        sum_powers(points->work, channel_column(points, c), 0, points->count, count, powers);
        for (size_t j = 0; j < count; j += NF_LANES)
            vec_store(sums + j, powers[j / NF_LANES] * vec_load(SIGNED_INVERSE_FACTORIALS + j));
    }
}

/* Σ value × He_k(u) K(u) over a box, by Taylor's theorem: each derivative raises k. */
NF_INLINE vec hermite_moment(const double *sums, const vec *hermite) {
    vec even = sums[0] * hermite[0], odd = sums[1] * hermite[1];
    NF_UNROLL
    for (size_t j = 2; j < NF_BOX_TERMS; j += 2) {
        even += sums[j] * hermite[j];
        odd += sums[j + 1] * hermite[j + 1];
    }
    return even + odd;
}

/* From moments of He_k(u) to those of v^k, by u He_k = He_(k+1) + k He_(k-1). */
static void hermite_to_powers(vec *moments, size_t count) {
    for (size_t power = 1; power < count; power++) {
        vec below = {0}, previous = moments[power - 1];
        for (size_t k = 0; power + k < count; k++) {
            vec own = moments[power + k];
            moments[power + k] = (own + (double)k * below) * (1 / NF_GAUSSIAN_UNIT);
            below = previous;
            previous = own;
        }
    }
}

/* What the rows left out at the edges, and the terms left out of the series, can add
 * to a moment: for each unit of their weight, and for each unit of the boxes' last sums. */
static void bound_boxes(const nf_plan *plan, size_t top, double *per_edge_row,
                        double *per_last_sum) {
    static const double CRAMER_BOUND = 3.22e5; /* 1.09 √(NF_BOX_TERMS!) */
    double nearest_left_out = nf_box_reach(plan->job.degree) - nf_box_width(plan->job.degree);
    *per_edge_row = exp(-nearest_left_out * nearest_left_out / 2);
    *per_last_sum = CRAMER_BOUND;
    for (size_t k = 1; k <= top; k++) {
        *per_edge_row *= nearest_left_out / NF_GAUSSIAN_UNIT;
        *per_last_sum *= (sqrt((double)(NF_BOX_TERMS + k)) + 1) / NF_GAUSSIAN_UNIT;
    }
}

/* Boxes as a vector of targets sees them. K is 0 for one that is not wholly within their reach. */
enum { BOXES_AT_ONCE = 48 };
typedef struct seen_boxes {
    size_t next, count;
    size_t box[BOXES_AT_ONCE];
    vec u[BOXES_AT_ONCE], kernel[BOXES_AT_ONCE];
    vec last_sums, edge_weight, own_error;
} seen_boxes;

/* Sees the next boxes, up to the last target's radius. An error in a box's sums fades as the
 * Gaussian's derivatives do at its nearer end, which is below exp(-u² / 4) (1.15 + u² / 16). */
static void see_boxes(const nf_plan *plan, vec at, vec radius, vec reach, seen_boxes *seen) {
    const nf_boxes boxes = plan->boxes;
    double inverse = 1 / plan->job.window.bandwidth;
    size_t length = (1 + plan->job.rows.responses) * NF_BOX_STRIDE, count = 0, box = seen->next;
    vec last_sums = seen->last_sums, edge_weight = seen->edge_weight, own_error = seen->own_error;
    for (; count < BOXES_AT_ONCE && box < boxes.count &&
           boxes.first[box] - at[NF_LANES - 1] <= radius[0];
         box++) {
        const double low = boxes.first[box], high = boxes.last[box],
                     *sums = boxes.sums + box * length;
        ivec inside = vec_max(at - low, high - at) <= reach;
        edge_weight +=
            vec_keep(~inside & (vec_max(low - at, at - high) <= radius), vec_all(sums[0]));
        if (!vec_bits(inside))
            continue;
        vec u = vec_keep(inside, ((low - at) + box_half_width(low, high)) * inverse);
        vec root = vec_keep(inside, vec_exp(-0.25 * u * u));
        seen->box[count] = box, seen->u[count] = u, seen->kernel[count++] = root * root;
        vec fade = root * (1.15 + u * u / 16);
        last_sums += fade * sums[NF_BOX_TERMS], own_error += fade * sums[NF_BOX_ERROR];
    }
    seen->next = box, seen->count = count;
    seen->last_sums = last_sums, seen->edge_weight = edge_weight, seen->own_error = own_error;
}

/* Takes each target's responses less those of its first box. Without one it has no moments. */
NF_INLINE void centre_on_boxes(const nf_plan *plan, vec at, vec reach, size_t box, frame *local) {
    const nf_boxes *boxes = &plan->boxes;
    size_t responses = plan->job.rows.responses;
    box = NF_MIN(box, boxes->count - 1);
    memset(local->range, 0, responses * sizeof *local->range);
    for (size_t lane = 0; lane < NF_LANES; lane++) {
        while (box + 1 < boxes->count && at[lane] - boxes->first[box] > reach[0])
            box++;
        for (size_t r = 0; r < responses; r++)
            local->centre[r][lane] = boxes->centre[box * responses + r];
    }
}

NF_INLINE void add_boxes_as(const nf_plan *plan, const seen_boxes *seen, size_t terms, frame *local,
                            vec *moments) {
    size_t responses = plan->job.rows.responses, count = 2 * terms - 1;
    for (size_t i = 0; i < seen->count; i++) {
        size_t box = seen->box[i];
        const double *sums = plan->boxes.sums + box * (1 + responses) * NF_BOX_STRIDE;
        vec u = seen->u[i], hermite[NF_BOX_TERMS + 2 * NF_MOST_TERMS], own[2 * NF_MOST_TERMS];
        hermite[0] = seen->kernel[i];
        hermite[1] = u * hermite[0];
        NF_UNROLL
        for (size_t n = 1; n + 2 < NF_BOX_TERMS + count; n++)
            hermite[n + 1] = (double)n * -hermite[n - 1] + u * hermite[n];
        NF_UNROLL
        for (size_t k = 0; k < count; k++)
            moments[k] += own[k] = hermite_moment(sums, hermite + k);
        for (size_t r = 0; r < responses; r++) {
            vec shift = plan->boxes.centre[box * responses + r] - local->centre[r];
            local->range[r] = vec_max(local->range[r], vec_keep(hermite[0] > 0, vec_abs(shift)));
            NF_UNROLL
            for (size_t k = 0; k < terms; k++)
                moments[(r + 2) * terms + k] +=
                    hermite_moment(sums + (r + 1) * NF_BOX_STRIDE, hermite + k) + shift * own[k];
        }
    }
}

static void add_boxes(const nf_plan *plan, const seen_boxes *seen, frame *local, vec *moments) {
    if (plan->job.degree == 0)
        add_boxes_as(plan, seen, 1, local, moments);
    else if (plan->job.degree == 1)
        add_boxes_as(plan, seen, 2, local, moments);
    else if (plan->job.degree == 2)
        add_boxes_as(plan, seen, 3, local, moments);
    else
        add_boxes_as(plan, seen, 4, local, moments);
}

static void sum_boxes(const nf_plan *plan, const nf_batch *batch, size_t first, frame *local,
                      vec *moments) {
    local->at = vec_all(0);
    local->scale = NF_GAUSSIAN_UNIT * vec_load(batch->bandwidth + first);
    memset(moments, 0, moment_offset(plan, moment_channels(plan)) * sizeof *moments);
    vec at = vec_load(batch->at + first), radius = vec_load(batch->radius + first);
    vec reach = vec_all(nf_box_reach(plan->job.degree) * plan->job.window.bandwidth);
    seen_boxes seen;
    seen.next = nf_count_below(plan->boxes.last, plan->boxes.count, at[0] - radius[0]);
    seen.last_sums = seen.edge_weight = seen.own_error = vec_all(0);
    centre_on_boxes(plan, at, reach, seen.next, local);
    do {
        see_boxes(plan, at, radius, reach, &seen);
        add_boxes(plan, &seen, local, moments);
    } while (seen.count == BOXES_AT_ONCE);

    for (size_t c = 0; c < moment_channels(plan); c++)
        hermite_to_powers(moments + moment_offset(plan, c), moment_count(plan, c));
    size_t top = moment_count(plan, 0) - 1;
    double per_edge_row = 0, per_last_sum = 0;
    bound_boxes(plan, top, &per_edge_row, &per_last_sum);
    /* Far from the target, the series cancels by up to exp(9 × the width), but K is tiny there.
     */
    moments[top + 1] = 8 * MOMENT_ROUNDING * (vec_abs(moments[0]) + vec_abs(moments[top])) +
                       per_edge_row * seen.edge_weight + per_last_sum * seen.last_sums +
                       seen.own_error;
    const double *levels = plan->boxes.levels;
    local->level_error =
        plan->boxes.rounding > 0
            ? plan->boxes.rounding * (moments[0] + vec_abs(moments[top])) *
                  vec_max(local->centre[0] - levels[0], levels[1] - local->centre[0])
            : vec_all(0);
}
