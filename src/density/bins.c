#include "density/bins.h"

#include <float.h>
#include <math.h>

enum { MOST_BINS = 2048, MOST_ROUNDS = 200 };

/* A bin may hold FEW_ROWS. Past those it holds no more than lie outside it toward the nearer end,
 * nor more than one share in BIN_FACTOR × √rows, or in MOST_SHARES. */
static const double FEW_ROWS = 3, BIN_FACTOR = 2.5, MOST_SHARES = 128;
static const double WIDEST_SHARE = 1.0 / 24;
/* A bin is at most this much wider than those beside it. */
static const double GROWTH = 2.5;
/* Kolmogorov's statistic, which an even spread passes once in 1,500 bins. */
static const double UNEVEN = 2;

typedef struct bin {
    double left;
    size_t first; /* clump */
    bool known_even;
} bin;

typedef struct binning {
    const nf_clumps *clumps;
    double *rows_before;        /* each clump */
    double *left_of, *right_of; /* each clump's stretch */
    double widest, fullest;
    bool features;
} binning;

/* A clump that lies within the stretch of a heap takes that for its own. */
static void join_stretches(const binning *rule) {
    const nf_clump *items = rule->clumps->items;
    size_t count = rule->clumps->count;
    for (size_t i = 0; i < count; i++)
        rule->left_of[i] = items[i].left, rule->right_of[i] = items[i].right;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count && items[j].least < items[i].right; j++)
            rule->left_of[j] = items[i].left, rule->right_of[j] = items[i].right;
        for (size_t j = i; j-- > 0 && items[j].greatest > items[i].left;)
            rule->left_of[j] = items[i].left, rule->right_of[j] = items[i].right;
    }
}

static bool is_uneven(const binning *rule, const bin *which) {
    const double *before = rule->rows_before;
    double rows = before[which[1].first] - before[which->first], farthest = 0;
    double rate = rows / (which[1].left - which->left);
    for (size_t i = which->first; i < which[1].first; i++) {
        const nf_clump *clump = &rule->clumps->items[i];
        double passed = before[i] - before[which->first];
        double short_of = rate * (clump->left - which->left) - passed;
        double beyond = passed + clump->rows - rate * (clump->right - which->left);
        farthest = NF_MAX(farthest, NF_MAX(short_of, beyond));
    }
    return farthest > UNEVEN * sqrt(rows);
}

/* Near the middle, but not within a stretch. False if that is too near an end. */
static bool find_cut(const binning *rule, const bin *which, bin *cut) {
    static const double LEAST_SHARE = 0.2;
    double left = which->left, right = which[1].left, at = left + (right - left) / 2;
    size_t next = nf_clump_from(rule->clumps, at);
    for (size_t i = next - (next > 0); i <= next && i < rule->clumps->count; i++) {
        double from = rule->left_of[i], to = rule->right_of[i];
        if (from < at && at < to) {
            at = at - from < to - at ? from : to;
            break;
        }
    }
    *cut = (bin){at, .first = nf_clump_from(rule->clumps, at)};
    return NF_MIN(at - left, right - at) >
           fmax(LEAST_SHARE * (right - left), 4 * DBL_EPSILON * fabs(at));
}

static bool needs_halving(const binning *rule, const bin *bins, size_t count, size_t i) {
    double width = bins[i + 1].left - bins[i].left;
    double beside = fmin(i ? bins[i].left - bins[i - 1].left : width,
                         i + 1 < count ? bins[i + 2].left - bins[i + 1].left : width);
    double before = rule->rows_before[bins[i].first],
           through = rule->rows_before[bins[i + 1].first];
    double outside = NF_MIN(before, rule->clumps->rows - through);
    return width > NF_MIN(rule->widest, GROWTH * beside) ||
           through - before > NF_MIN(rule->fullest, FEW_ROWS + outside) ||
           (rule->features && !bins[i].known_even && is_uneven(rule, &bins[i]));
}

/* Halves each bin that needs it. The last item of either list only marks the end. */
static size_t halve_bins(const binning *rule, const bin *from, size_t count, bin *to) {
    size_t made = 0;
    for (size_t i = 0; i < count; i++) {
        bool halved = made + count - i < MOST_BINS && needs_halving(rule, from, count, i) &&
                      find_cut(rule, &from[i], &to[made + 1]);
        to[made] = (bin){from[i].left, from[i].first, .known_even = !halved};
        made += 1 + (size_t)halved;
    }
    to[made] = from[count];
    return made;
}

