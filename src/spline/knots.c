#include "spline/knots.h"

#include "base/random.h"
#include "response/bounds.h"

#include <string.h>

/* There is a knot more for every few rows, or for each degree of freedom if those are more. */
enum { LEAST_KNOTS = 16, MOST_KNOTS = 500, ROWS_FOR_ONE = 3, MOST_FOR_ROWS = 200 };
/* The candidates for each knot, and the neighbours that measure a spacing. */
enum { ROWS_PER_KNOT = 3, POINTS_PER_KNOT = 2, SPACING_POINTS = 4 };

static const double PINNING_LEVERAGE = 0.8;
/* A pinned knot's weight is this much greater and sharper, so that it rules at its x value alone.
 */
static const double PIN_WEIGHT = 1e8;

/* The distance from each of the points to a few of the others. */
static nf_code measure_spacing(nf_run *run, const nf_kd_tree *points, const nf_kd_tree *others,
                               const double unit[NF_AXES], double **spacing) {
    nf_ball_rule rule = {.neighbors = NF_MIN(others->n, SPACING_POINTS), .stretch = 1};
    memcpy(rule.unit, unit, sizeof rule.unit);
    NF_TRY(nf_window_radii(run, others, &rule, points, spacing));
    for (size_t i = 0; i < points->n; i++)
        (*spacing)[i] = (*spacing)[i] > 0 ? nf_clamp((*spacing)[i], 1e-30, 1e30) : 1;
    return NF_OK;
}

nf_code nf_space_knots(nf_run *run, const double unit[NF_AXES], nf_field *field) {
    double *mass, *sharpness;
    NF_TRY(nf_padded_column(run, field->knots.n, &mass));
    NF_TRY(measure_spacing(run, &field->knots, &field->knots, unit, &sharpness));
    for (size_t i = 0; i < field->knots.n; i++)
        sharpness[i] = pow(sharpness[i], -2), mass[i] = sharpness[i];
    memcpy(field->unit, unit, sizeof field->unit);
    field->mass = mass, field->sharpness = sharpness;
    return NF_OK;
}

/* Of each of the points from one knot. */
static void measure_squared_distances(const nf_kd_tree *points, const nf_kd_tree *knots,
                                      size_t knot, const double unit[NF_AXES],
                                      double *restrict squared) {
    memset(squared, 0, points->n * sizeof *squared);
    for (int axis = 0; axis < points->axes; axis++) {
        const double *x = points->x[axis], at = knots->x[axis][knot], per_unit = 1 / unit[axis];
        for (size_t i = 0; i < points->n; i++)
            squared[i] += pow((x[i] - at) * per_unit, 2);
    }
}

/* Rows, and then points in their box: its corners, and others at random. */
static nf_code list_candidates(nf_run *run, const nf_kd_tree *rows, size_t from_rows,
                               size_t from_box, nf_kd_tree *candidates) {
    const nf_box *box = &rows->root->box;
    nf_random random = {0};
    NF_TRY(nf_kd_allocate(run, rows->axes, from_rows + from_box, candidates));
    for (int axis = 0; axis < rows->axes; axis++) {
        double *x = candidates->x[axis];
        for (size_t i = 0; i < from_rows; i++)
            *x++ = rows->x[axis][i * rows->n / from_rows];
        for (size_t i = 0; i < from_box; i++) {
            double share = i >> rows->axes ? nf_random_uniform(&random) : (double)(i >> axis & 1);
            *x++ = box->low[axis] + share * (box->high[axis] - box->low[axis]);
        }
    }
    return NF_OK;
}

static uint32_t nearest_cell(const nf_spline *spline, const nf_field *field, size_t knot,
                             double *squared) {
    measure_squared_distances(&spline->centres, &field->knots, knot, field->unit, squared);
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t cell = 0; cell < spline->centres.n; cell++)
        if (squared[cell] < least)
            least = squared[cell], nearest = cell;
    return nearest;
}

