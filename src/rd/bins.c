#include "rd/bins.h"

#include "base/sort.h"
#include "base/vector.h"
#include "smooth/sample.h"

#include <math.h>
#include <string.h>

/* More bins than this on a side are more points than a plot can show apart. */
enum { MOST_CHOSEN_BINS = 100 };

/* A tail is long from this many bandwidths on, if that is over twice as far as nine rows in ten. */
static const double FAR_BANDWIDTHS = 10;

static nf_range without_long_tail(const nf_rd_design *design, nf_side side, double bandwidth) {
    nf_range rows = design->rows[side];
    size_t tenth = nf_range_size(rows) / 10;
    double decile = design->x[side == NF_LEFT ? tenth : rows.end - 1 - tenth];
    double reach = fmax(FAR_BANDWIDTHS * bandwidth, 2 * fabs(decile - design->cutoff));
    if (side == NF_LEFT)
        rows.begin = nf_count_below(design->x, design->n, design->cutoff - reach);
    else
        rows.end = nf_count_up_to(design->x, design->n, design->cutoff + reach);
    return rows;
}

static double reach_of(const nf_rd_design *design, nf_side side, nf_range rows) {
    return fabs(design->x[side == NF_LEFT ? rows.begin : rows.end - 1] - design->cutoff);
}

/* As many even bins as make their means vary about as much as y does
 * (Calonico, Cattaneo and Titiunik 2015). */
static size_t mimicking_bins(const nf_rd_design *design, nf_side side, nf_range rows,
                             const double *y) {
    const double *x = design->x;
    double sum = 0, squares = 0, roughness = 0, count = (double)nf_range_size(rows);
    for (size_t i = rows.begin + 1; i < rows.end; i++) {
        double centred = y[i] - y[rows.begin], step = y[i] - y[i - 1];
        sum += centred;
        squares += centred * centred;
        roughness += (x[i] - x[i - 1]) * step * step;
    }
    double spread = (squares - sum * sum / count) / (count - 1);
    double noise = roughness / (2 * reach_of(design, side, rows)), n = (double)design->n;
    return (size_t)fmax(1, fmin(MOST_CHOSEN_BINS, ceil(spread / noise * n / pow(log(n), 2))));
}

/* Each gives the number of bins that it wrote. */
static size_t cut_evenly(const nf_rd_design *design, nf_side side, nf_range rows, size_t wanted,
                         nf_range *bins) {
    double start = side == NF_LEFT ? design->x[rows.begin] : design->cutoff;
    double width = reach_of(design, side, rows) / (double)wanted;
    size_t count = 0;
    for (size_t index = 1; index <= wanted; index++) {
        size_t size = index == wanted ? nf_range_size(rows)
                                      : nf_count_below(design->x + rows.begin, nf_range_size(rows),
                                                       start + width * (double)index);
        if (size)
            bins[count++] = (nf_range){rows.begin, rows.begin + size};
        rows.begin += size;
    }
    return count;
}

static size_t cut_at_each_value(const double *x, nf_range rows, nf_range *bins) {
    size_t count = 0;
    for (; rows.begin < rows.end; rows.begin = bins[count++].end)
        bins[count] = (nf_range){rows.begin, nf_count_up_to(x, rows.end, x[rows.begin])};
    return count;
}

static bool is_discrete(const nf_rd_design *design) {
    size_t left = design->distinct[NF_LEFT], right = design->distinct[NF_RIGHT];
    return NF_MAX(left, right) <= MOST_CHOSEN_BINS && 2 * (left + right) <= design->n;
}

static size_t cut_by_data(const nf_rd_design *design, nf_side side, const double *y,
                          double bandwidth, nf_range *bins) {
    nf_range all = design->rows[side], rows = without_long_tail(design, side, bandwidth);
    if (is_discrete(design))
        return cut_at_each_value(design->x, all, bins);
    size_t count = 0, wanted = mimicking_bins(design, side, rows, y);
    if (all.begin < rows.begin)
        bins[count++] = (nf_range){all.begin, rows.begin};
    wanted = NF_MIN(wanted, MOST_CHOSEN_BINS - (size_t)(nf_range_size(rows) < nf_range_size(all)));
    count += cut_evenly(design, side, rows, wanted, bins + count);
    if (rows.end < all.end)
        bins[count++] = (nf_range){rows.end, all.end};
    return count;
}

