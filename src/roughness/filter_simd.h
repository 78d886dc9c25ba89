/* The forward pass, for a vector of roughnesses at once. */
#include "roughness/taylor.h"

enum { MOST_STATES = NF_MOST_ORDER + 1 };

/* Columns 0 to order - 1 are the regressors of the unknown start, and column `order` is y. The
 * state's last entry, if the noise is serial, is the AR(1) value before the point. */
typedef struct filter {
    vec mean[MOST_STATES][MOST_STATES]; /* by column, then by entry */
    vec covariance[MOST_STATES][MOST_STATES];
    vec products[MOST_STATES][MOST_STATES]; /* of the columns' standardised innovations */
    vec mantissa;                           /* of the product of the innovations' variances */
    ivec exponent;
} filter;

/* One point's update. */
typedef struct update {
    vec precision, gain[MOST_STATES], innovation[MOST_STATES];
} update;

NF_INLINE void start_filter(const nf_state_space *space, int order, int states, filter *now) {
    NF_EACH(a, order + 1) {
        NF_EACH(b, order + 1) {
            now->mean[a][b] = vec_all(b == order ? 0 : a == order ? space->start[b] : a == b);
            now->covariance[a][b] = vec_all(a == order && b == order && states > order);
            now->products[a][b] = vec_all(a == 1 && b == 1 ? space->slope_precision : 0);
        }
    }
    now->mantissa = vec_all(1);
    now->exponent = (ivec){0};
}

NF_INLINE void multiply_determinant(filter *now, vec factor) {
    static const int64_t EXPONENT = INT64_C(0x7ff) << 52, ONE = INT64_C(1023) << 52;
    ivec bits = (ivec)(now->mantissa * factor);
    now->exponent += ((bits & EXPONENT) >> 52) - 1023;
    now->mantissa = (vec)((bits & ~EXPONENT) | ONE);
}

NF_INLINE double loading_at(const nf_state_space *space, size_t point) {
    return space->shared_scale * space->shared[point] * space->serial[point].loading;
}

NF_INLINE void observe(const nf_state_space *space, int order, int states, size_t point,
                       filter *now, update *seen) {
    vec(*p)[MOST_STATES] = now->covariance, joint[MOST_STATES];
    vec rest = vec_all(space->white_scale * space->white[point]);
    NF_EACH(a, order) joint[a] = p[0][a];
    NF_EACH(c, order + 1)
    seen->innovation[c] = (c == order ? space->y[point] : 0) - now->mean[c][0];
    vec through_series[MOST_STATES];
    if (states > order) {
        nf_stretch_of_series series = space->serial[point];
        double deviation = space->shared_scale * space->shared[point];
        double loading = loading_at(space, point);
        NF_EACH(a, order) joint[a] += through_series[a] = loading * p[a][order];
        joint[order] = p[0][order] + loading * p[order][order];
        rest += loading * joint[order] + deviation * deviation * series.own;
        joint[order] = series.decay * joint[order] + deviation * series.cross;
        NF_EACH(a, order) p[a][order] *= series.decay;
        p[order][order] = 1 + series.decay * series.decay * (p[order][order] - 1);
        NF_EACH(c, order + 1) {
            seen->innovation[c] -= loading * now->mean[c][order];
            now->mean[c][order] *= series.decay;
        }
    }
    vec variance = joint[0] + rest;
    multiply_determinant(now, variance);
    seen->precision = 1 / variance;
    NF_EACH(a, states) seen->gain[a] = joint[a] * seen->precision;
    /* The level's row is a product, since a difference would lose it where the noise is small. */
    NF_EACH(b, order) {
        p[0][b] *= rest * seen->precision;
        if (states > order)
            p[0][b] -= seen->gain[0] * through_series[b];
    }
    NF_EACH(a, states)
    NF_EACH(b, states)
    if (b >= a && (a > 0 || b == order))
        p[a][b] -= seen->gain[a] * joint[b];
    NF_EACH(a, states) NF_EACH(b, a) p[a][b] = p[b][a];
    NF_EACH(c, order + 1) {
        vec scaled = seen->innovation[c] * seen->precision;
        NF_EACH(a, states) now->mean[c][a] += seen->gain[a] * seen->innovation[c];
        NF_EACH(d, c + 1) now->products[c][d] += scaled * seen->innovation[d];
    }
}

