/* The cells' mean squares are smoothed at several reaches, and those are averaged by how well they
 * predict a cell that is left out. */
#include "spline/noise.h"

#include "spline/cells.h"
#include "surface/loops.h"

#include <float.h>
#include <math.h>

enum { REACHES = 5 }; /* endless, the block's extent, and then half as far each */

/* In the squared unit of y, which is its range. Less is rounding. */
static const double LEAST_NOISE = 1e-26;
/* Of the mean noise: a part with none would make any bias endless beside its variance. */
static const double LEAST_SHARE = 1e-3;
/* In log likelihood: what each shorter reach has to gain. */
static const double PRICE_OF_REACH = 2;

double nf_cell_squares(const nf_spline *spline, const nf_spline_cell *cell) {
    double gain = nf_cell_gain(spline, cell), squares = cell->yy;
    for (int a = 0; a < spline->centres.axes; a++) {
        double slope = gain * cell->slope[a];
        squares += slope * (slope * cell->xx[a][a] - 2 * cell->xy[a]);
        for (int b = 0; b < a; b++)
            squares += 2 * slope * gain * cell->slope[b] * cell->xx[a][b];
    }
    return fmax(squares, 0);
}

/* Gives the cell's own estimate of the noise, on `df` degrees of freedom. */
static double own_noise(const nf_spline *spline, const nf_spline_cell *cell, double *df) {
    double between = 1 - cell->leverage, sum = between * cell->surprise * cell->assumed;
    if (cell->scatter_df > 0)
        sum += cell->scatter_df * nf_cell_squares(spline, cell) /
               (cell->scatter * nf_cell_gain(spline, cell) * (1 + spline->shared * cell->mixing));
    *df = between + cell->scatter_df;
    return fmax(sum / *df, LEAST_NOISE);
}

static double squared_extent(const nf_field *field) {
    double sum = 0;
    for (int axis = 0; axis < field->knots.axes; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < field->knots.n; i++)
            low = NF_MIN(low, field->knots.x[axis][i]),
            high = NF_MAX(high, field->knots.x[axis][i]);
        sum += pow((high - low) / field->unit[axis], 2);
    }
    return fmax(sum / field->knots.axes, DBL_EPSILON);
}

/* The gamma log likelihood of each cell's value, given the others'. It is divided by the excess of
 * the misfits over those of normal errors, or heavy tails would pass for a varying noise. */
static double smooth(const nf_surface_loops *loops, const nf_field *field, double *mass,
                     double *noise, double *df, double *excess) {
    double likelihood = 0;
    *excess = 0;
    for (size_t i = 0; i < field->knots.n; i++) {
        double at[NF_AXES], own = mass[i];
        nf_kd_point(&field->knots, i, at);
        mass[i] = 0;
        nf_blended blend = loops->blend(field, at);
        mass[i] = own;
        double weight = blend.weight, others = weight > 0 ? blend.mean : field->value[i];
        double ratio = field->value[i] / others;
        likelihood -= own / 2 * (log(others) + ratio);
        *excess += own / 2 * (ratio - 1) * (ratio - 1) / (double)field->knots.n;
        df[i] = weight + own;
        noise[i] = (weight * others + own * field->value[i]) / df[i];
    }
    return likelihood;
}

double nf_update_noise(const nf_run *run, const nf_spline *spline, const nf_spline_block *block) {
    nf_spline_cell *cells = spline->cells + block->begin;
    double mass[NF_BLOCK_CELLS] = {0}, value[NF_BLOCK_CELLS] = {0}, sharpness[NF_BLOCK_CELLS] = {0};
    nf_field field = {
        {.axes = spline->centres.axes, .n = block->count}, {0}, mass, sharpness, value};
    for (int axis = 0; axis < field.knots.axes; axis++) {
        field.knots.x[axis] = spline->centres.x[axis] + block->begin;
        field.unit[axis] = spline->data->unit[axis];
    }
    for (size_t i = 0; i < block->count; i++)
        value[i] = own_noise(spline, &cells[i], &mass[i]);

    double noise[REACHES][NF_BLOCK_CELLS], df[REACHES][NF_BLOCK_CELLS], likelihood[REACHES];
    double extent = squared_extent(&field), tails = INFINITY, best = -INFINITY;
    for (int k = 0; k < REACHES; k++) {
        for (size_t i = 0; k && i < block->count; i++)
            sharpness[i] = pow(4, k - 1) / extent;
        double excess = 0;
        likelihood[k] =
            smooth(nf_choose_surface_loops(run), &field, mass, noise[k], df[k], &excess);
        tails = fmin(tails, fmax(excess, 1));
    }
    for (int k = 0; k < REACHES; k++)
        best = fmax(best, likelihood[k] = likelihood[k] / tails - PRICE_OF_REACH * k);
    double least = fmax(LEAST_SHARE * spline->dispersion,
                        spline->data->family == NF_NORMAL ? 0 : 1 / (1 + spline->shared));
    double share[REACHES], total = 0, change = 0;
    for (int k = 0; k < REACHES; k++)
        total += share[k] = exp(likelihood[k] - best);
    for (size_t i = 0; i < block->count; i++) {
        double mean = 0, doubt = 0;
        for (int k = 0; k < REACHES; k++) {
            mean += share[k] / total * noise[k][i];
            /* Graded weights count for about twice their sum. */
            doubt += share[k] / total / (df[k][i] * (k ? 2 : 1));
        }
        mean = fmax(mean, least);
        change += fabs(log(mean / cells[i].noise)) / (double)block->count;
        cells[i].assumed = sqrt(mean * fmax(noise[0][i], least));
        cells[i].noise = mean, cells[i].noise_df = 1 / doubt;
    }
    return change;
}