nf_code nf_rd_cut_bins(nf_run *run, const nf_rd_design *design, const double *y,
                       const double bandwidths[NF_SIDES], int wanted, nf_rd_bins *bins) {
    NF_NEW(run, bins->rows, NF_SIDES * (size_t)(wanted == NF_UNSET ? MOST_CHOSEN_BINS : wanted));
    nf_range *next = bins->rows;
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; next += bins->count[side++])
        bins->count[side] =
            wanted == NF_UNSET ? cut_by_data(design, side, y, bandwidths[side], next)
                               : cut_evenly(design, side, design->rows[side], (size_t)wanted, next);
    return NF_OK;
}

/* Of a bin's rows or clusters: each one's weight, and its weighted sum of y less the bin's first.
 */
typedef struct unit {
    double weight, sum;
} unit;

typedef struct totals {
    double weight, sum, weight_squares, products, sum_squares;
} totals;

NF_INLINE void add_unit(totals *all, unit one) {
    all->weight += one.weight;
    all->sum += one.sum;
    all->weight_squares += one.weight * one.weight;
    all->products += one.weight * one.sum;
    all->sum_squares += one.sum * one.sum;
}

/* `clusters` is NULL or all 0, and is left so. */
NF_INLINE nf_rd_mean mean_of(const nf_rd_design *design, nf_range rows, const double *y,
                             const double *w, unit *clusters) {
    const double *x = design->x;
    totals all = {0};
    double sum_x = 0;
    for (size_t i = rows.begin; i < rows.end; i++) {
        double weight = w ? w[i] : 1, sum = weight * (y[i] - y[rows.begin]);
        sum_x += weight * (x[i] - x[rows.begin]);
        if (clusters) {
            clusters[design->cluster[i]].weight += weight;
            clusters[design->cluster[i]].sum += sum;
        } else {
            add_unit(&all, (unit){weight, sum});
        }
    }
    for (size_t i = rows.begin; clusters && i < rows.end; i++) {
        unit *cluster = &clusters[design->cluster[i]];
        if (cluster->weight > 0)
            add_unit(&all, *cluster);
        *cluster = (unit){0};
    }
    double mean = all.sum / all.weight, units = all.weight * all.weight / all.weight_squares;
    double squares = all.sum_squares - mean * (2 * all.products - mean * all.weight_squares);
    return (nf_rd_mean){x[rows.begin] + sum_x / all.weight, y[rows.begin] + mean,
                        units > 1 ? sqrt(fmax(squares, 0) * units / (units - 1)) / all.weight : NAN,
                        units};
}

/* A bin is too short to show its own errors' correlation, so it takes the model's. Its rows are
 * visited in serial order, with what the earlier ones carry over to each. */
static nf_code follow_serial_model(nf_run *run, const double *w, const nf_rd_serial *serial,
                                   nf_range rows, nf_rd_mean *mean) {
    const nf_block *mark = nf_mark(run);
    size_t count = nf_range_size(rows);
    double *periods, weight = 0, squares = 0, products = 0, carried = 0;
    const double *sorted;
    const uint32_t *order;
    NF_NEW(run, periods, count);
    for (size_t i = 0; i < count; i++)
        periods[i] = serial->period[rows.begin + i];
    NF_TRY(nf_sort_subset(run, periods, NULL, count, &sorted, &order));
    for (size_t i = 0; i < count; i++) {
        size_t row = rows.begin + (order ? order[i] : i);
        double own = w ? w[row] : 1, error = own * sqrt(serial->variance[row]);
        double lag = i ? sorted[i] - sorted[i - 1] : 1;
        carried *= lag == 1 ? serial->persistence : pow(serial->persistence, lag);
        weight += own, squares += error * error, products += error * carried;
        carried += error;
    }
    double variance = serial->own * squares + serial->shared * (squares + 2 * products);
    mean->se = serial->unit * sqrt(variance) / weight, mean->units = INFINITY;
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_rd_bin_means(nf_run *run, const nf_rd_design *design, const nf_rd_bins *bins,
                        const double *y, const nf_rd_serial *serial, nf_rd_mean **means) {
    size_t count = bins->count[NF_LEFT] + bins->count[NF_RIGHT];
    unit *clusters = NULL;
    NF_NEW(run, *means, count);
    if (design->cluster) {
        NF_NEW(run, clusters, design->clusters);
        memset(clusters, 0, design->clusters * sizeof *clusters);
    }
    for (size_t i = 0; i < count; i++)
        (*means)[i] = design->w || clusters ? mean_of(design, bins->rows[i], y, design->w, clusters)
                                            : mean_of(design, bins->rows[i], y, NULL, NULL);
    for (size_t i = 0; serial && i < count; i++)
        NF_TRY(follow_serial_model(run, design->w, serial, bins->rows[i], &(*means)[i]));
    return NF_OK;
}
