#include "surface/cloud.h"

#include "base/sort.h"
#include "smooth/targets.h"
#include "surface/hull.h"

#include <math.h>

static const double TRIMMED_SHARE = 0.1;
/* By the number of predictors: a few thousand targets in all. */
static const int DEFAULT_STEPS[] = {0, 200, 50, 15, 8};

static void copy_kept(nf_kept kept, const double *column, double *to) {
    for (size_t i = 0; i < kept.n; i++)
        to[i] = column[kept.rows ? kept.rows[i] : i];
}

nf_code nf_cloud_prepare(nf_run *run, const nf_data *data, nf_kept kept, const double unit[NF_AXES],
                         nf_cloud *cloud) {
    size_t n = kept.n;
    *cloud = (nf_cloud){0};
    nf_kd_tree *tree = &cloud->tree;
    NF_TRY(nf_kd_allocate(run, (int)data->predictors, n, tree));
    for (size_t i = 0; i < n; i++)
        tree->source[i] = kept.rows ? kept.rows[i] : (uint32_t)i;
    for (size_t axis = 0; axis < data->predictors; axis++)
        NF_TRY(nf_gather(run, data->x + axis * data->rows, tree->source, n, tree->x[axis]));
    NF_TRY(nf_kd_build(run, unit, tree));

    double *y, *w, heaviest = 0;
    NF_TRY(nf_kd_column(run, tree, data->y, &y));
    NF_TRY(nf_kd_column(run, tree, data->weights, &w));
    for (size_t i = 0; w && i < n; i++)
        heaviest = NF_MAX(heaviest, w[i]);
    for (size_t i = 0; w && i < n; i++)
        w[i] /= heaviest;
    cloud->y = y;
    cloud->w = cloud->prior = w;
    return NF_OK;
}

/* Worked out in ranges from the least value, so that neither origin nor units matter. */
static double deviation(const double *values, size_t count) {
    double low = INFINITY, high = -INFINITY, mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        low = NF_MIN(low, values[i]), high = NF_MAX(high, values[i]);
    if (!(high > low))
        return 0;
    double per_range = 1 / (high - low);
    for (size_t i = 0; i < count; i++)
        mean += (values[i] - low) * per_range;
    mean /= (double)count;
    for (size_t i = 0; i < count; i++) {
        double gap = (values[i] - low) * per_range - mean;
        squares += gap * gap;
    }
    return (high - low) * sqrt(squares / (double)(count - 1));
}

/* Untrimmed if trimming leaves nothing but ties. Reorders the values. */
static double trimmed_deviation(double *values, size_t n) {
    size_t trimmed = (size_t)ceil(TRIMMED_SHARE * (double)n);
    double spread = 0;
    if (n > 2 * trimmed) {
        nf_select(values, n, trimmed);
        nf_select(values + trimmed, n - trimmed, n - 2 * trimmed - 1);
        spread = deviation(values + trimmed, n - 2 * trimmed);
    }
    return spread > 0 ? spread : deviation(values, n);
}

nf_code nf_cloud_units(nf_run *run, const nf_data *data, nf_kept kept, bool scaled,
                       double unit[NF_AXES]) {
    nf_block *mark = nf_mark(run);
    double *values, greatest = 0;
    NF_NEW(run, values, kept.n);
    for (size_t axis = 0; axis < data->predictors; axis++) {
        copy_kept(kept, data->x + axis * data->rows, values);
        unit[axis] = trimmed_deviation(values, kept.n);
        if (!isfinite(unit[axis]))
            return nf_fail(run, NF_BAD_DATA,
                           "the range of predictor %zu is too wide or too narrow to work with",
                           axis + 1);
        greatest = fmax(greatest, unit[axis]);
    }
    for (size_t axis = 0; axis < NF_AXES; axis++) {
        double spread = axis >= data->predictors ? 0 : scaled ? unit[axis] : greatest;
        unit[axis] = spread > 0 ? spread : 1;
    }
    nf_release(run, mark);
    return NF_OK;
}