static bool is_pin(const nf_spline_cell *cell, int axes) {
    bool tied = cell->scatter_df > 0 && cell->leverage > PINNING_LEVERAGE;
    for (int axis = 0; axis < axes; axis++)
        tied &= cell->xx[axis][axis] == 0;
    return tied;
}

bool nf_is_pinned(const nf_spline *spline, const nf_kd_tree *knots, size_t knot) {
    const nf_spline_cell *cell = &spline->cells[knots->source[knot]];
    bool pinned = is_pin(cell, knots->axes);
    for (int axis = 0; axis < knots->axes; axis++)
        pinned &= knots->x[axis][knot] == cell->x[axis];
    return pinned;
}

/* Each knot is the candidate that is farthest from the earlier ones, in the spacing of the cells
 * around it. So knots follow the density of the rows, and reach their edges and their gaps. */
static nf_code spread_knots(nf_run *run, const nf_spline *spline, const double unit[NF_AXES],
                            size_t count, nf_kd_tree *knots) {
    const nf_kd_tree *rows = &spline->data->rows.tree;
    size_t from_rows = NF_MIN(rows->n, ROWS_PER_KNOT * count);
    nf_kd_tree candidates;
    double *spacing, *gap, *squared;
    NF_TRY(list_candidates(run, rows, from_rows, POINTS_PER_KNOT * count, &candidates));
    NF_TRY(measure_spacing(run, &candidates, &spline->centres, unit, &spacing));
    NF_NEW(run, gap, candidates.n);
    NF_NEW(run, squared, candidates.n);
    for (size_t i = 0; i < candidates.n; i++)
        spacing[i] = pow(spacing[i], -2), gap[i] = INFINITY;
    for (size_t knot = 0, next = 0; knot < count; knot++) {
        for (int axis = 0; axis < rows->axes; axis++)
            knots->x[axis][knot] = candidates.x[axis][next];
        measure_squared_distances(&candidates, knots, knot, unit, squared);
        double widest = 0;
        for (size_t i = next = 0; i < candidates.n; i++) {
            gap[i] = NF_MIN(gap[i], spacing[i] * squared[i]);
            if (gap[i] > widest)
                widest = gap[i], next = i;
        }
    }
    return NF_OK;
}

nf_code nf_place_knots(nf_run *run, const nf_spline *spline, const double unit[NF_AXES],
                       nf_field *field) {
    const nf_kd_tree *centres = &spline->centres;
    nf_kd_tree *knots = &field->knots;
    double rows = (double)spline->data->rows.tree.n;
    size_t spread = (size_t)fmin(MOST_KNOTS,
                                 LEAST_KNOTS +
                                     fmax(spline->df, fmin(MOST_FOR_ROWS, rows / ROWS_FOR_ONE))),
           pins = 0;
    for (size_t i = 0; i < centres->n; i++)
        pins += is_pin(&spline->cells[i], centres->axes);
    size_t count = spread + pins;
    NF_TRY(nf_kd_allocate(run, centres->axes, count, knots));
    NF_TRY(spread_knots(run, spline, unit, spread, knots));
    for (size_t i = 0, knot = spread; i < centres->n; i++) {
        if (!is_pin(&spline->cells[i], centres->axes))
            continue;
        for (int axis = 0; axis < centres->axes; axis++)
            knots->x[axis][knot] = centres->x[axis][i];
        knot++;
    }
    memset(knots->source, 0, count * sizeof *knots->source);
    NF_TRY(nf_kd_build(run, unit, knots));
    NF_TRY(nf_space_knots(run, unit, field));
    double *squared;
    NF_NEW(run, squared, centres->n);
    for (size_t knot = 0; knot < count; knot++) {
        knots->source[knot] = nearest_cell(spline, field, knot, squared);
        if (nf_is_pinned(spline, knots, knot))
            field->sharpness[knot] *= PIN_WEIGHT, field->mass[knot] *= PIN_WEIGHT;
    }
    return NF_OK;
}
