#include "select/grid.h"

#include <math.h>

#include "base/scan.h"

/* Of the curve's range: a peak that is cut by less is not missed. */
static const double UNSEEN = 0.1;
static const double MOST_STEPS = 5e7;

nf_code nf_resolving_grid(nf_run *run, const nf_profile *curve, double *steps) {
    size_t count = curve->count;
    nf_block *mark = nf_mark(run);
    double *at, first = curve->offset[0], range = curve->offset[count - 1] - first;
    NF_NEW(run, at, 3 * count);
    double *sides[2] = {at + count, at + 2 * count};
    nf_profile from_origin = *curve;
    from_origin.origin = 0;
    nf_scan values = nf_scan_block(curve->value, count);
    double least_seen = UNSEEN * (values.greatest - values.least) + 1e-12 * fabs(values.least);
    for (; range > 0 && *steps < MOST_STEPS; *steps *= 2) {
        double step = range / (*steps - 1);
        for (size_t side = 0; side < 2; side++) {
            for (size_t i = 0; i < count; i++)
                at[i] = first + step * (double)((size_t)((curve->offset[i] - first) / step) + side);
            nf_profile_at(&from_origin, at, count, sides[side]);
        }
        bool missed = false;
        for (size_t i = 0; i < count; i++)
            missed |= curve->value[i] - NF_MAX(sides[0][i], sides[1][i]) > least_seen ||
                      NF_MIN(sides[0][i], sides[1][i]) - curve->value[i] > least_seen;
        if (!missed)
            break;
    }
    nf_release(run, mark);
    return NF_OK;
}
