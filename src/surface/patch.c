#include "surface/patch.h"

#include <math.h>

/* cos(π/8) and cos(3π/8): the roots of T4, with their negatives. */
#define OUTER 0.92387953251128676
#define INNER 0.38268343236508977

static const double NODES[NF_PATCH_ORDER] = {-OUTER, -INNER, INNER, OUTER};
/* Row k gives the coefficient of Tk from the values at the nodes. */
static const double TO_COEFFICIENTS[NF_PATCH_ORDER][NF_PATCH_ORDER] = {
    {0.25, 0.25, 0.25, 0.25},
    {-OUTER / 2, -INNER / 2, INNER / 2, OUTER / 2},
    {M_SQRT1_2 / 2, -M_SQRT1_2 / 2, -M_SQRT1_2 / 2, M_SQRT1_2 / 2},
    {-INNER / 2, OUTER / 2, -OUTER / 2, INNER / 2}};

static int digit(int node, int axis) {
    return node >> 2 * axis & 3;
}

void nf_patch_place(nf_patch *patch, int axes, const nf_box *box) {
    patch->axes = axes;
    patch->nodes = nf_patch_nodes(axes);
    for (int axis = 0; axis < axes; axis++) {
        double half_width = (box->high[axis] - box->low[axis]) / 2;
        patch->low[axis] = box->low[axis];
        patch->half_width[axis] = half_width;
        patch->per_half_width[axis] = half_width > 0 ? 1 / half_width : 0;
    }
}

void nf_patch_node(const nf_patch *patch, int node, double at[NF_AXES]) {
    for (int axis = 0; axis < patch->axes; axis++)
        at[axis] = patch->low[axis] + patch->half_width[axis] * (1 + NODES[digit(node, axis)]);
}

static void expand_line(double *line, size_t stride) {
    double values[NF_PATCH_ORDER];
    for (size_t i = 0; i < NF_PATCH_ORDER; i++)
        values[i] = line[i * stride];
    for (size_t k = 0; k < NF_PATCH_ORDER; k++) {
        /* About the first value, so that a constant gives exact zeros. */
        line[k * stride] = k == 0 ? values[0] : 0;
        for (size_t i = 1; i < NF_PATCH_ORDER; i++)
            line[k * stride] += TO_COEFFICIENTS[k][i] * (values[i] - values[0]);
    }
}

double nf_patch_expand(nf_patch *patch, int field) {
    double *values = patch->field[field], cubic = 0;
    for (int axis = 0; axis < patch->axes; axis++)
        for (int node = 0; node < patch->nodes; node++)
            if (digit(node, axis) == 0)
                expand_line(values + node, (size_t)nf_patch_nodes(axis));
    for (int node = 0; node < patch->nodes; node++)
        if (node & node >> 1 & 0x55) /* some digit is 3 */
            cubic += fabs(values[node]);
    return cubic;
}

/* Sums out one axis after another, from the last. */
static inline __attribute__((always_inline)) void evaluate_axes(const nf_patch *patch, int field,
                                                                const nf_kd_tree *points,
                                                                size_t begin, size_t end,
                                                                double *values, int axes) {
    for (size_t i = begin; i < end; i++) {
        double partial[NF_MOST_PATCH_NODES / NF_PATCH_ORDER];
        const double *from = patch->field[field];
#pragma GCC unroll 4
        for (int axis = axes - 1; axis >= 0; axis--, from = partial) {
            double t = (points->x[axis][i] - patch->low[axis]) * patch->per_half_width[axis] - 1;
            double t2 = 2 * t * t - 1, t3 = 2 * t * t2 - t;
            size_t step = (size_t)nf_patch_nodes(axis);
            for (size_t j = 0; j < step; j++)
                partial[j] = from[j] + t * from[j + step] + t2 * from[j + 2 * step] +
                             t3 * from[j + 3 * step];
        }
        values[i - begin] = partial[0];
    }
}

void nf_patch_evaluate(const nf_patch *patch, int field, const nf_kd_tree *points, size_t begin,
                       size_t end, double *values) {
    switch (patch->axes) {
    case 1:
        evaluate_axes(patch, field, points, begin, end, values, 1);
        break;
    case 2:
        evaluate_axes(patch, field, points, begin, end, values, 2);
        break;
    case 3:
        evaluate_axes(patch, field, points, begin, end, values, 3);
        break;
    default:
        evaluate_axes(patch, field, points, begin, end, values, 4);
    }
}
