/* Turns power sums in a tile's coordinate v into moments, by expanding each target's kernel in v.
 */
#include "base/vector.h"
#include "local/boxes.h"

enum { LONGEST_SERIES = 32 }; /* of the Gaussian */

/* A vector of targets, for which u = a + b v, and the moments that are wanted of it. */
typedef struct expansion {
    vec a, b;
    const double *plain, *signs; /* a vector for each power, or one number that all share */
    size_t count;
    vec *moments;
    size_t responses, stride; /* whose sums follow so far apart, and whose moments follow too */
} expansion;

NF_INLINE vec power_sum(const double *sums, size_t power, bool shared) {
    return shared ? vec_all(sums[power]) : vec_load(sums + power * NF_LANES);
}

/* The weight has 2 degree + 1 moments and their error, and each response degree + 1. */
NF_INLINE size_t expanded_count(const expansion *at, size_t channel) {
    return channel ? (at->count + 1) / 2 : at->count;
}

NF_INLINE vec *expanded_moments(const expansion *at, size_t channel) {
    return at->moments + (channel ? (channel + 1) * expanded_count(at, channel) : 0);
}

/* Binomial coefficients as constants, so that each kernel compiles to straight-line code. */
static const double PASCAL[19][19] = {
    {1},
    {1, 1},
    {1, 2, 1},
    {1, 3, 3, 1},
    {1, 4, 6, 4, 1},
    {1, 5, 10, 10, 5, 1},
    {1, 6, 15, 20, 15, 6, 1},
    {1, 7, 21, 35, 35, 21, 7, 1},
    {1, 8, 28, 56, 70, 56, 28, 8, 1},
    {1, 9, 36, 84, 126, 126, 84, 36, 9, 1},
    {1, 10, 45, 120, 210, 252, 210, 120, 45, 10, 1},
    {1, 11, 55, 165, 330, 462, 462, 330, 165, 55, 11, 1},
    {1, 12, 66, 220, 495, 792, 924, 792, 495, 220, 66, 12, 1},
    {1, 13, 78, 286, 715, 1287, 1716, 1716, 1287, 715, 286, 78, 13, 1},
    {1, 14, 91, 364, 1001, 2002, 3003, 3432, 3003, 2002, 1001, 364, 91, 14, 1},
    {1, 15, 105, 455, 1365, 3003, 5005, 6435, 6435, 5005, 3003, 1365, 455, 105, 15, 1},
    {1, 16, 120, 560, 1820, 4368, 8008, 11440, 12870, 11440, 8008, 4368, 1820, 560, 120, 16, 1},
    {1, 17, 136, 680, 2380, 6188, 12376, 19448, 24310, 24310, 19448, 12376, 6188, 2380, 680, 136,
     17, 1},
    {1, 18, 153, 816, 3060, 8568, 18564, 31824, 43758, 48620, 43758, 31824, 18564, 8568, 3060, 816,
     153, 18, 1}};

/* Expands (1 - |u|^inner)^outer in v. Its odd powers of |u| go with the signed sums.
 * Returns the error of a moment. */
NF_INLINE vec apply_polynomial(const expansion *at, int inner, int outer, bool shared) {
    enum { MOST_COEFFICIENTS = 19 };
    const int degree = inner * outer;
    const int plain_degree = degree % 2 ? degree - inner : degree;
    const int signed_degree = inner % 2 == 0 ? -1 : degree % 2 ? degree : degree - inner;
    vec a_power[MOST_COEFFICIENTS], plain[MOST_COEFFICIENTS], signs[MOST_COEFFICIENTS];
    a_power[0] = vec_all(1);
    NF_UNROLL
    for (int i = 1; i <= degree; i++)
        a_power[i] = i == 1 ? at->a : a_power[i / 2] * a_power[i - i / 2];
    vec b_power = vec_all(1);
    NF_UNROLL
    for (int i = 0; i <= degree; i++, b_power *= at->b) {
        vec even = vec_all(-0.0), odd = even;
        NF_UNROLL
        for (int r = 0; r <= outer; r++) {
            int n = inner * r;
            if (n >= i)
                *(n % 2 ? &odd : &even) +=
                    (r % 2 ? -1 : 1) * PASCAL[outer][r] * PASCAL[n][i] * a_power[n - i];
        }
        plain[i] = even * b_power;
        signs[i] = odd * b_power;
    }
    for (size_t c = 0; c <= (shared ? at->responses : 0); c++) {
        const double *plain_sums = at->plain + c * at->stride,
                     *signed_sums = at->signs + c * at->stride;
        vec *moments = expanded_moments(at, c);
        for (size_t j = 0, count = expanded_count(at, c); j < count; j++) {
            vec even = vec_all(-0.0), odd = even;
            NF_UNROLL
            for (int i = 0; i <= degree; i++) {
                if (i <= plain_degree)
                    even += plain[i] * power_sum(plain_sums, (size_t)i + j, shared);
                if (i <= signed_degree)
                    odd += signs[i] * power_sum(signed_sums, (size_t)i + j, shared);
            }
            moments[j] = even + odd;
        }
    }
    vec growth = 1 + vec_small_power(vec_abs(at->a) + at->b, inner),
        error = MOMENT_ROUNDING * power_sum(at->plain, 0, shared);
    NF_UNROLL
    for (int r = 0; r < outer; r++)
        error *= growth;
    return error;
}

