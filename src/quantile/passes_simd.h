/* The passes of quantile/passes.h, over the vectors of base/vector.h. */
#include "base/vector.h"
#include "kernel/kernel.h"
#include "quantile/passes.h"

/* Lines and parabolas get loops of their own, with their sums in registers. */
#define WITH_TERMS(function, vertex, ...)                                                          \
    ((vertex)->terms == 2   ? function(2, vertex, __VA_ARGS__)                                     \
     : (vertex)->terms == 3 ? function(3, vertex, __VA_ARGS__)                                     \
                            : function((vertex)->terms, vertex, __VA_ARGS__))

NF_INLINE vec load_weights(const double *w, size_t i, size_t count) {
    return w ? vec_load_some(w + i, count - i, 0)
             : vec_keep(vec_lanes() < (double)(count - i), vec_all(1));
}

NF_INLINE vec kernel_weights(nf_kernel_shape shape, vec u) {
    if (!shape.inner)
        return vec_exp(-0.5 * u * u);
    vec base = vec_max(1 - u, vec_all(0)), weight = vec_all(1);
    if (shape.inner > 1)
        base *= shape.inner == 2 ? 1 + u : 1 + u + u * u;
    for (int power = 0; power < shape.outer; power++)
        weight *= base;
    return weight;
}

static void weigh(nf_kernel kernel, double shift, double bandwidth, const double *x,
                  const double *w, size_t count, double *weight) {
    nf_kernel_shape shape = NF_KERNEL_SHAPES[kernel];
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec u = vec_abs(vec_load_some(x + i, count - i, *x) + shift) / bandwidth;
        vec_store(weight + i, load_weights(w, i, count) * kernel_weights(shape, u));
    }
}

NF_INLINE vec residual_from(int terms, double scale, const nf_newton_form *form, vec x, vec value) {
    vec rise = vec_all(0);
    NF_UNROLL
    for (int j = terms - 1; j > 0; j--)
        rise = (rise + form->coefficient[j]) * ((x - form->node[j - 1]) * scale);
    return value - form->coefficient[0] - rise;
}

NF_INLINE void residuals_of(int terms, const nf_vertex *restrict vertex, nf_quantile_rows rows,
                            double *restrict residual) {
    for (size_t i = 0; i < rows.count; i += NF_LANES) {
        size_t left = rows.count - i;
        vec x = vec_load_some(rows.x + i, left, *rows.x);
        vec r = residual_from(terms, vertex->scale, &vertex->of_y, x,
                              vec_load_some(rows.y + i, left, DBL_MAX));
        ivec own = vec_abs(r) <= vertex->zero;
        NF_UNROLL
        for (int j = 0; j < terms; j++)
            own |= x == vertex->x[j];
        if (vec_bits(own)) {
            vec jitter = vec_load_some(rows.jitter + i, left, 0);
            vec tie = residual_from(terms, vertex->scale, &vertex->of_jitter, x, jitter);
            /* Compared afresh: GCC 12 at -O1 fails on a mask that is kept across the branch. */
            r = vec_select(vec_abs(r) - vertex->zero <= 0, NF_INFINITESIMAL * tie, r);
            for (int j = 0; j < terms; j++)
                r = vec_keep(jitter != vertex->jitter[j], r);
        }
        vec_store(residual + i, r);
    }
}

static void residuals(const nf_vertex *vertex, const nf_quantile_rows *rows, double *residual) {
    WITH_TERMS(residuals_of, vertex, *rows, residual);
}

/* ψ outside the band and 0 inside it. */
NF_INLINE vec signs(const double *residual, size_t i, double tau, double band) {
    if (!residual)
        return vec_all(1);
    vec r = vec_load(residual + i);
    return vec_keep(r > band, vec_all(tau)) + vec_keep((r <= -band) & (r < 0), vec_all(tau - 1));
}

