/* How Taylor coefficients move along x, and what a rough curve adds to them on the way. */
#ifndef NF_ROUGHNESS_TAYLOR_H
#define NF_ROUGHNESS_TAYLOR_H

#include "base/vector.h"
#include "roughness/kalman.h"

/* A loop whose bounds are known once the order is. */
#define NF_EACH(index, count)                                                                      \
    NF_UNROLL_FEW                                                                                  \
    for (int(index) = 0; (index) < (count); (index)++)

/* Re-expands the coefficients `item(0)`, ... about a point `step` further on, by Horner's rule. */
#define NF_EXPAND_AHEAD(item, order, step)                                                         \
    NF_EACH(pass_, (order)-1)                                                                      \
    NF_EACH(back_, (order)-1 - pass_)                                                              \
    item((order)-2 - back_) += (step)*item((order)-1 - back_)

/* The transpose of that: moments about a point become moments about one `step` before it. */
#define NF_MOMENTS_BEHIND(item, order, step)                                                       \
    NF_EACH(pass_, (order)-1)                                                                      \
    NF_EACH(on_, pass_ + 1)                                                                        \
    item((order)-1 - pass_ + on_) += (step)*item((order)-2 - pass_ + on_)

/* The covariance that a roughness of 1 adds to the coefficients over `step`. */
NF_INLINE void nf_disturbance(int order, double step,
                              double covariance[NF_MOST_ORDER][NF_MOST_ORDER]) {
    double reach[NF_MOST_ORDER], binomial = 1, power = 1;
    NF_EACH(k, order) {
        reach[order - 1 - k] = binomial * power;
        binomial = binomial * (order - 1 - k) / (k + 1);
        power *= step;
    }
    NF_EACH(a, order)
    NF_EACH(b, order)
    covariance[a][b] = step * reach[a] * reach[b] * (1.0 / (2 * order - 1 - a - b));
}

#endif
