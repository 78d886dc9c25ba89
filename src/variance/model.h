/* Variances that a family dictates, up to overdispersion. */
#ifndef NF_VARIANCE_MODEL_H
#define NF_VARIANCE_MODEL_H

#include "variance/residuals.h"

struct nf_model {
    const double *variance; /* of each row's y */
    double noise;           /* the same for a typical row of weight 1 */
    double effect;          /* the noise of a weighted mean over what contrasts between rows show */
    double worth;           /* how many tosses of a fair coin would say as much as all the rows */
    double df;              /* of an exact variance that had to be estimated; else 0 */
    nf_family family;
    bool exact; /* single yes/no outcomes cannot be overdispersed */
};

/* The model's noise, or 0 without one. A run of zero counts shows none, but has this much. */
static inline double nf_least_noise(const nf_rows *rows) {
    return rows->model ? rows->model->noise : 0;
}

/* The default kind for rows that have a model. It follows the kinds that users can name. */
#define NF_MODEL ((nf_variance)(NF_HAC + 1))

/* Pearson's statistic over its degrees of freedom; NaN if there are none. */
double nf_dispersion(const nf_rows *rows, const nf_residuals *residuals);

/* The model's variances times a dispersion that varies slowly with x and is at least 1, and the
 * degrees of freedom that estimating it leaves. */
nf_code nf_model_variances(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                           double *variance, double *df);

/* Shortens the reach of an interval around a link, on the side away from the nearer end of the
 * mean's range, where there are too few events for the link to be close to normal. */
void nf_temper_reach(const nf_model *model, double center, double *down, double *up);

#endif
