#include "select/plugin.h"

#include "base/sort.h"
#include "errors/distinct.h"
#include "kernel/constants.h"
#include "select/blocks.h"

#include <math.h>

/* The pilot fits use the rows binned to a grid, and the Gaussian kernel. Roughness leaves out the
 * ends, where a derivative is unreliable. */
enum { GRID = 401, GRID_END = 20, TRIMMED_ONE_IN = 100, LEAST_BLOCK_ROWS = 20 };

/* The grid points that have weight, with x from 0 to 1. */
typedef struct binned {
    nf_rows rows;
    double x[GRID], w[GRID], y[GRID]; /* w as a share of the total, y less the centre */
} binned;

static double optimal_bandwidth(const nf_equivalent_kernel *equivalent, const nf_block_fit *fit) {
    double ratio = fit->noise / (fit->weight * fit->roughness);
    if (!(ratio > 0))
        return INFINITY;
    return equivalent->bandwidth_constant * pow(ratio, 1.0 / (2 * equivalent->bias_order + 1));
}

static nf_block_fit fit_blocks_for(const nf_rows *rows, int order, size_t most_blocks) {
    /* The highest derivative is beyond reach; the one below it serves. */
    return nf_fit_blocks(rows, NF_MIN(order + 2, NF_MOST_BLOCK_DEGREE), most_blocks);
}

double nf_rule_of_thumb(const nf_rows *rows, nf_kernel kernel, int degree, int deriv) {
    nf_equivalent_kernel equivalent = nf_equivalent(kernel, degree, deriv, -INFINITY, INFINITY);
    nf_block_fit fit = fit_blocks_for(rows, equivalent.bias_order, 1);
    return (rows->x[rows->n - 1] - rows->x[0]) * optimal_bandwidth(&equivalent, &fit);
}

/* Leaves out the extreme x on both sides, unless only one value would remain. */
static nf_rows trimmed(const nf_rows *rows) {
    size_t count = rows->n / TRIMMED_ONE_IN;
    double least = rows->x[count], greatest = rows->x[rows->n - 1 - count];
    if (least == greatest)
        return *rows;
    size_t begin = nf_count_below(rows->x, rows->n, least);
    size_t end = nf_count_up_to(rows->x, rows->n, greatest);
    return (nf_rows){.n = end - begin,
                     .x = rows->x + begin,
                     .w = rows->w ? rows->w + begin : NULL,
                     .y = rows->y + begin,
                     .responses = 1};
}

/* Shares each row between the grid points on either side of it. */
static void bin_linearly(const nf_rows *rows, const nf_block_fit *fit, binned *grid) {
    /* A share this small is rounding in a row that lies on the next point. */
    static const double NO_WEIGHT = 1e-14;
    double least = rows->x[0], scale = (GRID - 1) / (rows->x[rows->n - 1] - least);
    double carried_w = 0, carried_y = 0;
    size_t count = 0;
    for (size_t point = 0, row = 0; point < GRID; point++) {
        double w = 0, y = 0, next_w = 0, next_y = 0;
        for (; row < rows->n; row++) {
            double share = (rows->x[row] - least) * scale - (double)point;
            if (share >= 1)
                break;
            double weight = nf_weight_of(rows, row), value = weight * (rows->y[row] - fit->center);
            w += weight;
            y += value;
            next_w += share * weight;
            next_y += share * value;
        }
        grid->x[count] = (double)point / (GRID - 1);
        grid->w[count] = (carried_w + w - next_w) / fit->weight;
        grid->y[count] = (carried_y + y - next_y) / (carried_w + w - next_w);
        count += grid->w[count] > NO_WEIGHT;
        carried_w = next_w;
        carried_y = next_y;
    }
    grid->rows = (nf_rows){.n = count, .x = grid->x, .w = grid->w, .y = grid->y, .responses = 1};
}

static nf_local_job job_on(const binned *grid, double bandwidth, int degree, int deriv) {
    /* Wider than this, a fit is a global polynomial to rounding; narrower, it sees only the grid.
     */
    static const double WIDEST = 1e4, NARROWEST = 0.5 / (GRID - 1);
    return (nf_local_job){
        .rows = grid->rows,
        .window = {NF_GAUSSIAN, .bandwidth = fmax(NARROWEST, fmin(bandwidth, WIDEST))},
        .degree = degree,
        .deriv = deriv,
        .at = grid->x,
        .targets = grid->rows.n};
}

