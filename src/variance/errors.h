/* A model of the rows' errors, and the standard errors that it gives to any local fit. */
#ifndef NF_VARIANCE_ERRORS_H
#define NF_VARIANCE_ERRORS_H

#include "variance/serial.h"

/* Which errors are related. The labels are in the rows' order. */
typedef struct nf_dependence {
    const double *cluster, *time; /* at most one */
    nf_variance kind;             /* NF_HAC is along time if that is given, else along x */
} nf_dependence;

typedef struct nf_errors {
    nf_dependence dependence;
    double *variance;     /* of each row */
    const double *steady; /* if the caller sets it, a smooth version of that */
    double df;            /* of the residuals */
    /* For clusters and series. */
    nf_groups groups;
    double *error; /* each residual, enlarged by what the fit took from its group */
    double within; /* the correlation of two errors in one group */
    nf_serial serial;
} nf_errors;

nf_code nf_errors_from(nf_run *run, const nf_rows *rows, const nf_residuals *residuals,
                       const nf_dependence *dependence, nf_errors *errors);

/* Columns in the order of a job's targets. Nothing is computed for one that is NULL. */
typedef struct nf_precision {
    double *estimate;
    double *se;
    double *safe_se; /* the greater of se and what the steady variances give */
    double *df;      /* for a t quantile on that */
} nf_precision;

/* Linear time. */
nf_code nf_standard_errors(nf_run *run, const nf_local_job *job, const nf_errors *errors,
                           const nf_precision *precision);

/* The same into four new columns. */
nf_code nf_full_precision(nf_run *run, const nf_local_job *job, const nf_errors *errors,
                          nf_precision *precision);

#endif
