/* To first order, the local likelihood of log f is least squares on the points' counts, relative to
 * what they are expected to be. So it has the weights ℓ of that fit, and a count w has the relative
 * variance 1 / w. */
#include "density/covariance.h"

#include <math.h>
#include <string.h>

#include "infer/covariance.h"
#include "linalg/products.h"

typedef struct density_weigher {
    const nf_density_study *study;
    nf_list at;
} density_weigher;

/* The weights are of the counts themselves, and so are ℓ / w. A derivative of f takes those of log
 * f by Leibniz's rule. */
static nf_code weigh_on_density(nf_run *run, void *context, size_t target, size_t *slot,
                                nf_row_weights *weights) {
    const density_weigher *self = context;
    const nf_rows *points = &self->study->points;
    double x = self->at.values[target];
    *slot = target, *weights = (nf_row_weights){0};
    if (!(x >= self->study->window.lower && x <= self->study->window.upper))
        return NF_OK;
    nf_density_window window = nf_density_window_at(self->study, x);
    nf_local_job job = {{points->n, points->x, .w = points->w},
                        {window.kernel, .bandwidth = window.bandwidth},
                        window.degree,
                        .at = &x,
                        .targets = 1};
    int deriv = window.deriv;
    nf_local_weights sum, part;
    job.deriv = deriv;
    NF_TRY(nf_local_weigh(run, &job, 0, &sum));
    size_t count = sum.end - sum.begin;
    for (job.deriv = 0; count && job.deriv < deriv; job.deriv++) {
        window.deriv = deriv - job.deriv;
        nf_local_density fit = nf_local_density_of_points(run, &window, points);
        NF_TRY(nf_local_weigh(run, &job, 0, &part));
        nf_add_multiple(sum.values, (job.deriv ? deriv : 1) * fit.estimate / fit.level, part.values,
                        count);
    }
    for (size_t i = 0; i < count; i++)
        sum.values[i] =
            sum.values[i] != 0 ? sum.values[i] / nf_weight_of(points, sum.begin + i) : 0;
    *weights = (nf_row_weights){sum.values, count, .first = sum.begin};
    return NF_OK;
}

nf_code nf_correlate_density(nf_run *run, const nf_density_study *study, nf_list at,
                             nf_result *result) {
    double *values, *counts;
    NF_TRY(nf_add_correlation_table(run, result, "correlation", at.count, at.count, 1, &values));
    nf_row_errors errors = {.rows = study->points.n};
    NF_NEW(run, counts, errors.rows);
    for (size_t i = 0; i < errors.rows; i++)
        counts[i] = nf_weight_of(&study->points, i), errors.fixed_total += counts[i];
    errors.variance = counts;
    return nf_correlate_estimates(run, &errors, weigh_on_density, &(density_weigher){study, at},
                                  at.count, (nf_matrix){values, at.count, at.count});
}
