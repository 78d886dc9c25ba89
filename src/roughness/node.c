#include "roughness/node.h"

#include "base/parallel.h"

enum { NODES_PER_CHUNK = 16 };

/* Keeps the squares of weights within a double. */
static const double LEAST_WEIGHT = 1e-60;

static inline double weight_of(const nf_rows *rows, size_t row) {
    return rows->w ? NF_MAX(rows->w[row], LEAST_WEIGHT) : 1;
}

static inline double variance_of(const nf_tied_rows *data, size_t row) {
    return data->variance ? data->variance[row] : 1;
}

nf_code nf_weigh_distinct(nf_run *run, nf_tied_rows *data) {
    NF_TRY(nf_pool_distinct(run, data->rows, &data->ties));
    data->distinct = (nf_weighted_points){.points = data->ties.means};
    if (!data->ties.means.w && !data->variance)
        return NF_OK;
    double *weight, *precision;
    NF_NEW(run, weight, data->ties.means.n);
    NF_NEW(run, precision, data->ties.means.n);
    for (size_t point = 0; point < data->ties.means.n; point++) {
        double sum = 0, variance = 0;
        for (size_t row = nf_distinct_begin(&data->ties, point);
             row < nf_distinct_begin(&data->ties, point + 1); row++) {
            double w = weight_of(data->rows, row);
            sum += w;
            variance += w * w * variance_of(data, row);
        }
        weight[point] = sum;
        precision[point] = sum * sum / variance;
    }
    data->distinct.weight = weight;
    data->distinct.points.w = precision;
    return NF_OK;
}

/* Sums over points that are weighted by w, and whose y have the variances v. Squares are weighted
 * by w², as they are in the variance of a fit, so that they serve even if the v are wrong. */
typedef struct weighing {
    double weight, squares;         /* Σ w, Σ w² */
    double variance, cubed, fourth; /* Σ w² v, Σ w³ v, Σ (w² v)² */
} weighing;

static inline void weigh(weighing *sums, double w, double variance) {
    double term = w * w * variance;
    sums->weight += w, sums->squares += w * w;
    sums->variance += term, sums->cubed += w * term, sums->fourth += term * term;
}

/* Of Σ w² (y - mean)². */
static double expected_scatter(const weighing *sums) {
    double share = sums->squares / sums->weight / sums->weight;
    return sums->variance * (1 + share) - 2 * sums->cubed / sums->weight;
}

static double scatter_df(const weighing *sums) {
    static const double ROUNDING = 1e-6;
    double df = sums->variance * sums->variance / sums->fourth - 1;
    return df > ROUNDING && expected_scatter(sums) > ROUNDING * sums->variance ? df : 0;
}

static void pool_ties(const nf_tied_rows *data, nf_range distinct, nf_node *node) {
    double shared = 0, squares = 0;
    for (size_t point = distinct.begin; point < distinct.end; point++) {
        weighing sums = {0};
        double scatter = 0;
        for (size_t row = data->ties.first[point]; row < data->ties.first[point + 1]; row++) {
            double w = weight_of(data->rows, row),
                   off = data->rows->y[row] - data->ties.means.y[point];
            weigh(&sums, w, variance_of(data, row));
            scatter += w * off * (w * off);
        }
        shared += sums.weight * sums.weight * (sums.variance / sums.squares);
        double df = scatter_df(&sums);
        node->tied.df += df;
        squares += df > 0 ? df * scatter / expected_scatter(&sums) : 0;
    }
    node->tied.square = node->tied.df > 0 ? squares / node->tied.df : 0;
    node->tied_variance = shared / node->weight / node->weight;
}

static inline __attribute__((always_inline)) void pool_points(const nf_tied_rows *data,
                                                              const double *weights,
                                                              nf_range distinct, double origin,
                                                              nf_node *node) {
    const nf_rows *points = &data->distinct.points;
    const double *x = points->x, *y = points->y;
    weighing sums = {0};
    double mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0,
           count = (double)(distinct.end - distinct.begin);
    for (size_t i = distinct.begin; i < distinct.end; i++) {
        double w = weights ? weights[i] : 1;
        if (weights)
            weigh(&sums, w, 1 / points->w[i]);
        mean_x += w * (x[i] - x[distinct.begin]);
        mean_y += w * (y[i] - y[distinct.begin]);
    }
    if (!weights)
        sums = (weighing){count, count, count, count, count};
    mean_x /= sums.weight, mean_y /= sums.weight;
    for (size_t i = distinct.begin; i < distinct.end; i++) {
        double w = weights ? weights[i] : 1;
        double dx = w * (x[i] - x[distinct.begin] - mean_x),
               dy = w * (y[i] - y[distinct.begin] - mean_y);
        xx += dx * dx, xy += dx * dy, yy += dy * dy;
    }
    double df = scatter_df(&sums), unit = df > 0 ? 1 / expected_scatter(&sums) : 0;
    double variance = sums.variance / sums.weight / sums.weight;
    *node = (nf_node){.offset = x[distinct.begin] - origin + mean_x,
                      .y = y[distinct.begin] + mean_y,
                      .weight = sums.weight,
                      .distinct = count,
                      .variance = variance,
                      .tied_variance = variance,
                      .xx = unit * xx,
                      .xy = unit * xy,
                      .yy = unit * yy,
                      .df = df,
                      .contrast = nf_mean_squared_contrast(points, distinct.begin, distinct.end)};
}

typedef struct pooling {
    const nf_tied_rows *data;
    const uint32_t *cut;
    double origin;
    size_t count;
    nf_node *nodes;
} pooling;

static nf_code pool_chunk(nf_run *worker, void *context, size_t chunk) {
    (void)worker;
    const pooling *job = context;
    const nf_tied_rows *data = job->data;
    nf_range nodes = nf_chunk(job->count, NODES_PER_CHUNK, chunk);
    for (size_t i = nodes.begin; i < nodes.end; i++) {
        nf_range distinct = {job->cut[i], job->cut[i + 1]};
        if (data->distinct.weight)
            pool_points(data, data->distinct.weight, distinct, job->origin, &job->nodes[i]);
        else
            pool_points(data, NULL, distinct, job->origin, &job->nodes[i]);
        if (data->ties.first)
            pool_ties(data, distinct, &job->nodes[i]);
    }
    return NF_OK;
}

nf_code nf_pool_nodes(nf_run *run, const nf_tied_rows *data, const uint32_t *cut, double origin,
                      size_t count, nf_node *nodes) {
    static const double NANOSECONDS_PER_ROW = 3;
    return nf_parallel(run, nf_chunk_count(count, NODES_PER_CHUNK),
                       NANOSECONDS_PER_ROW * (double)data->rows->n, pool_chunk,
                       &(pooling){data, cut, origin, count, nodes});
}