NF_INLINE void advance(int order, int states, double step, vec roughness, filter *now) {
    double added[NF_MOST_ORDER][NF_MOST_ORDER];
    nf_disturbance(order, step, added);
#define MEAN(k) now->mean[c][k]
#define DOWN(k) now->covariance[k][c]
#define ALONG(k) now->covariance[c][k]
    NF_EACH(c, order + 1) NF_EXPAND_AHEAD(MEAN, order, step);
    NF_EACH(c, states) NF_EXPAND_AHEAD(DOWN, order, step);
    NF_EACH(c, states) NF_EXPAND_AHEAD(ALONG, order, step);
    NF_EACH(a, order) NF_EACH(b, order) now->covariance[a][b] += roughness * added[a][b];
}

/* Leaves the products as L and D of their LDLᵀ. The last pivot is then the sum of squares. */
NF_INLINE void eliminate_start(int order, filter *now) {
    vec(*s)[MOST_STATES] = now->products;
    NF_EACH(c, order) {
        multiply_determinant(now, s[c][c]);
        for (int a = order; a > c; a--) {
            vec factor = s[a][c] / s[c][c];
            for (int b = c + 1; b <= a; b++)
                s[a][b] -= factor * s[b][c];
            s[a][c] = factor;
        }
    }
}

/* What the smoother needs of one point, from the first lane: the precision, then the gain, the
 * innovations, and the curve's part of the predicted means and covariance. */
NF_INLINE size_t record_length(int order, int states) {
    return (size_t)1 + (size_t)states + (size_t)((order + 1) * (order + 1) + order * states);
}

NF_INLINE void run_filter(const nf_state_space *space, int order, int states, vec multiplier,
                          filter *now, double *records) {
    start_filter(space, order, states, now);
    for (size_t point = 0; point < space->count; point++) {
        if (records) {
            double *to = records + point * record_length(order, states) + states + order + 2;
            NF_EACH(c, order + 1) NF_EACH(a, order) *to++ = now->mean[c][a][0];
            NF_EACH(a, order) NF_EACH(b, states) *to++ = now->covariance[a][b][0];
        }
        update seen;
        observe(space, order, states, point, now, &seen);
        if (records) {
            double *to = records + point * record_length(order, states);
            *to++ = seen.precision[0];
            NF_EACH(a, states) *to++ = seen.gain[a][0];
            NF_EACH(c, order + 1) *to++ = seen.innovation[c][0];
        }
        if (point + 1 < space->count)
            advance(order, states, space->x[point + 1] - space->x[point],
                    vec_max(multiplier * space->roughness[point],
                            vec_all(nf_least_roughness(space, point))),
                    now);
    }
    eliminate_start(order, now);
}

NF_INLINE void filter_candidates(const nf_state_space *space, int order, int states,
                                 const double *multiplier, nf_likelihoods *found) {
    for (size_t first = 0; first < NF_CANDIDATES; first += NF_LANES) {
        filter now;
        run_filter(space, order, states, vec_load(multiplier + first), &now, NULL);
        vec_store(found->squares + first, now.products[order][order]);
        for (size_t lane = 0; lane < NF_LANES; lane++)
            found->log_determinant[first + lane] =
                log(now.mantissa[lane]) + M_LN2 * (double)now.exponent[lane];
    }
}

/* Calls `routine` with the usual sizes as constants, so that its loops unroll. */
#define WITH_SIZES(routine, space, ...)                                                            \
    ((space)->order == 2 && !(space)->serial   ? routine(space, 2, 2, __VA_ARGS__)                 \
     : (space)->order == 2                     ? routine(space, 2, 3, __VA_ARGS__)                 \
     : (space)->order == 3 && !(space)->serial ? routine(space, 3, 3, __VA_ARGS__)                 \
     : (space)->order == 3                     ? routine(space, 3, 4, __VA_ARGS__)                 \
                                               : routine(space, (space)->order,                    \
                                                         (space)->order + ((space)->serial != NULL), __VA_ARGS__))

void NF_PER_SET(nf_filter)(const nf_state_space *space, const double *multiplier,
                           nf_likelihoods *found) {
    WITH_SIZES(filter_candidates, space, multiplier, found);
}
