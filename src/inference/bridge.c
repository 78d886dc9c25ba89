#include "inference/bridge.h"

#include "base/sort.h"
#include "kernel/kernel.h"

#include <math.h>

enum { LEFT, MIDDLE, RIGHT, PIERS };

/* A gap is long past this many deviations of the kernel at either edge, which is two thirds of an
 * Epanechnikov bandwidth. */
static const double LONG_GAP = 1.5;
/* No window inside a long gap has a deviation of this many times the gap. */
static const double WIDEST_INSIDE = 4;
/* As on a Brownian bridge, the variance at the middle grows with the gap's length: from that of the
 * edges at this many deviations, up to a limit. */
static const double PLAIN_GAP = 2.2;
static const double MOST_GROWTH = 25;

static double deviation_at(const nf_local_job *fit, size_t target) {
    return NF_KERNEL_SHAPES[fit->window.kernel].deviation * fit->window.bandwidths[target];
}

/* Gives their number, and only that if `piers` is NULL. */
static size_t list_piers(const nf_local_job *fit, double *piers) {
    const double *x = fit->rows.x;
    size_t n = fit->rows.n, count = 0, next = 0;
    for (size_t i = 0, listed = 0; i < fit->targets; i++) {
        if (next < n && x[next] < fit->at[i])
            next++;
        if (next < n && x[next] < fit->at[i])
            next += nf_count_below(x + next, n - next, fit->at[i]);
        if (next == listed || next == n || x[next] == fit->at[i] ||
            WIDEST_INSIDE * (x[next] - x[next - 1]) < deviation_at(fit, i))
            continue;
        if (piers) {
            piers[count + LEFT] = x[next - 1];
            piers[count + MIDDLE] = x[next - 1] + (x[next] - x[next - 1]) / 2;
            piers[count + RIGHT] = x[next];
        }
        count += PIERS;
        listed = next;
    }
    return count;
}

nf_code nf_find_piers(nf_run *run, const nf_local_job *fit, double **at, size_t *count) {
    NF_NEW(run, *at, list_piers(fit, NULL));
    *count = list_piers(fit, *at);
    return NF_OK;
}

static nf_code keep_long_gaps(nf_run *run, const nf_local_job *piers, nf_local_job *kept) {
    double *at, *bandwidths;
    NF_NEW(run, at, piers->targets);
    NF_NEW(run, bandwidths, piers->targets);
    *kept = *piers;
    kept->at = at;
    kept->window.bandwidths = bandwidths;
    kept->targets = 0;
    for (size_t first = 0; first < piers->targets; first += PIERS) {
        double deviation = fmin(deviation_at(piers, first), deviation_at(piers, first + RIGHT));
        if (piers->at[first + RIGHT] - piers->at[first] <= LONG_GAP * deviation)
            continue;
        for (size_t pier = first; pier < first + PIERS; pier++) {
            at[kept->targets] = piers->at[pier];
            bandwidths[kept->targets++] = piers->window.bandwidths[pier];
        }
    }
    return NF_OK;
}

static double mean_of_edges(const double *pier) {
    return (pier[LEFT] + pier[RIGHT]) / 2;
}

/* At `share` of the way from the left pier to the right. */
static double parabola(const double *pier, double share) {
    double sag = pier[MIDDLE] - mean_of_edges(pier);
    return pier[LEFT] + share * (pier[RIGHT] - pier[LEFT]) + 4 * share * (1 - share) * sag;
}

/* The middle is no better known than the edges are, which also keeps the parabolas positive.
 * Between two tight clusters its fit is all noise, and gives way to the chord. */
static void settle_middle(double growth, double *center, double *se, double *safe_se) {
    static const double MOST_EXCESS = 2;
    double expected = sqrt(growth) * mean_of_edges(safe_se), most = MOST_EXCESS * expected;
    double trust = safe_se[MIDDLE] > most ? most / safe_se[MIDDLE] : 1;
    center[MIDDLE] += (1 - trust * trust) * (mean_of_edges(center) - center[MIDDLE]);
    se[MIDDLE] = fmax(trust * se[MIDDLE], mean_of_edges(se));
    safe_se[MIDDLE] = fmax(trust * safe_se[MIDDLE], expected);
}

static void bridge_gap(const nf_local_job *fit, const nf_local_job *piers, size_t first,
                       const nf_precision *known, const nf_precision *precision) {
    double left = piers->at[first], right = piers->at[first + RIGHT];
    double *se = known->se + first, *safe_se = known->safe_se + first, *df = known->df + first;
    if (isnan(safe_se[LEFT] + safe_se[MIDDLE] + safe_se[RIGHT]))
        return;
    double deviation = (deviation_at(piers, first) + deviation_at(piers, first + RIGHT)) / 2;
    double growth = fmax(1, fmin(MOST_GROWTH, (right - left) / (PLAIN_GAP * deviation)));
    settle_middle(growth, known->estimate + first, se, safe_se);
    size_t i = nf_count_below(fit->at, fit->targets, nextafter(left, INFINITY));
    for (; i < fit->targets && fit->at[i] < right; i++) {
        double share = (fit->at[i] - left) / (right - left);
        precision->estimate[i] = parabola(known->estimate + first, share);
        precision->se[i] = parabola(se, share);
        precision->safe_se[i] = parabola(safe_se, share);
        precision->df[i] = df[LEFT] + share * (df[RIGHT] - df[LEFT]);
    }
}

nf_code nf_bridge_gaps(nf_run *run, const nf_local_job *fit, const nf_local_job *piers,
                       const nf_errors *errors, const nf_precision *precision) {
    nf_local_job kept;
    NF_TRY(keep_long_gaps(run, piers, &kept));
    if (kept.targets == 0)
        return NF_OK;
    nf_precision known;
    NF_TRY(nf_full_precision(run, &kept, errors, &known));
    for (size_t first = 0; first < kept.targets; first += PIERS)
        bridge_gap(fit, &kept, first, &known, precision);
    return NF_OK;
}