NF_INLINE void add_edges_of(int terms, const nf_vertex *vertex, double tau, double origin,
                            const double *x, const double *weight, const double *residual,
                            size_t count, nf_edge_sums *sums) {
    vec pull[NF_VERTEX_TERMS], size[NF_VERTEX_TERMS], gap[NF_VERTEX_TERMS], before[NF_VERTEX_TERMS];
    NF_UNROLL
    for (int j = 0; j < terms; j++)
        pull[j] = size[j] = vec_all(0);
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec at = vec_load_some(x + i, count - i, *x), psi = signs(residual, i, tau, 0);
        vec product = vec_load(weight + i), after = vec_all(1);
        NF_UNROLL
        for (int j = 0; j < terms; j++) {
            gap[j] = (at + (origin - vertex->x[j])) * vertex->scale;
            before[j] = product;
            product *= gap[j];
        }
        NF_UNROLL
        for (int j = terms - 1; j >= 0; j--) {
            vec term = before[j] * after;
            pull[j] += psi * term;
            size[j] += vec_abs(term);
            after *= gap[j];
        }
    }
    NF_UNROLL
    for (int j = 0; j < terms; j++) {
        sums->pull[j] += vec_sum(pull[j]) * vertex->lagrange[j];
        sums->size[j] += vec_sum(size[j]) * fabs(vertex->lagrange[j]);
    }
}

static void add_edges(const nf_vertex *vertex, double tau, double origin, const double *x,
                      const double *weight, const double *residual, size_t count,
                      nf_edge_sums *sums) {
    WITH_TERMS(add_edges_of, vertex, tau, origin, x, weight, residual, count, sums);
}

static void crossings(const nf_vertex *vertex, int edge, double direction, const double *x,
                      const double *weight, const double *residual, size_t count, double *step,
                      double *gain) {
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec at = vec_load_some(x + i, count - i, *x);
        vec rate = vec_all(direction * vertex->lagrange[edge]);
        for (int j = 0; j < vertex->terms; j++)
            if (j != edge)
                rate *= (at - vertex->x[j]) * vertex->scale;
        vec own_gain = vec_load(weight + i) * vec_abs(rate);
        vec_store(step + i, vec_keep(own_gain > 0, vec_load(residual + i) / rate));
        vec_store(gain + i, own_gain);
    }
}

static size_t list_between(const double *values, size_t count, double low, double high,
                           uint32_t first, uint32_t *list) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec value = vec_load_some(values + i, count - i, NAN);
        unsigned bits = vec_bits((value > low) & (value <= high));
#if NF_LANES == 8
        ivec32 rows = (ivec32){0, 1, 2, 3, 4, 5, 6, 7} + (int32_t)(first + i);
        __m256i packed = _mm256_maskz_compress_epi32((__mmask8)bits, (__m256i)rows);
        memcpy(list + listed, &packed, sizeof packed);
        listed += (size_t)__builtin_popcount(bits);
#else
        NF_UNROLL
        for (uint32_t lane = 0; lane < NF_LANES; lane++) {
            list[listed] = first + (uint32_t)i + lane;
            listed += bits >> lane & 1;
        }
#endif
    }
    return listed;
}

NF_INLINE void add_moments_of(int nodes, double tau, double band, double low, double half,
                              const double *x, const double *w, const double *residual,
                              size_t count, double *moments) {
    vec sums[NF_MOST_CELL_NODES];
    double scale = half > 0 ? 1 / half : 0;
    NF_UNROLL
    for (int k = 0; k < nodes; k++)
        sums[k] = vec_all(0);
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec v = (vec_load_some(x + i, count - i, *x) - low) * scale - 1, twice = v + v;
        vec term = load_weights(w, i, count) * signs(residual, i, tau, band), before = term * v;
        NF_UNROLL
        for (int k = 0; k < nodes; k++) {
            sums[k] += term;
            vec next = twice * term - before;
            before = term;
            term = next;
        }
    }
    NF_UNROLL
    for (int k = 0; k < nodes; k++)
        moments[k] += vec_sum(sums[k]);
}

static void add_moments(double tau, double band, double low, double half, const double *x,
                        const double *w, const double *residual, size_t count, int nodes,
                        double *moments) {
    if (nodes == 4)
        add_moments_of(4, tau, band, low, half, x, w, residual, count, moments);
    else if (nodes == 5)
        add_moments_of(5, tau, band, low, half, x, w, residual, count, moments);
    else
        add_moments_of(nodes, tau, band, low, half, x, w, residual, count, moments);
}

const nf_quantile_passes NF_PER_SET(nf_quantile_passes) = {weigh,     residuals,    add_edges,
                                                           crossings, list_between, add_moments};
