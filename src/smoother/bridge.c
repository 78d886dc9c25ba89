#include "smoother/bridge.h"

#include <float.h>

#include "smoother/widen.h"

/* A gap is long if it exceeds this share of the window at either of its edges. */
static const double LONG_GAP = 0.7;

typedef struct gaps {
    const nf_rows *rows;
    const nf_smoother *smoother;
    double narrowest; /* of the windows */
} gaps;

/* Whether a target just before this row lies in a long gap. */
static bool is_in_gap(const gaps *self, size_t next, double target) {
    if (next == 0 || next == self->rows->n || self->rows->x[next] == target)
        return false;
    const double *edges = self->rows->x + next - 1;
    double longest =
        (edges[1] - edges[0]) / (LONG_GAP * nf_practical_reach(self->smoother->kernel));
    if (longest <= self->narrowest)
        return false;
    double bandwidths[2];
    nf_profile_at(&self->smoother->bandwidth, edges, 2, bandwidths);
    return longest > fmin(bandwidths[0], bandwidths[1]);
}

/* The guide's slopes at the edges, over its chord's, as far as the blend can have them and never
 * turn back (Fritsch and Carlson 1980). */
static void find_easing(const nf_profile *guide, const double edges[2], double slopes[2]) {
    static const double STEEPEST = 3, NUDGE = 1e-3;
    double step = NUDGE * (edges[1] - edges[0]), value[4];
    nf_profile_at(guide, (double[]){edges[0], edges[0] + step, edges[1] - step, edges[1]}, 4,
                  value);
    double chord = NUDGE * (value[3] - value[0]);
    for (size_t side = 0; side < 2; side++)
        slopes[side] =
            chord != 0 ? fmax(0, fmin(STEEPEST, (value[2 * side + 1] - value[2 * side]) / chord))
                       : 1;
}

static void lay_blends(const gaps *self, const nf_profile *guide, const nf_targets *targets,
                       double *at, nf_blend *blends, size_t *count) {
    double slopes[2] = {1, 1};
    size_t fitted = 0, next = 0, bridged = 0, left = 0;
    for (size_t i = 0; i < targets->count; i++) {
        double target = targets->at[i];
        next = nf_next_row(self->rows, next, target);
        if (!is_in_gap(self, next, target)) {
            blends[i] = (nf_blend){.first = fitted};
            at[fitted++] = target;
            continue;
        }
        const double *edges = self->rows->x + next - 1;
        if (bridged != next) {
            bridged = next, left = fitted;
            at[fitted++] = edges[0], at[fitted++] = edges[1];
            if (guide)
                find_easing(guide, edges, slopes);
        }
        double along = (target - edges[0]) / (edges[1] - edges[0]);
        blends[i] = (nf_blend){left, fmax(along, DBL_MIN), nf_ease(along, slopes[0], slopes[1])};
    }
    *count = fitted;
}

nf_code nf_find_bridges(nf_run *run, const nf_rows *rows, const nf_smoother *smoother,
                        const nf_profile *guide, const nf_targets *targets, nf_bridges *bridges) {
    *bridges = (nf_bridges){.fitted = *targets};
    if (!smoother->widen || smoother->neighbors || targets->at == rows->x)
        return NF_OK;
    gaps self = {rows, smoother, INFINITY};
    for (size_t i = 0; i < smoother->bandwidth.count; i++)
        self.narrowest = fmin(self.narrowest, smoother->bandwidth.value[i]);
    size_t in_gaps = 0, count = 0;
    for (size_t i = 0, next = 0; i < targets->count; i++) {
        next = nf_next_row(rows, next, targets->at[i]);
        in_gaps += is_in_gap(&self, next, targets->at[i]);
    }
    if (!in_gaps)
        return NF_OK;
    double *at;
    nf_blend *blends;
    NF_NEW(run, at, targets->count + in_gaps);
    NF_NEW(run, blends, targets->count);
    lay_blends(&self, guide, targets, at, blends, &count);
    *bridges = (nf_bridges){{count, at, count, at, NULL}, blends};
    return NF_OK;
}

void nf_cross_bridges(const nf_bridges *bridges, const nf_targets *targets,
                      const nf_fit_columns *fitted, const nf_fit_columns *columns) {
    for (size_t k = 0; k < NF_REAL_FIT_COLUMNS; k++) {
        const double *from = nf_real_fit_column(fitted, k);
        double *to = nf_real_fit_column(columns, k);
        for (size_t i = 0; to && i < targets->count; i++) {
            nf_blend blend = bridges->blends[i];
            double value = from[blend.first];
            to[nf_target_slot(targets, i)] =
                blend.along > 0 ? value + blend.second * (from[blend.first + 1] - value) : value;
        }
    }
    for (size_t i = 0; i < targets->count; i++) {
        size_t first = bridges->blends[i].first, last = first + (bridges->blends[i].along > 0);
        size_t slot = nf_target_slot(targets, i);
        columns->count[slot] = NF_MAX(fitted->count[first], fitted->count[last]);
        columns->status[slot] =
            fitted->status[first] | fitted->status[last] | (last > first ? NF_WIDENED : 0);
    }
}
