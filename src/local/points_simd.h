/* Gathers rows and quadrature nodes into points, and condenses points into quadrature nodes. */
#include "base/vector.h"
#include "local/plan.h"

/* Vectors that a sum over points takes at a time, to hide the latency of its recurrence. */
enum { BLOCK = 4, BLOCK_POINTS = BLOCK * NF_LANES };

NF_INLINE double *channel_column(const nf_points *points, size_t channel) {
    return points->values + channel * points->capacity;
}

NF_INLINE double channel_centre(const nf_channel *channel, size_t row) {
    return channel->centred ? channel->values[row] : 0;
}

/* The channel for up to `count` rows from `row` on. */
NF_INLINE vec load_channel(const nf_channel *channel, const double *w, size_t row, size_t count,
                           double centre) {
    vec value = vec_all(1);
    if (channel->values)
        value = vec_load_some(channel->values + row, count, centre) - centre;
    if (w) {
        vec weight = vec_load_some(w + row, count, 0);
        if (channel->power > 1)
            weight *= weight;
        value *= weight;
    }
    return value;
}

static void append_rows(const nf_plan *plan, nf_points *points, size_t begin, size_t end) {
    const double *x = plan->job.rows.x + begin, *w = plan->job.rows.w;
    size_t count = end - begin, from = points->count;
    double *base = points->base + from, *offset = points->offset + from,
           *mass = points->mass + from;
    double *weight = points->values + from;
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec own = w ? vec_load_some(w + begin + i, count - i, 0) : vec_all(1);
        vec_store(base + i, vec_load_some(x + i, count - i, 0));
        vec_store(offset + i, vec_all(0));
        vec_store(mass + i, own);
        vec_store(weight + i, own);
    }
    for (size_t c = 1; c < plan->channel_count; c++) {
        const nf_channel channel = plan->channels[c];
        double centre = channel_centre(&channel, points->centre);
        double *column = channel_column(points, c) + from;
        for (size_t i = 0; i < count; i += NF_LANES)
            vec_store(column + i, load_channel(&channel, w, begin + i, count - i, centre));
    }
    points->count += count;
}

static void append_quadrature(const nf_plan *plan, nf_points *points, const double *quadrature,
                              size_t begin, size_t end) {
    size_t m = plan->tree.quadrature_nodes, from = points->count;
    double first = plan->job.rows.x[begin], width = plan->last_x[end - 1] - first;
    vec total = {0};
    for (size_t k = 0; k < m; k += NF_LANES)
        total += vec_load(quadrature + k);
    vec share = vec_all(vec_sum(total) * (1 / (double)m));
    for (size_t k = 0; k < m; k += NF_LANES) {
        vec_store(points->base + from + k, vec_all(first));
        vec_store(points->offset + from + k, width * vec_load(plan->tree.place + k));
        vec_store(points->mass + from + k, share);
    }
    for (size_t c = 0; c < plan->channel_count; c++) {
        const nf_channel *channel = &plan->channels[c];
        double shift = channel_centre(channel, begin) - channel_centre(channel, points->centre);
        double *column = channel_column(points, c) + from;
        for (size_t k = 0; k < m; k += NF_LANES)
            vec_store(column + k,
                      vec_load(quadrature + c * m + k) + shift * vec_load(quadrature + k));
    }
    points->count += m;
}

/* Follows the points with weightless copies of the last, so that loops need no tail. */
NF_INLINE void pad_points(const nf_plan *plan, nf_points *points, size_t padding) {
    size_t end = points->count;
    vec base = vec_all(points->base[end - 1]), offset = vec_all(points->offset[end - 1]);
    for (size_t i = end; i < end + padding; i += NF_LANES) {
        vec_store(points->base + i, base);
        vec_store(points->offset + i, offset);
        vec_store(points->mass + i, vec_all(0));
        for (size_t c = 0; c < plan->channel_count; c++)
            vec_store(channel_column(points, c) + i, vec_all(0));
    }
}

/* The sum of each of NF_LANES vectors, in the lanes of one. */
NF_INLINE vec sum_each(const vec *vectors) {
    vec sums[NF_LANES];
    NF_UNROLL
    for (size_t i = 0; i < NF_LANES; i++)
        sums[i] = vectors[i];
    NF_UNROLL
    for (size_t count = NF_LANES / 2; count > 0; count /= 2) {
        NF_UNROLL
        for (size_t i = 0; i < count; i++)
            sums[i] = vec_deal_even(sums[2 * i], sums[2 * i + 1], count == NF_LANES / 2) +
                      vec_deal_odd(sums[2 * i], sums[2 * i + 1], count == NF_LANES / 2);
    }
    return sums[0];
}

