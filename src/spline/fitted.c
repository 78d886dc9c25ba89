/* What is read from a fitted spline. */
#include "likelihood/counts.h"
#include "spline/spline.h"

double nf_cell_gain(const nf_spline *spline, const nf_spline_cell *cell) {
    nf_family family = spline->data->family;
    return family == NF_NORMAL ? 1 : nf_link_variance(family, cell->fitted);
}

void nf_spline_shape(const nf_spline *spline, double unit[NF_AXES]) {
    int axes = spline->data->rows.tree.axes;
    double roughest = -INFINITY;
    for (int axis = 0; axis < axes; axis++)
        roughest = fmax(roughest, spline->log_scale[axis]);
    for (int axis = 0; axis < NF_AXES; axis++)
        unit[axis] = spline->data->unit[axis] *
                     (axis < axes ? exp((roughest - spline->log_scale[axis]) / 2) : 1);
}

void nf_block_scales(const nf_spline *spline, const nf_spline_block *block, double scale[NF_AXES]) {
    for (int axis = 0; axis < NF_AXES; axis++)
        scale[axis] = exp((spline->log_scale[axis] + block->level) / 2) / spline->data->unit[axis];
}

/* The cell's tangent plane, and what each cell's term adds to its own tangent plane there. */
double nf_spline_near(const nf_spline *spline, const nf_spline_cell *cell, const double at[NF_AXES],
                      double slope[NF_AXES]) {
    const nf_spline_block *block = &spline->blocks[cell->block];
    int axes = spline->centres.axes;
    double scale[NF_AXES], step[NF_AXES], value = cell->fitted;
    nf_block_scales(spline, block, scale);
    for (int a = 0; a < axes; a++) {
        slope[a] = cell->slope[a] / spline->data->unit[a];
        value += slope[a] * (at[a] - cell->x[a]);
        step[a] = (at[a] - cell->x[a]) * scale[a];
    }
    for (size_t j = block->begin; j < block->begin + block->count; j++) {
        const nf_spline_cell *other = &spline->cells[j];
        double offset[NF_AXES], from = 0, to = 0, along = 0;
        for (int a = 0; a < axes; a++) {
            offset[a] = (cell->x[a] - other->x[a]) * scale[a];
            from += offset[a] * offset[a], along += offset[a] * step[a];
            to += (offset[a] + step[a]) * (offset[a] + step[a]);
        }
        from = sqrt(from), to = sqrt(to);
        value += other->bend * (to * to * to - from * (from * from + 3 * along));
        for (int a = 0; a < axes; a++)
            slope[a] +=
                3 * other->bend * scale[a] * (to * (offset[a] + step[a]) - from * offset[a]);
    }
    return value;
}

static double fitted_at_row(const nf_spline *spline, size_t row) {
    const nf_kd_tree *rows = &spline->data->rows.tree;
    const nf_spline_cell *cell = &spline->cells[spline->cell_of[row]];
    double value = cell->fitted;
    for (int axis = 0; axis < rows->axes; axis++) {
        double offset = (rows->x[axis][row] - cell->x[axis]) / spline->data->unit[axis];
        value += fabs(offset) < NF_STRAY ? cell->slope[axis] * offset : 0;
    }
    return value;
}

double nf_spline_residual(const nf_spline *spline, size_t row) {
    nf_family family = spline->data->family;
    double fitted = fitted_at_row(spline, row);
    double mean = family == NF_NORMAL ? fitted : nf_link_mean(family, fitted);
    return spline->w[row] > 0 ? nf_spline_y(spline, row) - mean : 0;
}

void nf_spline_at_rows(const nf_spline *spline, double *fitted, double *variance) {
    double square = spline->y_unit * spline->y_unit * (1 + spline->shared);
    for (size_t row = 0; row < spline->data->rows.tree.n; row++) {
        fitted[row] = spline->y_origin + spline->y_unit * fitted_at_row(spline, row);
        variance[row] =
            square * spline->cells[spline->cell_of[row]].noise * nf_relative_variance(spline, row);
    }
}