static nf_code make_grid(nf_run *run, const nf_options *options, const nf_kd_tree *rows,
                         nf_cloud_targets *targets) {
    *targets = (nf_cloud_targets){0};
    double count = 1;
    for (int axis = 0; axis < rows->axes; axis++) {
        double steps = options->grids.count        ? options->grids.values[axis]
                       : options->grid == NF_UNSET ? DEFAULT_STEPS[rows->axes]
                                                   : options->grid;
        if (steps != floor(steps))
            return nf_fail(run, NF_BAD_OPTION, "grid must be whole numbers, not %g", steps);
        targets->steps[axis] = (size_t)steps;
        count *= steps;
    }
    if (count > (double)NF_MAX_ROWS)
        return nf_fail(run, NF_BAD_OPTION,
                       "grid counts the steps along each of %d axes, which gives %.3g targets; "
                       "the limit is %zu",
                       rows->axes, count, NF_MAX_ROWS);
    size_t listed = (size_t)count, repeats = 1;
    double *grid, *ticks;
    NF_NEW(run, grid, listed * (size_t)rows->axes);
    targets->listed = listed, targets->given = grid;
    for (int axis = 0; axis < rows->axes; axis++) {
        size_t steps = targets->steps[axis];
        NF_NEW(run, ticks, steps);
        nf_fill_grid(rows->root->box.low[axis], rows->root->box.high[axis], steps, ticks);
        for (size_t i = 0; i < listed; i++)
            *grid++ = ticks[i / repeats % steps];
        repeats *= steps;
    }
    return NF_OK;
}

static nf_code list_targets(nf_run *run, const nf_data *data, const nf_options *options,
                            const nf_kd_tree *rows, nf_cloud_targets *targets) {
    size_t listed = options->at.count / data->predictors;
    if (options->at_data == 1)
        *targets = (nf_cloud_targets){.listed = data->rows, .given = data->x};
    else if (options->at.count == 0)
        return make_grid(run, options, rows, targets);
    else if (options->at.count % data->predictors || listed > NF_MAX_ROWS)
        return nf_fail(
            run, NF_BAD_OPTION,
            "at needs %zu numbers for each target, one per predictor, but has %zu in all",
            data->predictors, options->at.count);
    else
        *targets = (nf_cloud_targets){.listed = listed, .given = options->at.values};
    return NF_OK;
}

static nf_code keep_complete(nf_run *run, int axes, nf_cloud_targets *targets) {
    nf_kd_tree *tree = &targets->complete.tree;
    NF_TRY(nf_kd_allocate(run, axes, targets->listed, tree));
    tree->n = 0;
    for (size_t i = 0; i < targets->listed; i++) {
        bool complete = true;
        for (int axis = 0; axis < axes; axis++) {
            double value = targets->given[(size_t)axis * targets->listed + i];
            complete &= !isnan(value);
            tree->x[axis][tree->n] = value;
        }
        tree->source[tree->n] = (uint32_t)i;
        tree->n += complete;
    }
    return NF_OK;
}

nf_code nf_cloud_targets_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                                 const nf_cloud *cloud, const double unit[NF_AXES],
                                 nf_cloud_targets *targets) {
    NF_TRY(list_targets(run, data, options, &cloud->tree, targets));
    nf_surface_targets *complete = &targets->complete;
    if (options->at_data == 1 && cloud->tree.n == data->rows) {
        complete->tree = cloud->tree;
        return NF_OK;
    }
    NF_TRY(keep_complete(run, cloud->tree.axes, targets));
    NF_TRY(nf_kd_build(run, unit, &complete->tree));
    bool *outside;
    NF_NEW(run, outside, complete->tree.n);
    complete->outside = outside;
    return nf_mark_outside(run, &cloud->tree, &complete->tree, outside);
}
