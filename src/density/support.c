#include "density/support.h"

#include <math.h>

/* Beyond a tail, empty bins show the density's fall for this share of the range. */
static const double MARGIN = 0.3;
/* A bound is not where the rows stop if so many would fit in between. */
static const double MISSING_ROWS = 10;

static double outward(int side) {
    return side ? 1 : -1;
}

static double inner_of(int side, double a, double b) {
    return side ? fmin(a, b) : fmax(a, b);
}

/* The clump so many places in from an end, or the other end's. */
static const nf_clump *clump_in(const nf_clumps *clumps, int side, size_t places) {
    places = NF_MIN(places, clumps->count - 1);
    return &clumps->items[side ? clumps->count - 1 - places : places];
}

/* An x that keeps to one side of 0 is taken to have to. But if a rounded 0 is as frequent as the
 * next values suggest, as for ages or counts, it stands for a whole step like them. */
static double bound_by_sign(const nf_clumps *clumps, int side, bool sharp) {
    static const double BETWEEN_HALF_AND_WHOLE = 0.75;
    const nf_clump *last = clump_in(clumps, side, 0), *next = clump_in(clumps, side, 1);
    if (side ? last->greatest > 0 : last->least < 0)
        return outward(side) * INFINITY;
    if ((side ? last->greatest : last->least) != 0)
        return 0;
    if (!sharp) /* times are often counted from the first */
        return outward(side) * INFINITY;
    if (last->least != last->greatest)
        return 0;
    double trend = fmax(0.5, fmin(next->weight / clump_in(clumps, side, 2)->weight, 2));
    bool whole = last->weight >= BETWEEN_HALF_AND_WHOLE * trend * next->weight;
    return !whole ? 0 : side ? last->right : last->left;
}

typedef struct spacings {
    double mean;
    double evidence; /* the log likelihood of an edge, less that of a density that falls to 0 */
} spacings;

/* The i-th spacing from an end goes as i^(γ - 1), where γ is 1 at an edge, ½ if the density falls
 * to 0 along a line, and about 0 in a tail. */
static spacings measure_spacings(const nf_clumps *clumps, int side, double most_rows) {
    enum { FEWEST_CLUMPS = 4 };
    double passed = 0, counted = 0, length = 0, stretched = 0, logs = 0;
    for (size_t i = 0; i + 1 < clumps->count && (passed < most_rows || i < FEWEST_CLUMPS); i++) {
        const nf_clump *outer = clump_in(clumps, side, i), *inner = clump_in(clumps, side, i + 1);
        double step = fabs(inner->least - outer->least + (inner->greatest - outer->greatest)) / 2;
        double rows = (outer->rows + inner->rows) / 2, rank = passed + (outer->rows + rows + 1) / 2;
        length += step, stretched += step * sqrt(rank), logs += rows * log(rank) / 2;
        passed += outer->rows, counted += rows;
    }
    return (spacings){length / counted, counted * log(stretched / length) - logs};
}

/* Many spacings see an edge best, and fewer see one that the density rises away from. */
static bool stops_plainly(const nf_clumps *clumps, int side) {
    double many = fmin(fmin(clumps->rows / 2, 4 * sqrt(clumps->rows)), 200);
    const nf_clump *last = clump_in(clumps, side, 0);
    return (last->least == last->greatest && last->rows >= 2 * MISSING_ROWS) ||
           measure_spacings(clumps, side, many).evidence > 1 ||
           measure_spacings(clumps, side, many / 3).evidence > 1.5;
}

nf_density_end nf_find_end(const nf_clumps *clumps, int side, double bound) {
    const nf_clump *last = clump_in(clumps, side, 0);
    bool sharp = !isinf(bound) && stops_plainly(clumps, side);
    nf_density_end end = {isnan(bound) ? bound_by_sign(clumps, side, sharp) : bound,
                          side ? last->greatest : last->least, .sharp = sharp};
    double spacing = measure_spacings(clumps, side, 2 * MISSING_ROWS).mean;
    double edge = end.outermost + outward(side) * spacing;
    for (const nf_clump *each = clumps->items; each < clumps->items + clumps->count; each++)
        edge = side ? NF_MAX(edge, each->right) : NF_MIN(edge, each->left);
    end.found = end.sharp && outward(side) * (end.bound - edge) > MISSING_ROWS * spacing;
    end.bound = end.found ? edge : end.bound;
    double range = clumps->items[clumps->count - 1].greatest - clumps->items[0].least;
    end.modelled = inner_of(side, end.bound, edge + outward(side) * MARGIN * range);
    return end;
}
