#include "density/rounding.h"

#include "base/sort.h"
#include "errors/distinct.h"
#include "smooth/sample.h"

/* A value is about as often tied as another if it has this share of its rows. */
static const double COMPARABLE = 0.25;
/* Of the distance from the first decile to the last: how far apart heaps can be, and how far a
 * value reaches that is tied far more often than any other. */
static const double FARTHEST_HEAP = 0.6, REACH_OF_ATOM = 0.04;
static const double COMMON_SHARE = 0.1;
/* In interdecile ranges. Ties farther out are codes, and would make all the rest look like noise.
 */
static const double FARTHEST_SCATTER = 1e3;

static bool is_tie(const nf_clump *clump) {
    return clump->rows > 1 && clump->least == clump->greatest;
}

static double gap_between(const nf_clump *a, const nf_clump *b) {
    return a < b ? b->least - a->greatest : a->least - b->greatest;
}

/* NULL if no clump within the distance has so many tied rows. */
static const nf_clump *nearest_with(const nf_clumps *clumps, const nf_clump *from, double tied,
                                    double within) {
    const nf_clump *begin = from, *end = from + 1, *last = clumps->items + clumps->count;
    for (;;) {
        double left = begin > clumps->items ? gap_between(begin - 1, from) : INFINITY;
        double right = end < last ? gap_between(from, end) : INFINITY;
        if (!(NF_MIN(left, right) < within))
            return NULL;
        const nf_clump *next = left < right ? --begin : end++;
        if (next->tied >= tied)
            return next;
    }
}

static double interdecile_range(const nf_clumps *clumps) {
    double rows = 0, low = 0, high = 0;
    for (const nf_clump *each = clumps->items; rows < 0.9 * clumps->rows; each++) {
        low = rows <= 0.1 * clumps->rows ? each->least : low, high = each->greatest;
        rows += each->rows;
    }
    return high > low ? high - low
                      : clumps->items[clumps->count - 1].greatest - clumps->items[0].least;
}

/* Half the step that x was rounded to there; NaN for an atom. */
static double reach_of(const nf_clumps *clumps, const nf_clump *clump, double spread) {
    static const double UNEVEN_STEPS = 3;
    const nf_clump *next = nearest_with(clumps, clump, 0, INFINITY);
    if (!next || clump->rows == 1)
        return 0;
    const nf_clump *heap = nearest_with(clumps, clump, is_tie(clump) ? COMPARABLE * clump->rows : 0,
                                        FARTHEST_HEAP * spread);
    if (heap)
        return gap_between(clump, heap) / 2;
    double step = fmin(gap_between(clump, next),
                       UNEVEN_STEPS * gap_between(next, nearest_with(clumps, next, 0, INFINITY)));
    return step / 2 >= REACH_OF_ATOM * spread || !is_tie(clump) ? step / 2 : NAN;
}

nf_rounding nf_find_rounding(nf_clumps *clumps) {
    nf_clump *first = clumps->items, *last = first + clumps->count - 1;
    double spread = interdecile_range(clumps), tied = 0, atom = 0;
    for (nf_clump *each = first; each <= last; each++) {
        double reach = reach_of(clumps, each, spread);
        each->left = each->least - reach, each->right = each->greatest + reach;
        tied += each->tied > 1 ? each->rows : 0;
        if (!isnan(reach))
            continue;
        /* An outermost atom is a floor or a ceiling, which nothing passes. */
        each->left = fmax(each->least - REACH_OF_ATOM * spread, first->least);
        each->right = fmin(each->least + REACH_OF_ATOM * spread, last->greatest);
        atom = fmax(atom, each->rows);
    }
    bool compact = last->greatest - first->least < FARTHEST_SCATTER * spread;
    return (nf_rounding){compact && tied > COMMON_SHARE * clumps->rows, atom / clumps->rows};
}

/* The slope of the density across a value's stretch, over its level and per half of the stretch,
 * from the values next to it. Without it, rounding would blur the density twice. */
static double tilt_of(const nf_clumps *clumps, const nf_clump *clump) {
    static const double NEXT = 1.01;
    double weight[2] = {0, 0}, step = clump->right - clump->left;
    for (int side = 0; side < 2; side++) {
        bool outermost = clump == (side ? clumps->items + clumps->count - 1 : clumps->items);
        const nf_clump *beside = outermost ? clump : side ? clump + 1 : clump - 1;
        double gap = outermost ? 0 : gap_between(clump, beside);
        if (outermost || gap * NEXT < step)
            return 0;
        weight[side] = gap <= NEXT * step ? beside->weight : 0;
    }
    return fmax(-1, fmin((weight[1] - weight[0]) / (4 * clump->weight), 1));
}

enum { POINTS_PER_TIE = 8 };

static void spread(const nf_clumps *clumps, const nf_clump *tie, double left, double right,
                   double *x, double *w) {
    double tilt = tilt_of(clumps, tie);
    for (int k = 0; k < POINTS_PER_TIE; k++) {
        double share = (k + 0.5) / POINTS_PER_TIE;
        x[k] = left + share * (right - left);
        w[k] = tie->weight * (1 + tilt * (2 * share - 1)) / POINTS_PER_TIE;
    }
}

nf_code nf_spread_ties(nf_run *run, const nf_clumps *clumps, double lower, double upper,
                       nf_rows *points) {
    const nf_rows *from = &clumps->points;
    const nf_clump *items = clumps->items;
    size_t ties = 0, count = 0;
    for (size_t i = 0; i < clumps->count; i++)
        ties += is_tie(&items[i]);
    *points = *from;
    if (!ties)
        return NF_OK;
    double *x, *w;
    NF_NEW(run, x, from->n + POINTS_PER_TIE * ties);
    NF_NEW(run, w, from->n + POINTS_PER_TIE * ties);
    for (size_t i = 0, point = 0; i < clumps->count; i++) {
        bool tie = is_tie(&items[i]);
        for (; point < from->n && from->x[point] <= items[i].greatest; point++)
            x[count] = from->x[point], w[count] = nf_weight_of(from, point), count += !tie;
        if (tie)
            spread(clumps, &items[i], fmax(items[i].left, lower), fmin(items[i].right, upper),
                   x + count, w + count);
        count += tie ? POINTS_PER_TIE : 0;
    }
    const uint32_t *order;
    *points = (nf_rows){.n = count};
    NF_TRY(nf_sort_subset(run, x, NULL, count, &points->x, &order));
    return nf_sample_column(run, &(nf_sample){*points, order, count}, w, &points->w);
}
