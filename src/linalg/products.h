/* Products of columns. Each sum is kept in parts, so that additions do not wait for each other. */
#ifndef NF_LINALG_PRODUCTS_H
#define NF_LINALG_PRODUCTS_H

#include "base/vector.h"

enum { NF_SUM_STEP = 4 * NF_LANES };

NF_INLINE double sum_of_products(const double *a, const double *b, const double *c, bool with_c,
                                 size_t count) {
    vec partial[NF_SUM_STEP / NF_LANES] = {0};
    size_t i = 0;
    for (; i + NF_SUM_STEP <= count; i += NF_SUM_STEP) {
        NF_UNROLL
        for (size_t k = 0; k < NF_SUM_STEP / NF_LANES; k++) {
            size_t at = i + k * NF_LANES;
            vec product = vec_load(a + at) * vec_load(b + at);
            if (with_c)
                product *= vec_load(c + at);
            partial[k] += product;
        }
    }
    double sum = vec_sum((partial[0] + partial[1]) + (partial[2] + partial[3]));
    for (; i < count; i++)
        sum += with_c ? a[i] * b[i] * c[i] : a[i] * b[i];
    return sum;
}

/* Σ a b c. */
NF_INLINE double nf_sum_products(const double *a, const double *b, const double *c, size_t count) {
    return sum_of_products(a, b, c, true, count);
}

NF_INLINE double nf_dot(const double *a, const double *b, size_t count) {
    return sum_of_products(a, b, NULL, false, count);
}

/* to = a × b; `to` may be either. */
NF_INLINE void nf_multiply(double *to, const double *a, const double *b, size_t count) {
    size_t i = 0;
    for (; i + NF_LANES <= count; i += NF_LANES)
        vec_store(to + i, vec_load(a + i) * vec_load(b + i));
    for (; i < count; i++)
        to[i] = a[i] * b[i];
}

/* to += factor × from. */
NF_INLINE void nf_add_multiple(double *to, double factor, const double *from, size_t count) {
    size_t i = 0;
    for (; i + NF_LANES <= count; i += NF_LANES)
        vec_store(to + i, vec_load(to + i) + factor * vec_load(from + i));
    for (; i < count; i++)
        to[i] += factor * from[i];
}

#endif