typedef struct contents {
    double rows, weight, squared_weight;
} contents;

typedef struct neighborhood {
    contents held;
    double reach; /* from the middle of its bin */
} neighborhood;

/* The bins around one that hold so many rows. */
static neighborhood bins_around(const bin *bins, const contents *held, size_t count, size_t from,
                                double rows) {
    double half = (bins[from + 1].left - bins[from].left) / 2, middle = bins[from].left + half;
    neighborhood found = {held[from], half};
    for (size_t begin = from, end = from + 1; found.held.rows < rows && end - begin < count;) {
        double left = begin ? middle - bins[begin - 1].left : INFINITY;
        double right = end < count ? bins[end + 1].left - middle : INFINITY;
        const contents *next = &held[left < right ? --begin : end++];
        found.reach = NF_MIN(left, right), found.held.rows += next->rows;
        found.held.weight += next->weight, found.held.squared_weight += next->squared_weight;
    }
    return found;
}

/* The model may take its roughness to be even in the nodes' `distinct`. Here that measures x in
 * units of the distance to the nearest rows, which suits spikes, long tails and far outliers. */
static nf_code make_nodes(nf_run *run, const nf_clumps *clumps, const bin *bins,
                          nf_binned_rows *binned) {
    static const double FEWEST_NEIGHBORS = 8, LIGHTEST = 1e-60;
    nf_mesh *mesh = &binned->mesh;
    size_t count = mesh->count;
    contents *held;
    NF_NEW(run, mesh->nodes, count);
    NF_NEW(run, binned->rough_log, count);
    NF_NEW(run, held, count);
    for (size_t i = 0; i < count; i++) {
        nf_clumps within = {bins[i + 1].first - bins[i].first,
                            .items = clumps->items + bins[i].first};
        nf_total_clumps(&within);
        held[i] = (contents){within.rows, within.weight, within.squared_weight};
    }
    double length = bins[count].left - bins[0].left;
    double neighbors = fmax(FEWEST_NEIGHBORS, sqrt(clumps->rows));
    for (size_t i = 0; i < count; i++) {
        neighborhood near = bins_around(bins, held, count, i, neighbors);
        double width = bins[i + 1].left - bins[i].left, share = width / length;
        double typical_weight = fmax(near.held.squared_weight / near.held.weight, LIGHTEST);
        double variance = typical_weight / clumps->weight / share;
        mesh->nodes[i] = (nf_node){.offset = bins[i].left + width / 2,
                                   .y = held[i].weight / clumps->weight / share,
                                   .weight = share,
                                   .distinct = width / near.reach,
                                   .variance = variance,
                                   .tied_variance = variance};
        mesh->distinct += mesh->nodes[i].distinct;
        binned->rough_log[i] =
            log(fmax(near.held.weight / clumps->weight, LIGHTEST) * length / (2 * near.reach));
    }
    return NF_OK;
}

nf_code nf_bin_clumps(nf_run *run, const nf_clumps *clumps, double lower, double upper,
                      bool features, nf_binned_rows *binned) {
    double shares = fmin(BIN_FACTOR * sqrt(clumps->rows), MOST_SHARES);
    binning rule = {clumps, .widest = WIDEST_SHARE * (upper - lower),
                    .fullest = fmax(FEW_ROWS, clumps->rows / shares), .features = features};
    NF_NEW(run, rule.rows_before, 3 * clumps->count + 1);
    rule.left_of = rule.rows_before + clumps->count + 1;
    rule.right_of = rule.left_of + clumps->count;
    rule.rows_before[0] = 0;
    for (size_t i = 0; i < clumps->count; i++)
        rule.rows_before[i + 1] = rule.rows_before[i] + clumps->items[i].rows;
    join_stretches(&rule);
    bin *bins, *spare;
    NF_NEW(run, bins, MOST_BINS + 1);
    NF_NEW(run, spare, MOST_BINS + 1);
    bins[0] = (bin){.left = lower}, bins[1] = (bin){upper, .first = clumps->count};
    size_t count = 1;
    for (size_t round = 0, before = 0; count > before && round < MOST_ROUNDS; round++) {
        bin *halved = spare;
        before = count, spare = bins;
        count = halve_bins(&rule, bins, count, halved);
        bins = halved;
    }
    binned->mesh = (nf_mesh){count, .rows = clumps->rows};
    return make_nodes(run, clumps, bins, binned);
}
