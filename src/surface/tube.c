#include "surface/tube.h"

#include "kernel/kernel.h"
#include "surface/fitter.h"
#include "surface/passes.h"

#include <math.h>

enum { PROBES = 24 };

/* In the kernel's deviations, and at most in the rows' range. */
static const double STEP = 0.3, LONGEST_STEP = 0.1;

/* Σ ℓ ℓ′ v. Both fitters list their rows in ascending order. */
static double covariance(const nf_fitter *a, const nf_fitter *b, int component) {
    const double *one = nf_prediction_weights_of(a, component);
    const double *other = nf_prediction_weights_of(b, component), *w = a->job->rows.w;
    double sum = 0;
    for (size_t i = 0, j = 0; i < a->rows.count && j < b->rows.count;) {
        double first = a->rows.row[i], second = b->rows.row[j];
        if (first == second)
            sum += one[i] * other[j] / (w ? w[(size_t)first] : 1);
        i += first <= second, j += second <= first;
    }
    return sum;
}

/* Gives ‖ℓ‖, which is NaN without an estimate. */
static nf_code weigh(nf_fitter *fitter, const double at[NF_AXES], int component, double *radius,
                     double *norm) {
    nf_point_fit fit;
    nf_find_window(fitter, at, &fit);
    NF_TRY(nf_fit_orthogonal(fitter, false, &fit));
    *radius = fit.field[NF_RADIUS];
    *norm = isnan(fit.field[NF_ESTIMATE]) ? NAN : sqrt(covariance(fitter, fitter, component));
    return NF_OK;
}

nf_code nf_tube_lengths(nf_run *run, const nf_surface_job *job, int component,
                        double lengths[NF_AXES]) {
    const nf_kd_tree *rows = &job->rows.tree;
    const nf_box *box = &rows->root->box;
    nf_block *mark = nf_mark(run);
    nf_surface_job plain = *job;
    plain.clusters = NULL;
    nf_fitter *here, *there;
    nf_surface_targets probes;
    NF_TRY(nf_fitter_new(run, &plain, &here));
    NF_TRY(nf_fitter_new(run, &plain, &there));
    NF_TRY(nf_spaced_rows(run, rows, PROBES, &probes));
    double speeds[NF_AXES] = {0}, counts[NF_AXES] = {0};
    for (size_t probe = 0; probe < probes.tree.n; probe++) {
        double at[NF_AXES], radius = 0, norm = 0;
        nf_kd_point(&probes.tree, probe, at);
        NF_TRY(weigh(here, at, component, &radius, &norm));
        for (int axis = 0; axis < rows->axes; axis++) {
            double range = box->high[axis] - box->low[axis], moved[NF_AXES], unused = 0, other = 0;
            double step =
                fmin(LONGEST_STEP * range, STEP * radius * job->window.unit[axis] *
                                               NF_KERNEL_SHAPES[job->window.kernel].deviation);
            nf_kd_point(&probes.tree, probe, moved);
            moved[axis] += at[axis] - box->low[axis] < range / 2 ? step : -step;
            NF_TRY(weigh(there, moved, component, &unused, &other));
            if (!(norm * other * step > 0))
                continue;
            double cosine = covariance(here, there, component) / norm / other;
            speeds[axis] += acos(fmax(-1, fmin(1, cosine))) * range / step, counts[axis]++;
        }
    }
    for (int axis = 0; axis < NF_AXES; axis++)
        lengths[axis] = speeds[axis] / fmax(counts[axis], 1);
    nf_release(run, mark);
    return NF_OK;
}
