/* The one model behind the automatic window and the intervals: how rough the curve is along x, and
 * what the noise is like. docs/model.md states it. */
#ifndef NF_ROUGHNESS_ROUGHNESS_H
#define NF_ROUGHNESS_ROUGHNESS_H

#include "errors/correlation.h"
#include "roughness/kalman.h"
#include "roughness/mesh.h"
#include "smoother/profile.h"

/* What is known of the rows' variances. */
typedef enum nf_dispersion {
    NF_ESTIMATED,  /* they are known up to a factor that varies smoothly with x */
    NF_AT_LEAST_1, /* that factor is at least 1 */
    NF_KNOWN       /* it is 1 */
} nf_dispersion;

typedef struct nf_observations {
    nf_rows rows; /* with one response; for a family, that is a count over its total */
    /* Of each row's y, or NULL if all are 1. For a family, its variance function multiplies it. */
    const double *variance;
    double quiet_share; /* by which those fall short of 1 / precision, in a Pearson statistic */
    nf_family family;   /* the curve is then its link */
    nf_dispersion dispersion;
    bool not_serial;     /* as far as the rows that these stand for show */
    double df;           /* of variances that are taken as known, but had to be estimated; else 0 */
    const double *start; /* for a family, a rough link at each node of a given mesh; or NULL */
} nf_observations;

/* How readily the errors are taken to be correlated. */
typedef enum nf_correlation_prior {
    NF_CORRELATED_IF_EVIDENT,
    NF_CORRELATED_IF_LIKELIER,
    NF_ALWAYS_CORRELATED,
    NF_NEVER_CORRELATED
} nf_correlation_prior;

typedef struct nf_roughness_request {
    int order; /* the derivative that is white noise */
    nf_correlation_prior correlated;
    size_t nodes;     /* if not 0, all that is finer than so many nodes is noise */
    bool keeps_order; /* and does not try the next */
    bool flat;        /* the curve is a polynomial of degree order - 1 */
} nf_roughness_request;

/* Each array has a value for each node of the mesh, in the model's units of x and y. */
typedef struct nf_roughness {
    nf_mesh mesh;
    int order;
    double x_unit, y_unit, y_origin;
    double *x;
    double *state;     /* the fitted curve's `order` Taylor coefficients */
    double *roughness; /* the last one's variance per unit of x, up to the next node */
    nf_smoothed *smoothed;
    double *noise;              /* the factor of the rows' variances */
    double *log_noise_variance; /* the variance of its logarithm */
    double *weight;             /* that the node has in a local fit */
    double *variance;           /* of its y, if the rows were independent */
    nf_correlation assumed;     /* the best single process, for windows */
    nf_correlation correlation; /* on average over all that the data allow, for intervals */
    double residual_df;         /* what is left to show the noise; INFINITY if that is known */
    double dispersion;          /* Pearson's statistic over that */
} nf_roughness;

/* Linear time. */
nf_code nf_fit_roughness(nf_run *run, const nf_observations *observed,
                         const nf_roughness_request *request, nf_roughness *model);

/* The same on a mesh that is made already. The observations need no rows. */
nf_code nf_fit_roughness_on_mesh(nf_run *run, const nf_mesh *mesh, const nf_observations *observed,
                                 const nf_roughness_request *request, nf_roughness *model);

/* The fitted curve's derivative, in the user's units. */
nf_code nf_fitted_curve(nf_run *run, const nf_roughness *model, int deriv, nf_profile *curve);

/* The factor of the rows' variances, in the user's units. */
nf_code nf_fitted_noise(nf_run *run, const nf_roughness *model, nf_profile *noise);

/* The degrees of freedom of that, for a t quantile. */
nf_code nf_noise_df(nf_run *run, const nf_roughness *model, nf_profile *df);

/* What the roughness after a node adds to the variance of a derivative over this distance. */
double nf_unseen_variance(const nf_roughness *model, size_t node, int deriv, double distance);

/* What turns the model's Taylor coefficient into the user's derivative. */
double nf_derivative_factor(const nf_roughness *model, int deriv);

#endif
