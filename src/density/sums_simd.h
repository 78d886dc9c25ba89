#include "base/vector.h"
#include "density/sums.h"

NF_INLINE vec kernel_at(nf_kernel_shape shape, vec u) {
    if (shape.inner == 0)
        return vec_exp(-0.5 * u * u);
    vec base = vec_max(1 - vec_small_power(vec_abs(u), shape.inner), vec_all(0));
    return vec_small_power(base, shape.outer);
}

NF_INLINE void sum_points(const nf_density_frame *given, nf_kernel_shape shape, const double *x,
                          const double *w, size_t count, double *sums) {
    const nf_density_frame frame = *given;
    vec total[NF_MOST_DENSITY_TERMS] = {0};
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec u = (vec_load_some(x + i, count - i, frame.at) - frame.at) * frame.per_bandwidth;
        vec weight = w ? vec_load_some(w + i, count - i, 0)
                       : vec_keep(vec_lanes() < (double)(count - i), vec_all(1));
        vec term = weight * kernel_at(shape, u), v = (u - frame.middle) * frame.per_half;
        NF_UNROLL
        for (int j = 0; j < NF_MOST_DENSITY_TERMS; j++, term *= v)
            total[j] += term;
    }
    for (int j = 0; j < NF_MOST_DENSITY_TERMS; j++)
        sums[j] = vec_sum(total[j]);
}

static void of_points(const nf_density_frame *frame, const double *x, const double *w, size_t count,
                      double sums[NF_MOST_DENSITY_TERMS]) {
    /* The default kernel's powers are constants, so that its loop has no branch. */
    if (frame->shape.inner == 2 && frame->shape.outer == 2)
        sum_points(frame, (nf_kernel_shape){.inner = 2, .outer = 2}, x, w, count, sums);
    else
        sum_points(frame, frame->shape, x, w, count, sums);
}

static void apply_kernel(nf_kernel_shape shape, const double *u, size_t count, double *weight) {
    for (size_t i = 0; i < count; i += NF_LANES)
        vec_store(weight + i, vec_load(weight + i) * kernel_at(shape, vec_load(u + i)));
}

static void of_model(const double polynomial[NF_MOST_DENSITY_TERMS], const double *v,
                     const double *weight, size_t count, double sums[NF_DENSITY_POWERS]) {
    const double *a = polynomial;
    vec total[NF_DENSITY_POWERS] = {0};
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec at = vec_load(v + i);
        vec term = vec_load(weight + i) * vec_exp(a[0] + at * (a[1] + at * (a[2] + at * a[3])));
        NF_UNROLL
        for (int j = 0; j < NF_DENSITY_POWERS; j++, term *= at)
            total[j] += term;
    }
    for (int j = 0; j < NF_DENSITY_POWERS; j++)
        sums[j] = vec_sum(total[j]);
}

const nf_density_sums NF_PER_SET(nf_density_sums) = {of_points, apply_kernel, of_model};
