#include "infer/worst_case.h"

#include <math.h>
#include <string.h>

#include "base/folded.h"
#include "errors/anchors.h"
#include "smoother/curvature.h"

/* The worst bias dips sharply next to an end, and so needs more anchors than a variance does. */
enum { ANCHORS_PER_BANDWIDTH = 32 };

/* The worst bias grows as this does. */
static double unit_of_bias(double bandwidth, int deriv) {
    return deriv ? bandwidth : bandwidth * bandwidth;
}

/* A window with one x fits a constant, whose bias has no bound unless that x is the target. */
static nf_code measure_bias(nf_run *worker, const void *context, size_t target,
                            const nf_local_weights *weights, double found[NF_MEASURES]) {
    (void)worker;
    const nf_local_job *job = context;
    const double *x = job->rows.x + weights->begin;
    size_t count = weights->end - weights->begin;
    double at = job->at[target];
    bool bounded = !(weights->status & NF_REDUCED) || (x[0] <= at && at <= x[count - 1]) ||
                   nf_distinct_x(x, count, weights->bandwidth, 2) == 2;
    double bias = bounded ? nf_worst_bias(x, weights->values, count, at) : NAN;
    found[0] = bias == 0 ? 0 : bias / unit_of_bias(weights->bandwidth, job->deriv);
    found[1] = found[2] = 0;
    return NF_OK;
}

/* How far a curve, or its slope, can be from the chord of a gap. */
static double chord_bias(double gap, double along, int deriv) {
    return along * (1 - along) * (deriv ? 2 * gap : gap * gap / 2);
}

nf_code nf_find_worst_biases(nf_run *run, const nf_local_job *job, const double *bandwidth,
                             const nf_bridges *bridges, const nf_targets *targets, double curvature,
                             double *max_bias) {
    const nf_block *mark = nf_mark(run);
    double *variances[NF_MOST_VARIANCES] = {NULL}, *measures[NF_MEASURES];
    NF_NEW(run, variances[0], job->targets);
    nf_window_measure how = {NULL, measure_bias, job, ANCHORS_PER_BANDWIDTH};
    NF_TRY(nf_measure_windows(run, job, &how, variances, measures));
    double *fitted = measures[0];
    for (size_t i = 0; i < job->targets; i++)
        fitted[i] *= unit_of_bias(bandwidth[nf_target_slot(&bridges->fitted, i)], job->deriv);
    for (size_t i = 0; i < targets->count; i++) {
        nf_blend blend = bridges->blends ? bridges->blends[i] : (nf_blend){.first = i};
        const double *ends = job->at + blend.first, *at_ends = fitted + blend.first;
        double bias = at_ends[0];
        if (blend.along > 0)
            bias += blend.along * (at_ends[1] - bias) +
                    chord_bias(ends[1] - ends[0], blend.along, job->deriv);
        max_bias[nf_target_slot(targets, i)] = curvature * bias;
    }
    nf_release(run, mark);
    return NF_OK;
}

/* A limit's distance from the estimate stands for a normal error, and so it keeps what Student's t
 * or a new row's noise has added to it. A band must hold with the worst bias everywhere at once. */
void nf_allow_for_worst_bias(const nf_table *fit, double level) {
    const nf_column *biases = nf_find_column(fit, "max_bias");
    const double *bias = biases->values, *estimate = nf_column_values(fit, "estimate");
    nf_folded folded = nf_folded_at(level);
    for (const nf_column *column = fit->columns; column < fit->columns + fit->column_count;
         column++) {
        if (column->role != NF_ROLE_LOWER && column->role != NF_ROLE_UPPER)
            continue;
        bool band = strncmp(column->name, "band", strlen("band")) == 0;
        double *limit = column->values, side = column->role == NF_ROLE_LOWER ? -1 : 1;
        for (size_t i = 0; i < fit->rows * biases->width; i++) {
            double reach = fabs(limit[i] - estimate[i]);
            limit[i] = estimate[i] +
                       side * (band ? reach + bias[i]
                                    : nf_folded_reach(&folded, reach / folded.two_sided, bias[i]));
        }
    }
}
