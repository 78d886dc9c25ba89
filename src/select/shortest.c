#include "select/shortest.h"

#include <math.h>

#include "base/sort.h"
#include "errors/distinct.h"
#include "kernel/kernel.h"
#include "linalg/orthogonal.h"
#include "select/window.h"
#include "smoother/curvature.h"
#include "smoother/widen.h"

/* A cell has at most one part in CUTS of a window's rows, and of its width. */
enum { CUTS = 32, MOST_CELLS = 2 * CUTS + 2 };

/* In bandwidths. Beyond it the Gaussian has too little weight to bear on the choice. */
static const double FARTHEST = 4.5;

/* Of the bandwidths that are scanned; the step is then halved so many times, to under 0.1%. */
static const double GRID_RATIO = 1.25;
enum { HALVINGS = 8 };

/* On tied x many windows give the same fit, and their intervals differ by rounding, below this. */
static const double SAME_REACH = 1e-9;

nf_code nf_sum_rows(nf_run *run, const nf_rows *rows, const double *variance,
                    nf_summed_rows *summed) {
    nf_running_sum *before, sum = {0};
    NF_NEW(run, before, rows->n + 1);
    double middle = rows->x[rows->n / 2];
    for (size_t i = 0; i < rows->n; i++) {
        double w = nf_weight_of(rows, i);
        before[i] = sum;
        sum.weight += w;
        sum.moment += w * (rows->x[i] - middle);
        sum.variance += w * w * (variance ? variance[i] : 1);
    }
    before[rows->n] = sum;
    *summed = (nf_summed_rows){rows->n, rows->x, before};
    return NF_OK;
}

/* A window's rows, pooled at their mean x. */
typedef struct cells {
    size_t count;
    double offset[MOST_CELLS]; /* from the target */
    double weight[MOST_CELLS];
    double variance[MOST_CELLS]; /* of the mean y */
} cells;

static void add_cell(const nf_summed_rows *rows, size_t begin, size_t end, double target,
                     cells *pooled) {
    const nf_running_sum *from = &rows->before[begin], *to = &rows->before[end];
    double weight = to->weight - from->weight;
    if (!(weight > 0))
        return;
    double mean = (rows->x[rows->n / 2] - target) + (to->moment - from->moment) / weight;
    pooled->offset[pooled->count] =
        NF_MAX(rows->x[begin] - target, NF_MIN(mean, rows->x[end - 1] - target));
    pooled->weight[pooled->count] = weight;
    pooled->variance[pooled->count++] = (to->variance - from->variance) / weight / weight;
}

static void pool_window(const nf_summed_rows *rows, double target, double radius, cells *pooled) {
    const double *x = rows->x;
    size_t begin = nf_count_below(x, rows->n, target - radius);
    size_t end = nf_count_up_to(x, rows->n, target + radius);
    pooled->count = 0;
    if (begin == end)
        return;
    size_t most_rows = (end - begin + CUTS - 1) / CUTS;
    double width = (x[end - 1] - x[begin]) / CUTS;
    while (begin < end && pooled->count < MOST_CELLS) {
        size_t next =
            begin + nf_count_up_to(x + begin, NF_MIN(most_rows, end - begin), x[begin] + width);
        if (next < end && x[next] == x[next - 1])
            next += nf_count_up_to(x + next, end - next, x[next]);
        add_cell(rows, begin, next, target, pooled);
        begin = next;
    }
}

/* For a noise and a curvature of 1. */
static nf_window_error error_of_part(const nf_shortest_job *job, const nf_summed_rows *rows,
                                     double bandwidth) {
    cells pooled;
    pool_window(rows, job->target, bandwidth * fmin(NF_KERNEL_SHAPES[job->kernel].reach, FARTHEST),
                &pooled);
    double *node = pooled.offset, storage[(NF_MAX_DEGREE + 1) * MOST_CELLS], weights[MOST_CELLS];
    int weighed = 0;
    for (size_t i = 0; i < pooled.count; i++) {
        node[i] /= bandwidth;
        pooled.weight[i] *= nf_kernel_weight(job->kernel, node[i]);
        weighed += pooled.weight[i] > 0;
    }
    nf_orthogonal basis;
    if (weighed <= job->degree ||
        !nf_orthogonalize(node, pooled.weight, pooled.count, job->degree, storage, &basis))
        return (nf_window_error){INFINITY, INFINITY};
    nf_orthogonal_weights(&basis, job->deriv, 1, weights);
    double variance = 0, unit = nf_derivative_unit(job->deriv, bandwidth);
    for (size_t i = 0; i < pooled.count; i++)
        variance += weights[i] * weights[i] * pooled.variance[i];
    return (nf_window_error){unit * sqrt(variance),
                             unit * bandwidth * bandwidth *
                                 nf_worst_bias(node, weights, pooled.count, 0)};
}

