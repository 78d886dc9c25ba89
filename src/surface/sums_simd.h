/* Sums over the rows of a window. Built for each instruction set (base/vector.h). */
#ifndef NF_SURFACE_SUMS_SIMD_H
#define NF_SURFACE_SUMS_SIMD_H

#include "base/vector.h"
#include "kernel/kernel.h"
#include "surface/search_simd.h"

#define FOR_DEGREE(degree, statement)                                                              \
    do {                                                                                           \
        if ((degree) == 1) {                                                                       \
            enum { DEGREE = 1 };                                                                   \
            statement;                                                                             \
        } else if ((degree) == 2) {                                                                \
            enum { DEGREE = 2 };                                                                   \
            statement;                                                                             \
        } else if ((degree) == 3) {                                                                \
            enum { DEGREE = 3 };                                                                   \
            statement;                                                                             \
        } else {                                                                                   \
            enum { DEGREE = 0 };                                                                   \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

/* A ball as vectors, with the rows' prior weights. */
typedef struct lens {
    ruler ruler;
    vec per_radius[NF_AXES];
    double edge, per_squared_radius;
    nf_kernel_shape shape;
    const double *w;
} lens;

NF_INLINE void set_lens(lens *self, const nf_ball *ball, const double *w, int axes) {
    set_ruler(&self->ruler, &ball->centre, axes);
    NF_UNROLL
    for (int axis = 0; axis < axes; axis++)
        self->per_radius[axis] = vec_all(ball->per_radius[axis]);
    self->edge = ball->edge;
    self->per_squared_radius = ball->per_squared_radius;
    self->shape = NF_KERNEL_SHAPES[ball->kernel];
    self->w = w;
}

/* K(|u|) from |u|², within the kernel's reach. */
NF_INLINE vec radial_kernel(nf_kernel_shape shape, vec squared) {
    if (shape.inner == 3) {
        vec base = 1 - squared * vec_sqrt(squared);
        return base * base * base;
    }
    if (shape.outer == 1)
        return 1 - (shape.inner == 2 ? squared : vec_sqrt(squared));
    if (shape.inner == 0)
        return vec_exp(-0.5 * squared);
    vec base = 1 - squared;
    return shape.outer == 0 ? vec_all(1) : shape.outer == 2 ? base * base : base * base * base;
}

/* w K and u of rows i on. Both are 0 outside the window, where powers of u might overflow. */
NF_INLINE vec weigh_rows(const lens *self, size_t i, size_t end, int axes, vec *u,
                         unsigned *within) {
    vec squared = squared_distance(&self->ruler, i, end, axes, u);
    ivec inside = squared <= self->edge;
    *within = vec_bits(inside);
    NF_UNROLL
    for (int axis = 0; axis < axes; axis++)
        u[axis] = vec_keep(inside, u[axis] * self->per_radius[axis]);
    vec weight = vec_keep(inside, radial_kernel(self->shape, squared * self->per_squared_radius));
    return self->w ? weight * vec_load(self->w + i) : weight;
}

/* sums[m] += weight × m(u) for each monomial m up to `order`, in nested order. */
NF_INLINE void add_monomials(vec *sums, vec weight, const vec *u, int axes, int order) {
    vec first[2 * NF_MOST_SURFACE_DEGREE + 1];
    first[0] = vec_all(1);
    NF_UNROLL
    for (int a = 1; a <= order; a++)
        first[a] = first[a - 1] * u[0];
    vec by_d = weight;
    NF_UNROLL
    for (int d = 0; d <= (axes > 3) * order; d++, by_d *= u[3]) {
        vec by_c = by_d;
        NF_UNROLL
        for (int c = 0; c <= (axes > 2) * order; c++, by_c *= u[2]) {
            vec by_b = by_c;
            NF_UNROLL
            for (int b = 0; b <= (axes > 1) * order; b++, by_b *= u[1]) {
                NF_UNROLL
                for (int a = 0; a <= order; a++)
                    if (a + b + c + d <= order)
                        *sums++ += by_b * first[a];
            }
        }
    }
}

/* The polynomial with these coefficients in nested order, by Horner's rule along each axis. */
NF_INLINE vec evaluate(const double *coefficients, const vec *u, int axes, int order) {
    const double *next = coefficients + NF_TERM_COUNT(axes, order);
    vec by_d = {0};
    NF_UNROLL
    for (int d = (axes > 3) * order; d >= 0; d--) {
        vec by_c = {0};
        NF_UNROLL
        for (int c = (axes > 2) * (order - d); c >= 0; c--) {
            vec by_b = {0};
            NF_UNROLL
            for (int b = (axes > 1) * (order - c - d); b >= 0; b--) {
                vec by_a = vec_all(*--next);
                NF_UNROLL
                for (int a = order - b - c - d; a > 0; a--)
                    by_a = by_a * u[0] + *--next;
                by_b = axes > 1 && b < order - c - d ? by_b * u[1] + by_a : by_a;
            }
            by_c = axes > 2 && c < order - d ? by_c * u[2] + by_b : by_b;
        }
        by_d = axes > 3 && d < order ? by_d * u[3] + by_c : by_c;
    }
    return by_d;
}

/* With more axes, most rows of a cover lie outside the ball, and packing the rest pays. */
NF_INLINE size_t store_within(double *to, vec values, unsigned within, int axes) {
    if (NF_LANES == 8 && axes > 2)
        return store_chosen(to, values, within);
    vec_store(to, values);
    return axes <= 2 || within ? NF_LANES : 0;
}

NF_INLINE void fill_batch(const nf_ball *ball, const double *w, const double *y,
                          nf_weighed_rows *rows, int axes) {
    lens view;
    set_lens(&view, ball, w, axes);
    ivec carrying = {0};
    size_t count = 0, s = rows->stretch, i = rows->row;
    for (; s < ball->cover.all_count; s++) {
        size_t end = ball->cover.all[s].end;
        for (i = NF_MAX(i, ball->cover.all[s].begin); i < end && count < NF_WEIGHED_ROWS;
             i += NF_LANES) {
            unsigned within;
            vec u[NF_AXES], weight = weigh_rows(&view, i, end, axes, u, &within);
            carrying -= weight > 0;
            NF_UNROLL
            for (int axis = 0; axis < axes; axis++)
                store_within(rows->u[axis] + count, u[axis], within, axes);
            store_within(rows->y + count, vec_load(y + i), within, axes);
            count += store_within(rows->w + count, weight, within, axes);
        }
        if (i < end)
            break;
        i = 0;
    }
    vec_store(rows->w + count, (vec){0});
    vec_store(rows->y + count, (vec){0});
    NF_UNROLL
    for (int axis = 0; axis < axes; axis++)
        vec_store(rows->u[axis] + count, (vec){0});
    rows->count = count, rows->stretch = s, rows->row = i;
    for (int lane = 0; lane < NF_LANES; lane++)
        rows->carrying += (size_t)carrying[lane];
}

/* False when no row is left. */
static bool next_batch(const nf_ball *ball, const double *w, const double *y,
                       nf_weighed_rows *rows) {
    FOR_AXES(ball->centre.tree->axes, fill_batch(ball, w, y, rows, AXES));
    return rows->count > 0;
}

/* The columns are aligned, and saying so saves GCC some copies between registers. */
NF_INLINE vec load_weighed(const double *column, size_t i) {
    return *(const vec *)(column + i);
}

NF_INLINE void load_offsets(const nf_weighed_rows *rows, size_t i, int axes, vec *u) {
    NF_UNROLL
    for (int axis = 0; axis < NF_AXES; axis++)
        u[axis] = axis < axes ? load_weighed(rows->u[axis], i) : (vec){0};
}

/* to[j] = the sum of the lanes of from[j]. */
NF_INLINE void sum_lanes(const vec *from, int count, double *to) {
    NF_UNROLL
    for (int j = 0; j < count; j++)
        to[j] = vec_sum(from[j]);
}

NF_INLINE void sum_window(const nf_ball *ball, const double *w, const double *y,
                          nf_moments *moments, int axes, int degree, vec *gram, vec *response) {
    nf_weighed_rows *rows = ball->batch;
    rows->stretch = rows->row = rows->carrying = 0;
    double origin = NAN;
    while (next_batch(ball, w, y, rows)) {
        if (rows->carrying == 0)
            continue;
        for (size_t i = 0; isnan(origin) && i < rows->count; i++)
            origin = rows->w[i] > 0 ? rows->y[i] : NAN;
        for (size_t i = 0; i < rows->count; i += NF_LANES) {
            vec u[NF_AXES], weight = load_weighed(rows->w, i);
            load_offsets(rows, i, axes, u);
            add_monomials(gram, weight, u, axes, 2 * degree);
            add_monomials(response, weight * (load_weighed(rows->y, i) - origin), u, axes, degree);
        }
    }
    moments->origin = origin;
    moments->rows = rows->carrying;
    sum_lanes(gram, NF_TERM_COUNT(axes, 2 * degree), moments->gram);
    sum_lanes(response, NF_TERM_COUNT(axes, degree), moments->response);
}

/* Sums of just the right number can stay in registers. */
#define SUM_WINDOW                                                                                 \
    vec gram[NF_TERM_COUNT(AXES, 2 * DEGREE)] = {{0}};                                             \
    vec response[NF_TERM_COUNT(AXES, DEGREE)] = {{0}};                                             \
    sum_window(ball, w, y, moments, AXES, DEGREE, gram, response)

static void sum_moments(const nf_ball *ball, const double *w, const double *y, int degree,
                        nf_moments *moments) {
    FOR_AXES(ball->centre.tree->axes, FOR_DEGREE(degree, SUM_WINDOW));
}

NF_INLINE nf_spread spread_window(const nf_ball *ball, const double *w, const double *v,
                                  const double *coefficients, int axes, int degree) {
    nf_weighed_rows *rows = ball->batch;
    rows->stretch = rows->row = rows->carrying = 0;
    vec squares = {0}, variance = {0}, fourth = {0};
    while (next_batch(ball, w, v ? v : ball->centre.tree->x[0], rows)) {
        for (size_t i = 0; i < rows->count; i += NF_LANES) {
            vec u[NF_AXES];
            load_offsets(rows, i, axes, u);
            vec weight = load_weighed(rows->w, i) * evaluate(coefficients, u, axes, degree);
            vec square = weight * weight;
            squares += square;
            fourth += square * square;
            variance += vec_keep(square > 0, square * load_weighed(rows->y, i));
        }
    }
    return (nf_spread){vec_sum(squares), vec_sum(v ? variance : squares), vec_sum(fourth)};
}

static nf_spread sum_spread(const nf_ball *ball, const double *w, const double *v, int degree,
                            const double *coefficients) {
    FOR_AXES(ball->centre.tree->axes,
             FOR_DEGREE(degree, return spread_window(ball, w, v, coefficients, AXES, DEGREE)));
}

NF_INLINE void gather_axes(const nf_ball *ball, const double *w, nf_gathered *rows, int axes) {
    lens view;
    set_lens(&view, ball, w, axes);
    size_t count = 0;
    for (size_t s = 0; s < ball->cover.all_count; s++) {
        nf_stretch stretch = ball->cover.all[s];
        for (size_t i = stretch.begin; i < stretch.end; i += NF_LANES) {
            unsigned within;
            vec u[NF_AXES], weight = weigh_rows(&view, i, stretch.end, axes, u, &within);
            unsigned carrying = vec_bits(weight > 0);
            store_chosen(rows->row + count, (double)i + vec_lanes(), carrying);
            count += store_chosen(rows->w + count, weight, carrying);
        }
    }
    vec_store(rows->w + count, (vec){0});
    rows->count = count;
}

static void gather_rows(const nf_ball *ball, const double *w, nf_gathered *rows) {
    FOR_AXES(ball->centre.tree->axes, gather_axes(ball, w, rows, AXES));
}

/* Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix. */
static void invert_matrix(double matrix[][NF_MATRIX_WIDTH], int size, double *pivots) {
    for (int k = 0; k < size; k++) {
        pivots[k] = matrix[k][k];
        double reciprocal = 1 / pivots[k], column[NF_SURFACE_TERMS];
        for (int i = 0; i < size; i++)
            column[i] = matrix[i][k];
        for (int j = 0; j < size; j += NF_LANES) {
            ivec at_pivot = vec_lanes() == (double)(k - j);
            vec row = vec_select(at_pivot, vec_all(1), vec_load(&matrix[k][j])) * reciprocal;
            for (int i = 0; i < size; i++)
                vec_store(&matrix[i][j],
                          vec_keep(~at_pivot, vec_load(&matrix[i][j])) - column[i] * row);
            vec_store(&matrix[k][j], row);
        }
    }
}

static double weighted_dot(const double *w, const double *a, const double *b, size_t count) {
    vec even = {0}, odd = {0};
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec sum = even + vec_load(w + i) * vec_load(a + i) * vec_load(b + i);
        even = odd, odd = sum;
    }
    return vec_sum(even + odd);
}

static void add_multiple(double *to, double factor, const double *from, size_t count) {
    for (size_t i = 0; i < count; i += NF_LANES)
        vec_store(to + i, vec_load(to + i) + factor * vec_load(from + i));
}

static void multiply_columns(double *to, double factor, const double *a, const double *b,
                             size_t count) {
    for (size_t i = 0; i < count; i += NF_LANES)
        vec_store(to + i, factor * vec_load(a + i) * vec_load(b + i));
}

/* A probability and its complement are found apart, so that neither rounds to 0. */
static void apply_link(nf_family family, const double *y, double *link, double *variance,
                       size_t count) {
    for (size_t i = 0; i < count; i += NF_LANES) {
        vec odds = vec_exp(vec_load(link + i)), seen = vec_load(y + i), failure = 1 / (1 + odds);
        bool binomial = family == NF_BINOMIAL;
        vec_store(link + i, binomial ? (seen - (1 - seen) * odds) * failure : seen - odds);
        vec_store(variance + i, binomial ? odds * failure * failure : odds);
    }
}

NF_INLINE nf_blended blend_axes(const nf_field *field, const double at[NF_AXES], int axes) {
    /* Beyond this all knots are equally far, and their weights do not yet vanish. */
    static const double FARTHEST = 1e30;
    nf_centre centre = {.tree = &field->knots};
    for (int axis = 0; axis < axes; axis++)
        centre.at[axis] = at[axis], centre.per_unit[axis] = 1 / field->unit[axis];
    ruler from;
    set_ruler(&from, &centre, axes);
    vec total = {0}, sum = {0};
    for (size_t i = 0; i < field->knots.n; i += NF_LANES) {
        vec offset[NF_AXES], squared = squared_distance(&from, i, field->knots.n, axes, offset);
        squared = vec_min(squared, vec_all(FARTHEST)) * vec_load(field->sharpness + i);
        vec base = 1 + vec_min(squared, vec_all(FARTHEST));
        vec weight = vec_load(field->mass + i) / (base * base * (base * base));
        total += weight, sum += weight * vec_load(field->value + i);
    }
    return (nf_blended){vec_sum(sum) / vec_sum(total), vec_sum(total)};
}

static nf_blended blend_knots(const nf_field *field, const double at[NF_AXES]) {
    FOR_AXES(field->knots.axes, return blend_axes(field, at, AXES));
}

const nf_surface_loops NF_PER_SET(nf_surface_loops) = {
    find_cover,  list_distances, select_distance, sum_moments,      invert_matrix, sum_spread,
    gather_rows, weighted_dot,   add_multiple,    multiply_columns, apply_link,    blend_knots};

#endif
