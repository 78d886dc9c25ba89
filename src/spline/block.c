/* Each cell is divided by its deviation, so that the covariance is I + K. A plane is free: with Q
 * an orthonormal basis of the planes, P inverts the covariance on what Q leaves. Then P y is the
 * residual, 1 - P(i, i) the leverage, and the score of a parameter (yᵀP K′ P y - tr P K′) / 2. */
#include "spline/block.h"

#include "likelihood/counts.h"
#include "linalg/products.h"
#include "response/bounds.h"
#include "spline/cells.h"
#include "spline/loops.h"

enum { PLANE_TERMS = NF_AXES + 1 };

/* Cells that spread less than this share of their offsets along an axis show no slope there. */
static const double LEAST_SPREAD = 1e-7;
/* Of the greatest covariance: a noise that keeps the rounding of the matrix harmless. */
static const double JITTER = 1e-12;
static const double LONGEST_LINK_STEP = 2;

typedef double column[NF_BLOCK_CELLS];

typedef struct solver {
    double matrix[NF_BLOCK_CELLS * NF_BLOCK_CELLS];
    column z[NF_AXES], s, y, residual, alpha, scratch;
    column basis[PLANE_TERMS], images[PLANE_TERMS], change[NF_SPLINE_PARAMETERS];
    double basis_slope[PLANE_TERMS][NF_AXES], scale[NF_AXES];
    int terms;
    const nf_spline_loops *loops;
    const nf_spline *spline;
    const nf_spline_block *block;
    nf_spline_cell *cells;
    nf_spline_points points;
    nf_matrix p;
} solver;

/* A family's mean has half an event added for each degree of freedom (Firth 1993). */
static double working_response(const nf_spline *spline, const nf_spline_cell *cell) {
    nf_family family = spline->data->family;
    if (family == NF_NORMAL)
        return cell->mean;
    double added = cell->leverage / 2 * cell->variance;
    double mean = (cell->mean + added) / (family == NF_BINOMIAL ? 1 + 2 * added : 1);
    return cell->fitted + (mean - nf_link_mean(family, cell->fitted)) / nf_cell_gain(spline, cell);
}

static void load_cells(solver *self) {
    const nf_spline *spline = self->spline;
    size_t count = self->points.count;
    double extent = 0;
    for (int axis = 0; axis < self->points.axes; axis++) {
        double *z = self->points.z[axis] = self->z[axis], farthest = 0;
        self->scale[axis] = exp((spline->log_scale[axis] + self->block->level) / 2);
        for (size_t i = 0; i < count; i++) {
            z[i] = (self->cells[i].x[axis] - self->cells[0].x[axis]) / spline->data->unit[axis] *
                   self->scale[axis];
            farthest = NF_MAX(farthest, fabs(z[i]));
        }
        extent = hypot(extent, farthest);
    }
    for (size_t i = 0; i < count; i++) {
        nf_spline_cell *cell = &self->cells[i];
        double variance = cell->assumed * cell->variance / nf_cell_gain(spline, cell);
        self->s[i] = 1 / sqrt(variance + JITTER * extent * extent * extent);
        cell->response = working_response(spline, cell);
        self->y[i] = self->s[i] * cell->response;
    }
}

/* Gram-Schmidt, twice. */
static void span_planes(solver *self) {
    size_t count = self->points.count;
    self->terms = 0;
    for (int axis = -1; axis < self->points.axes; axis++) {
        double *next = self->basis[self->terms], *slope = self->basis_slope[self->terms];
        for (int a = 0; a < NF_AXES; a++)
            slope[a] = a == axis;
        for (size_t i = 0; i < count; i++)
            next[i] = self->s[i] * (axis < 0 ? 1 : self->z[axis][i]);
        double before = sqrt(nf_dot(next, next, count));
        for (int pass = 0; pass < 2 * self->terms; pass++) {
            int k = pass % self->terms;
            double share = nf_dot(next, self->basis[k], count);
            nf_add_multiple(next, -share, self->basis[k], count);
            nf_add_multiple(slope, -share, self->basis_slope[k], NF_AXES);
        }
        double norm = sqrt(nf_dot(next, next, count));
        if (!(norm > LEAST_SPREAD * before))
            continue;
        for (size_t i = 0; i < count; i++)
            next[i] /= norm;
        for (int a = 0; a < NF_AXES; a++)
            slope[a] /= norm;
        self->terms++;
    }
}

/* The matrix that is inverted is I + (I - Q Qᵀ) K (I - Q Qᵀ) + c Q Qᵀ. Any c would do; one as large
 * as K leaves little to cancel when its part is taken out again. */