nf_window_error nf_error_of_window(const nf_shortest_job *job, double bandwidth) {
    nf_window_error total = {0, 0};
    for (size_t i = 0; i < job->part_count; i++) {
        nf_window_error part = error_of_part(job, &job->parts[i], bandwidth);
        if (isinf(part.se))
            return part;
        total.se = hypot(total.se, job->noise * part.se);
        total.bias += job->curvature * part.bias;
    }
    return total;
}

typedef struct candidate {
    double bandwidth, reach;
} candidate;

/* Gives the window's bias, or 0 if it has no fit. */
static double try_bandwidth(const nf_shortest_job *job, double bandwidth, candidate *best) {
    nf_window_error error = nf_error_of_window(job, bandwidth);
    if (isinf(error.se))
        return 0;
    double reach = nf_folded_reach(&job->level, error.se, error.bias);
    if (reach <= best->reach * (bandwidth > best->bandwidth ? 1 + SAME_REACH : 1 - SAME_REACH))
        *best = (candidate){bandwidth, reach};
    return error.bias;
}

/* The reach is flat in places and has corners, so the search only compares. */
double nf_shortest_bandwidth(const nf_shortest_job *job, double least, double greatest) {
    candidate best = {greatest, INFINITY};
    /* Once the bias alone is longer than the best reach, no wider window will do. */
    double bandwidth = fmin(least, greatest), step = GRID_RATIO;
    while (try_bandwidth(job, bandwidth, &best) <= best.reach && bandwidth < greatest)
        bandwidth = bandwidth * step > bandwidth ? fmin(bandwidth * step, greatest) : greatest;
    for (int halving = 0; halving < HALVINGS; halving++) {
        double middle = best.bandwidth;
        step = sqrt(step);
        if (middle / step >= least)
            try_bandwidth(job, middle / step, &best);
        if (middle * step <= greatest)
            try_bandwidth(job, middle * step, &best);
    }
    return best.bandwidth;
}

/* Knots are a third of a window apart. Away from the ends, where the window changes slowly, they
 * need be no closer than a small share of both the rows and the range. */
static size_t next_knot(const nf_rows *rows, size_t row, double radius) {
    static const double OF_WINDOW = 1.0 / 3;
    enum { SHARES = 64 };
    const double *x = rows->x;
    size_t last = rows->n - 1;
    double small = fmin((x[last] - x[0]) / SHARES, x[NF_MIN(row + last / SHARES, last)] - x[row]);
    double from_end = fmin(x[row] - x[0], x[last] - x[row]);
    double step = fmax(OF_WINDOW * radius, fmin(small, from_end / 2));
    size_t beyond = nf_count_up_to(x, last, x[row] + step);
    /* The row before a gap is an end of sorts, and so it is a knot. */
    return x[beyond - 1] > x[row] && x[beyond] > x[row] + 2 * step ? beyond - 1 : beyond;
}

nf_profile nf_shortest_profile(nf_shortest_job job, size_t spare_rows, double *storage) {
    nf_rows rows = {.n = job.parts->n, .x = job.parts->x};
    double *at = storage, *bandwidth = storage + NF_MOST_SHORTEST_KNOTS, end = rows.x[rows.n - 1];
    double greatest = end > rows.x[0] ? nf_widest_window(job.kernel) * (end - rows.x[0]) : 1;
    size_t count = 0, row = 0;
    while (true) {
        double least = 0;
        job.target = at[count] = rows.x[row];
        nf_widen(&rows, (nf_support){job.kernel, job.degree, spare_rows}, &job.target, 1, &least,
                 NULL);
        bandwidth[count] = nf_shortest_bandwidth(&job, least, greatest);
        double radius = bandwidth[count++] * nf_practical_reach(job.kernel);
        if (job.target == end)
            return (nf_profile){.count = count, .offset = at, .value = bandwidth};
        row = count + 1 < NF_MOST_SHORTEST_KNOTS ? next_knot(&rows, row, radius) : rows.n - 1;
    }
}
