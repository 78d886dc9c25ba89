#include "spline/plausible.h"

#include <math.h>

enum { TERMS = NF_AXES + 1 };

/* In ranges of y: beyond y, and beyond the plane. */
static const double OVERSHOOT = 0.2, PLANE_OVERSHOOT = 0.05;
/* Of a term's sum of squares: with less left, the rows show no slope along it. */
static const double LEAST_PIVOT = 1e-10;

/* By least squares on the cells, in units from the first. */
static void fit_plane(const nf_spline *spline, double coefficients[TERMS]) {
    size_t size = (size_t)spline->centres.axes + 1;
    double gram[TERMS][TERMS] = {0}, least[TERMS], term[TERMS] = {1};
    for (size_t i = 0; i < spline->centres.n; i++) {
        const nf_spline_cell *cell = &spline->cells[i];
        for (size_t j = 1; j < size; j++)
            term[j] = (cell->x[j - 1] - spline->cells[0].x[j - 1]) / spline->data->unit[j - 1];
        for (size_t j = 0; j < size; j++) {
            coefficients[j] += cell->weight * term[j] * cell->mean;
            for (size_t k = 0; k <= j; k++)
                gram[j][k] += cell->weight * term[j] * term[k];
            least[j] = LEAST_PIVOT * gram[j][j];
        }
    }
    nf_matrix matrix = {gram[0], size, TERMS};
    nf_ldl_factor(matrix, least);
    nf_ldl_solve(matrix, coefficients);
}

nf_bounds nf_plausible_values(const nf_spline *spline) {
    if (spline->data->family != NF_NORMAL)
        return (nf_bounds){-INFINITY, INFINITY};
    const nf_box *box = &spline->data->rows.tree.root->box;
    double plane[TERMS] = {0};
    fit_plane(spline, plane);
    double least = plane[0] - PLANE_OVERSHOOT, greatest = plane[0] + PLANE_OVERSHOOT;
    for (int axis = 0; axis < spline->centres.axes; axis++) {
        double slope = plane[1 + axis] / spline->data->unit[axis], from = spline->cells[0].x[axis];
        double low = slope * (box->low[axis] - from), high = slope * (box->high[axis] - from);
        least += fmin(low, high), greatest += fmax(low, high);
    }
    return (nf_bounds){spline->y_origin + spline->y_unit * fmin(least, -OVERSHOOT),
                       spline->y_origin + spline->y_unit * fmax(greatest, 1 + OVERSHOOT)};
}