static void invert_covariance(solver *self) {
    const nf_spline_loops *loops = self->loops;
    nf_matrix p = self->p;
    loops->covariances(&self->points, self->s, p);
    if (self->block->shared.values)
        nf_add_multiple(p.values, self->spline->shared, self->block->shared.values,
                        p.size * p.stride);
    double *basis[PLANE_TERMS], *images[PLANE_TERMS], c = 0;
    for (int k = 0; k < PLANE_TERMS; k++)
        basis[k] = self->basis[k], images[k] = self->images[k];
    for (int k = 0; k < self->terms; k++) {
        loops->multiply(p, basis[k], images[k]);
        c = fmax(c, fabs(nf_dot(basis[k], images[k], p.size)));
    }
    for (int k = 0; k < self->terms; k++)
        for (int j = 0; j < self->terms; j++) {
            double share = nf_dot(self->basis[j], self->images[k], p.size) + c * (j == k);
            nf_add_multiple(self->images[k], -share / 2, self->basis[j], p.size);
        }
    loops->add_products(p, -1, basis, images, self->terms);
    loops->add_products(p, -1, images, basis, self->terms);
    for (size_t i = 0; i < p.size; i++)
        nf_matrix_row(p, i)[i] += 1;
    loops->invert(p, self->scratch);
    loops->add_products(p, -1 / (1 + c), basis, basis, self->terms);
}

/* Leaves each parameter's K′ P y in `change`, and the bent part's slopes in the cells. */
static void score_parameters(solver *self, nf_block_score *score) {
    int axes = self->points.axes;
    nf_matrix p = self->p, shared = self->block->shared;
    nf_multiply(self->alpha, self->s, self->residual, p.size);
    for (size_t i = 0; i < p.size; i++) {
        nf_spline_sums sums;
        self->loops->differentiate(&self->points, i, self->alpha, self->s, nf_matrix_row(p, i),
                                   &sums);
        for (int axis = 0; axis < axes; axis++) {
            self->cells[i].slope[axis] = sums.slope[axis];
            self->change[axis][i] = self->s[i] * sums.change[axis];
            score->gradient[axis] -= self->s[i] * sums.trace[axis] / 2;
        }
        if (!shared.values)
            continue;
        const double *row = nf_matrix_row(shared, i), ratio = self->spline->shared;
        self->change[axes][i] = ratio * nf_dot(row, self->residual, p.size);
        score->gradient[axes] -= ratio * nf_dot(row, nf_matrix_row(p, i), p.size) / 2;
    }
    for (int a = 0; a < axes + (shared.values != NULL); a++) {
        score->gradient[a] += nf_dot(self->change[a], self->residual, p.size) / 2;
        self->loops->multiply(p, self->change[a], self->scratch);
        for (int b = 0; b <= a; b++)
            score->information[a][b] = score->information[b][a] =
                nf_dot(self->change[b], self->scratch, p.size) / 2;
    }
}

/* The plane is what the bent part leaves of the fit. K is two thirds of the sum of its K′. */
static double record_fit(solver *self) {
    int axes = self->points.axes;
    size_t count = self->points.count;
    double *fitted = self->y, *plane = self->scratch, slope[NF_AXES] = {0}, moved = 0;
    for (size_t i = 0; i < count; i++) {
        plane[i] = fitted[i] -= self->residual[i] + self->change[axes][i];
        for (int axis = 0; axis < axes; axis++)
            plane[i] -= self->change[axis][i] / 1.5;
    }
    for (int k = 0; k < self->terms; k++)
        nf_add_multiple(slope, nf_dot(self->basis[k], plane, count), self->basis_slope[k], NF_AXES);
    for (size_t i = 0; i < count; i++) {
        nf_spline_cell *cell = &self->cells[i];
        double step = fitted[i] / self->s[i] - cell->fitted;
        if (self->spline->data->family != NF_NORMAL) {
            step = nf_clamp(step, -LONGEST_LINK_STEP, LONGEST_LINK_STEP);
            moved = fmax(moved, fabs(step));
        }
        cell->fitted += step, cell->bend = self->alpha[i];
        for (int axis = 0; axis < axes; axis++)
            cell->slope[axis] = (cell->slope[axis] + slope[axis]) * self->scale[axis];
        double left = nf_clamp(nf_matrix_row(self->p, i)[i], DBL_EPSILON, 1);
        cell->leverage = 1 - left;
        cell->surprise = self->residual[i] * self->residual[i] / left;
    }
    return moved;
}

nf_code nf_solve_block(nf_run *worker, const nf_spline *spline, const nf_spline_block *block,
                       nf_block_score *score) {
    solver *self = worker->scratch;
    if (!self)
        NF_NEW(worker, self, 1);
    worker->scratch = self;
    memset(self->z, 0, sizeof *self - offsetof(solver, z));
    size_t count = block->count, stride = (count + NF_OVERREAD - 1) / NF_OVERREAD * NF_OVERREAD;
    memset(self->matrix, 0, count * stride * sizeof *self->matrix);
    self->loops = nf_choose_spline_loops(worker);
    self->spline = spline, self->block = block, self->cells = spline->cells + block->begin;
    self->points = (nf_spline_points){.axes = spline->centres.axes, .count = count};
    self->p = (nf_matrix){self->matrix, count, stride};
    *score = (nf_block_score){0};

    load_cells(self);
    span_planes(self);
    invert_covariance(self);
    /* Without its plane, a steep y costs the residuals no digits. */
    memcpy(self->scratch, self->y, sizeof self->y);
    for (int k = 0; k < self->terms; k++)
        nf_add_multiple(self->scratch, -nf_dot(self->basis[k], self->y, count), self->basis[k],
                        count);
    self->loops->multiply(self->p, self->scratch, self->residual);
    score_parameters(self, score);
    score->moved = record_fit(self);
    return NF_OK;
}