/* What is left of exp(-power u²/2) after the common factor is exp(α v + β v²), whose
 * series obeys (i + 1) e[i + 1] = α e[i] + 2 β e[i - 1]. */
NF_INLINE vec apply_gaussian(const expansion *at, int power, int degree, bool shared) {
    vec series[LONGEST_SERIES + 1];
    vec alpha = -(double)power * at->a * at->b;
    vec twice_beta = (double)power * (NF_GAUSSIAN_UNIT - at->b) * (NF_GAUSSIAN_UNIT + at->b);
    series[0] = vec_exp(-0.5 * power * at->a * at->a);
    series[1] = alpha * series[0];
    for (int i = 1; i < degree; i++)
        series[i + 1] = (alpha * series[i] + twice_beta * series[i - 1]) * (1.0 / (i + 1));
    for (size_t c = 0; c <= (shared ? at->responses : 0); c++) {
        const double *sums = at->plain + c * at->stride;
        for (size_t j = 0; j < expanded_count(at, c); j++) {
            vec even = series[degree] * power_sum(sums, j + (size_t)degree, shared), odd = {0};
            for (int i = degree - 2; i >= 0; i -= 2) {
                odd += series[i + 1] * power_sum(sums, j + (size_t)i + 1, shared);
                even += series[i] * power_sum(sums, j + (size_t)i, shared);
            }
            expanded_moments(at, c)[j] = even + odd;
        }
    }
    /* Even power sums bound the odd ones between them; the last terms bound the rest. */
    size_t last = (at->count - 1) / 2 * 2;
    vec size = {0}, term = {0};
    for (int i = 0; i <= degree; i += 2) {
        vec around = vec_abs(series[i]) + (i < degree ? vec_abs(series[i + 1]) : vec_all(0));
        term = (around + (i ? vec_abs(series[i - 1]) : vec_all(0))) *
               (vec_abs(power_sum(at->plain, (size_t)i, shared)) +
                vec_abs(power_sum(at->plain, (size_t)i + last, shared)));
        size += term;
    }
    return MOMENT_ROUNDING * size + term;
}

NF_INLINE vec apply_kernel_as(const nf_plan *plan, const expansion *at, int power, int degree,
                              bool shared) {
    bool once = power == 1;
    switch (plan->job.window.kernel) {
    case NF_EPANECHNIKOV:
        return once ? apply_polynomial(at, 2, 1, shared) : apply_polynomial(at, 2, 2, shared);
    case NF_BIWEIGHT:
        return once ? apply_polynomial(at, 2, 2, shared) : apply_polynomial(at, 2, 4, shared);
    case NF_TRIWEIGHT:
        return once ? apply_polynomial(at, 2, 3, shared) : apply_polynomial(at, 2, 6, shared);
    case NF_TRIANGULAR:
        return once ? apply_polynomial(at, 1, 1, shared) : apply_polynomial(at, 1, 2, shared);
    case NF_TRICUBE:
        return once ? apply_polynomial(at, 3, 3, shared) : apply_polynomial(at, 3, 6, shared);
    case NF_UNIFORM:
        return apply_polynomial(at, 2, 0, shared);
    default:
        return apply_gaussian(at, power, degree, shared);
    }
}

static vec apply_to_own_sums(const nf_plan *plan, const expansion *at, int power, int degree) {
    return apply_kernel_as(plan, at, power, degree, false);
}

static vec apply_to_shared_sums(const nf_plan *plan, const expansion *at, int power, int degree) {
    return apply_kernel_as(plan, at, power, degree, true);
}
