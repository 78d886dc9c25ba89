#include "spline/plausible.h"

#include "base/sort.h"
#include "linalg/products.h"

#include <math.h>
#include <string.h>

enum { TERMS = NF_AXES + 1 };

/* In ranges of y: at most beyond y, and beyond the plane. */
static const double OVERSHOOT = 0.2, PLANE_OVERSHOOT = 0.05;
/* Of a term's sum of squares: with less left, the rows show no slope along it. */
static const double LEAST_PIVOT = 1e-10;

/* By least squares on the cells, in units from the first. It is flattened to the share of their
 * variance that it explains. */
static void fit_plane(const nf_spline *spline, double coefficients[TERMS]) {
    size_t size = (size_t)spline->centres.axes + 1;
    double gram[TERMS][TERMS] = {0}, least[TERMS], term[TERMS] = {1}, sums[TERMS] = {0},
           squares = 0;
    for (size_t i = 0; i < spline->centres.n; i++) {
        const nf_spline_cell *cell = &spline->cells[i];
        for (size_t j = 1; j < size; j++)
            term[j] = (cell->x[j - 1] - spline->cells[0].x[j - 1]) / spline->data->unit[j - 1];
        for (size_t j = 0; j < size; j++) {
            sums[j] += cell->weight * term[j] * cell->mean;
            for (size_t k = 0; k <= j; k++)
                gram[j][k] += cell->weight * term[j] * term[k];
            least[j] = LEAST_PIVOT * gram[j][j];
        }
        squares += cell->weight * cell->mean * cell->mean;
    }
    double mean = sums[0] / gram[0][0], flat = mean * sums[0];
    nf_matrix matrix = {gram[0], size, TERMS};
    nf_ldl_factor(matrix, least);
    nf_ldl_solve(matrix, memcpy(coefficients, sums, sizeof sums));
    double explained =
        fmax(0, fmin(1, (nf_dot(coefficients, sums, size) - flat) / (squares - flat)));
    for (size_t j = 0; j < size; j++)
        coefficients[j] *= explained;
    coefficients[0] += (1 - explained) * mean;
}

/* Values that crowd at one end of their range, as altitudes do at sea level, go little beyond it:
 * no farther than the cells' quartile lies within. */
static nf_code widen_range(nf_run *run, const nf_spline *spline, nf_bounds *range) {
    size_t count = spline->centres.n;
    double *means;
    NF_NEW(run, means, count);
    for (size_t i = 0; i < count; i++)
        means[i] = spline->cells[i].mean;
    range->least = -fmin(OVERSHOOT, nf_select(means, count, count / 4));
    range->greatest = 1 + fmin(OVERSHOOT, 1 - nf_select(means, count, count - 1 - count / 4));
    return NF_OK;
}

nf_code nf_find_plausible_values(nf_run *run, const nf_spline *spline, nf_bounds *bounds) {
    *bounds = (nf_bounds){-INFINITY, INFINITY};
    if (spline->data->family != NF_NORMAL)
        return NF_OK;
    NF_TRY(widen_range(run, spline, bounds));
    const nf_box *box = &spline->data->rows.tree.root->box;
    double plane[TERMS];
    fit_plane(spline, plane);
    double least = plane[0] - PLANE_OVERSHOOT, greatest = plane[0] + PLANE_OVERSHOOT;
    for (int axis = 0; axis < spline->centres.axes; axis++) {
        double slope = plane[1 + axis] / spline->data->unit[axis], from = spline->cells[0].x[axis];
        double low = slope * (box->low[axis] - from), high = slope * (box->high[axis] - from);
        least += fmin(low, high), greatest += fmax(low, high);
    }
    *bounds = (nf_bounds){spline->y_origin + spline->y_unit * fmin(least, bounds->least),
                          spline->y_origin + spline->y_unit * fmax(greatest, bounds->greatest)};
    return NF_OK;
}