/* So many channels share one recurrence. */
enum { CHANNELS_AT_ONCE = 3 };
typedef double chebyshev_moments[CHANNELS_AT_ONCE][NF_MOST_QUADRATURE_NODES];

/* Σ value × T_j(s) for j < m, by the recurrence T_(j+1) = 2s T_j - T_(j-1). */
NF_INLINE void sum_chebyshev(const double *twice_s, const double *values, size_t stride,
                             size_t channels, size_t count, size_t m, chebyshev_moments moments) {
    vec sums[CHANNELS_AT_ONCE][NF_MOST_QUADRATURE_NODES];
    for (size_t c = 0; c < channels; c++)
        for (size_t j = 0; j < m; j++)
            sums[c][j] = vec_all(0);
    for (size_t i = 0; i < count; i += BLOCK_POINTS) {
        vec twice[BLOCK], even[BLOCK], odd[BLOCK], value[CHANNELS_AT_ONCE][BLOCK];
        NF_UNROLL
        for (size_t b = 0; b < BLOCK; b++) {
            twice[b] = vec_load(twice_s + i + b * NF_LANES);
            even[b] = vec_all(1), odd[b] = 0.5 * twice[b];
            NF_UNROLL
            for (size_t c = 0; c < channels; c++)
                value[c][b] = vec_load(values + c * stride + i + b * NF_LANES);
        }
        for (size_t j = 0; j < m; j += 2) {
            NF_UNROLL
            for (size_t c = 0; c < channels; c++) {
                vec of_even = sums[c][j], of_odd = sums[c][j + 1];
                NF_UNROLL
                for (size_t b = 0; b < BLOCK; b++)
                    of_even += value[c][b] * even[b], of_odd += value[c][b] * odd[b];
                sums[c][j] = of_even, sums[c][j + 1] = of_odd;
            }
            NF_UNROLL
            for (size_t b = 0; b < BLOCK; b++) {
                even[b] = twice[b] * odd[b] - even[b];
                odd[b] = twice[b] * even[b] - odd[b];
            }
        }
    }
    for (size_t c = 0; c < channels; c++)
        for (size_t j = 0; j < m; j += NF_LANES)
            vec_store(moments[c] + j, sum_each(sums[c] + j));
}

/* The quadrature nodes of rows begin to end, from the points at `from` and after. */
static void condense(const nf_plan *plan, nf_points *points, size_t from, size_t begin, size_t end,
                     double *quadrature) {
    size_t m = plan->tree.quadrature_nodes, count = points->count - from;
    double first = plan->job.rows.x[begin], width = plan->last_x[end - 1] - first;
    double scale = width > 4 * DBL_MIN ? 4 / width : 0;
    pad_points(plan, points, BLOCK_POINTS);
    double *twice_s = points->work;
    for (size_t i = 0; i < (count + BLOCK_POINTS - 1) / BLOCK_POINTS * BLOCK_POINTS; i += NF_LANES)
        vec_store(twice_s + i, ((vec_load(points->base + from + i) - first) +
                                vec_load(points->offset + from + i)) *
                                       scale -
                                   2);
    chebyshev_moments some;
    for (size_t c = 0; c < plan->channel_count; c++) {
        const double *values = channel_column(points, c) + from,
                     *moments = some[c % CHANNELS_AT_ONCE];
        size_t together = c % CHANNELS_AT_ONCE ? 0 : plan->channel_count - c;
        if (together >= CHANNELS_AT_ONCE)
            sum_chebyshev(twice_s, values, points->capacity, CHANNELS_AT_ONCE, count, m, some);
        else if (together == 2)
            sum_chebyshev(twice_s, values, points->capacity, 2, count, m, some);
        else if (together == 1)
            sum_chebyshev(twice_s, values, points->capacity, 1, count, m, some);
        for (size_t k = 0; k < m; k += NF_LANES) {
            const double *row = plan->tree.from_moments + k;
            vec even = {0}, odd = {0};
            for (size_t j = 0; j < m; j += 2) {
                even += moments[j] * vec_load(row + j * m);
                odd += moments[j + 1] * vec_load(row + (j + 1) * m);
            }
            vec_store(quadrature + c * m + k, even + odd);
        }
    }
}
