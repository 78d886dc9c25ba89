/* What an adjusted fit, a contrast and a test of shape share: the partially linear model, and
 * local fits to the rows that it has adjusted. */
#ifndef NF_API_ADJUSTED_H
#define NF_API_ADJUSTED_H

#include "api/call.h"
#include "partial/partial.h"

/* Whether a fit needs the partially linear model. */
static inline bool nf_has_controls(const nf_data *data) {
    return data->covariates || data->absorb || data->cluster_count > 1;
}

/* nf_fit_partial, for columns of a size that it can square. */
nf_code nf_adjust(nf_run *run, const nf_data *data, const nf_options *options, nf_partial *model);

/* Adds the table "coefficients" if there are covariates, and the notices about the controls. */
nf_code nf_report_controls(nf_run *run, const nf_data *data, const nf_options *options,
                           const nf_partial *model, const nf_coefficients *found,
                           nf_result *result);

/* One of the model's curves at some points, in their order, on the link's scale. */
typedef struct nf_adjusted_curve {
    double *estimate, *se, *reach; /* the last is half the width of the interval */
    int32_t *status;
    double *smoothed; /* for each point, what its fit makes of each hat */
} nf_adjusted_curve;

/* The multiple of se in a plain interval. Reaches are divided by it, so it is never 0. */
double nf_plain_reach(const nf_options *options, double df);

/* With the options' window. None of the points is missing. */
nf_code nf_fit_adjusted_curve(nf_run *run, const nf_partial *model, size_t curve,
                              nf_options options, nf_list points, nf_adjusted_curve *found);

/* The same as `smoothed` there, for the rows `rows` of a finished table "fit", which ascend in x.
 */
nf_code nf_smooth_hats_as_in(nf_run *run, const nf_result *fit, const nf_options *options,
                             const nf_rows *cells, const uint32_t *rows, size_t count,
                             double **smoothed);

#endif
