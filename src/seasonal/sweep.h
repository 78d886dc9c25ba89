/* Windows of even rows, summed row by row for a vector of targets at once. */
#ifndef NF_SEASONAL_SWEEP_H
#define NF_SEASONAL_SWEEP_H

#include "base/dispatch.h"

/* Neighbouring series, whose targets from `first` up to `end` all draw on the same `rows`. The
 * pointers are at row 0 of the first series. */
typedef struct nf_stretch {
    const double *y, *w;
    double *fit;
    size_t series, stride, rows;
    ptrdiff_t first, end;
    double excess; /* of the radius over the distance to the furthest row */
    /* No slope is fitted unless the weighted deviation of the rows' positions exceeds this. */
    double least_spread;
} nf_stretch;

typedef struct nf_sweeps {
    /* For a stretch at an end. A target whose window has no weight gets NaN. */
    void (*fit_end)(const nf_stretch *stretch);
    /* For rows `first` up to `end`, counted across all series, whose windows are centred. The
     * kernel has a weight for each row of a window, and they sum to 1. */
    void (*fit_middle)(const nf_stretch *stretch, const double *kernel);
    /* The same for one series with equal weights, at a cost that does not depend on the window. */
    void (*slide)(const nf_stretch *stretch, double total_weight);
} nf_sweeps;

NF_DECLARE_SETS(extern const nf_sweeps, nf_sweeps);

#endif
