/* What is known of a surface's errors, before any target is. */
#ifndef NF_SURFACE_ERRORS_H
#define NF_SURFACE_ERRORS_H

#include "response/bounds.h"
#include "response/working.h"
#include "surface/surface.h"

/* Residuals come from exact fits as long as those take no longer than this. */
#define NF_EXACT_NANOSECONDS 3e7

/* Auto's window, and what the spline says of a fit in it. */
typedef struct nf_surface_window {
    nf_ball_rule rule;
    int degree;
    double typical_radius;
    bool at_bound;
    nf_bounds plausible;         /* for an estimate within the rows' box */
    nf_field allowance[NF_AXES]; /* log(1 + A / V), for each component */
    nf_field noise;              /* the factor of the rows' variances */
    nf_field doubt;              /* one over that factor's degrees of freedom */
} nf_surface_window;

/* Columns are padded, and in the order of the rows' tree. */
typedef struct nf_surface_errors {
    nf_surface_window automatic;
    bool is_automatic; /* the estimate has that window */
    bool is_linear;    /* the estimate is Σ ℓ y of the working rows, and not just near it */
    double inflation;  /* of its variance over theirs */
    nf_bias bias;
    nf_variance kind;

    nf_cloud working;       /* for least squares (response/working.h); outliers have no weight */
    const double *modelled; /* each row's variance, by the spline */
    const double *variance; /* the same by `kind` */
    nf_grouped_errors clusters; /* with no groups unless there are clusters */
    double residual_df;         /* 0 if nothing shows the noise */

    /* For prediction: some of the rows, and the degrees of freedom that the spline spent on them.
     */
    nf_working sample;
    double spent;
    double new_row; /* its variance, as a multiple of the noise */
} nf_surface_errors;

/* The job for least squares on the working rows, in the estimate's window. */
nf_surface_job nf_working_job(const nf_surface_job *job, const nf_surface_errors *errors);

/* Sets `variance`, and the clusters' errors, from the residuals of that job if they need them. */
nf_code nf_estimate_variances(nf_run *run, const nf_surface_job *job, nf_surface_errors *errors);

#endif
