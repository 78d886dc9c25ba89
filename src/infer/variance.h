/* The variance of a local fit, by whichever estimator was chosen. */
#ifndef NF_INFER_VARIANCE_H
#define NF_INFER_VARIANCE_H

#include "errors/grouped.h"
#include "errors/residuals.h"
#include "response/working.h"

/* All that is known of one response's errors. */
typedef struct nf_errors {
    const nf_roughness *model;
    nf_working working;
    nf_residuals residuals;    /* of the estimate's own window; needed by hc0 to hc3 and clusters */
    nf_grouped_errors grouped; /* with no groups unless there are clusters or periods */
    bool clustered;
} nf_errors;

/* Adds the clusters. The labels are in the rows' order. */
nf_code nf_relate_by_cluster(nf_run *run, const double *cluster, nf_errors *errors);

/* Adds the periods of a time that is not x, and fits a series to the model's residuals in their
 * order. `correlation` gets that fit. */
nf_code nf_relate_by_time(nf_run *run, const nf_groups *periods, nf_errors *errors,
                          nf_correlation *likeliest);

/* New columns, in the order of a job's targets. */
typedef struct nf_variances {
    double *variance;
    double *safe;      /* at least the model's, since a few residuals can be small by chance */
    double *df;        /* of a t quantile; NULL if that is the model's */
    double *on_fitted; /* what the fit makes of the model's curve, if that came at little cost */
} nf_variances;

/* `kind` is hac or model for the model's own. Clusters and periods override it. The job's rows
 * are not used. Linear time. */
nf_code nf_find_variances(nf_run *run, const nf_errors *errors, nf_local_job job, nf_variance kind,
                          nf_variances *found);

/* Of a window's rows, less any on its edge, where rounding would decide whether they count. */
nf_code nf_window_df(nf_run *run, const nf_local_job *job, double most, double **df);

#endif