/* The mean square of derivative `order`, from a local fit one degree higher. Its bandwidth balances
 * the two terms of the bias, which cancel if they differ in sign. */
static nf_code measure_roughness(nf_run *run, const binned *grid, int order, nf_block_fit *fit) {
    nf_equivalent_kernel pilot = nf_equivalent(NF_GAUSSIAN, order + 1, order, -INFINITY, INFINITY);
    double smoothing = 2 * pilot.bias * fit->cross,
           noise = pilot.variance * fit->noise / fit->weight;
    double ratio = noise / fabs(smoothing) * (smoothing > 0 ? order + 0.5 : 1);
    nf_local_job job = job_on(grid, pow(ratio, 1.0 / (2 * order + 3)), order + 1, order);
    double derivative[GRID], roughness = 0, end = (GRID_END - 0.5) / (GRID - 1);
    NF_TRY(nf_local_fit(run, &job, &(nf_local_fits){.estimate = derivative}));
    for (size_t i = 0; i < job.targets; i++)
        if (grid->x[i] > end && grid->x[i] < 1 - end && !isnan(derivative[i]))
            roughness += grid->w[i] * derivative[i] * derivative[i];
    fit->roughness = roughness > 0 ? roughness : fit->roughness;
    return NF_OK;
}

/* σ² from the residuals of a local linear fit, at the bandwidth that is best for that purpose. */
static nf_code measure_noise(nf_run *run, const binned *grid, size_t rows, nf_block_fit *fit) {
    double constant = 4 * (0.5 + 2 * M_SQRT2 - 4 / sqrt(3)) / sqrt(2 * M_PI);
    double ratio = fit->noise / (fit->weight * fit->roughness);
    nf_local_job job = job_on(grid, pow(constant * ratio * ratio, 1.0 / 9), 1, 0);
    double(*columns)[GRID];
    NF_NEW(run, columns, 4);
    double *inverse_w = columns[0], *fitted = columns[1], *leverage = columns[2],
           *variance = columns[3];
    for (size_t i = 0; i < job.targets; i++)
        inverse_w[i] = 1 / grid->w[i];
    job.row_variance[0] = inverse_w;
    nf_local_fits fits = {.estimate = fitted, .leverage = leverage, .variance = {variance}};
    NF_TRY(nf_local_fit(run, &job, &fits));
    double squares = fit->squares, df = (double)rows;
    for (size_t i = 0; i < job.targets; i++) {
        squares -= fit->weight * grid->w[i] * fitted[i] * (2 * grid->y[i] - fitted[i]);
        df -= grid->w[i] * (2 * leverage[i] - variance[i]);
    }
    fit->noise = squares > 0 && df >= 1 ? squares / df : fit->noise;
    return NF_OK;
}

nf_code nf_direct_plugin(nf_run *run, const nf_rows *rows, nf_kernel kernel, int degree, int deriv,
                         double *bandwidth) {
    nf_equivalent_kernel equivalent = nf_equivalent(kernel, degree, deriv, -INFINITY, INFINITY);
    int order = equivalent.bias_order;
    nf_rows kept = trimmed(rows);
    size_t most_blocks = NF_MAX(1, NF_MIN(kept.n / LEAST_BLOCK_ROWS, NF_MOST_BLOCKS));
    nf_block_fit fit = fit_blocks_for(&kept, order, most_blocks);
    if (fit.noise > 0 && order < NF_MAX_DEGREE) {
        nf_block *mark = nf_mark(run);
        binned *grid;
        NF_NEW(run, grid, 1);
        bin_linearly(&kept, &fit, grid);
        NF_TRY(measure_roughness(run, grid, order, &fit));
        if (order == 2)
            NF_TRY(measure_noise(run, grid, kept.n, &fit));
        nf_release(run, mark);
    }
    *bandwidth = (kept.x[kept.n - 1] - kept.x[0]) * optimal_bandwidth(&equivalent, &fit);
    return NF_OK;
}
