/* Local polynomial fits in up to four predictors, with radial kernels.
 * docs/surfaces.md explains how they work. */
#ifndef NF_SURFACE_SURFACE_H
#define NF_SURFACE_SURFACE_H

#include "errors/grouped.h"
#include "surface/field.h"

/* Finite rows. The columns are padded, and in the tree's order. */
typedef struct nf_cloud {
    nf_kd_tree tree;
    const double *y;
    const double *w; /* 0 to 1; NULL if all are 1 */
    /* After robust passes, w is `prior` times the bisquare of these residuals; else NULL. */
    const double *misfit;
    const double *prior;
} nf_cloud;

/* Distance is Euclidean in `unit`s. A window's radius is the greater of `radius` and
 * `stretch` times the distance to row number `neighbors`; either may be 0. */
typedef struct nf_ball_rule {
    nf_kernel kernel;
    double unit[NF_AXES];
    unsigned parametric; /* a bit for each axis that is fitted but adds no distance */
    double radius;
    size_t neighbors;
    double stretch;
    const nf_field *log_radius; /* in place of `radius`, if that varies */
} nf_ball_rule;

typedef struct nf_surface_job {
    nf_cloud rows;
    nf_ball_rule window;
    int degree, deriv;
    unsigned dropped_squares;   /* a bit for each axis */
    bool skips_terms;           /* leaves out a curved term that a window lacks, not its degree */
    const double *row_variance; /* v, padded; NULL means all 1 */
    double tolerance;           /* of the estimates; 0 for exact fits */
    nf_family family;           /* whose link is then fitted, by local likelihood */
    const nf_grouped_errors *clusters; /* or NULL */
} nf_surface_job;

/* What a fit gives, with the prediction weights ℓ. The last five have a field for each
 * component of a gradient. */
enum {
    NF_RADIUS,
    NF_ROWS,     /* that carry weight */
    NF_LEVERAGE, /* ℓ of a row of weight 1 at the target, for the surface's own value */
    NF_ESTIMATE,
    NF_SQUARES = NF_ESTIMATE + NF_AXES,  /* Σ ℓ² */
    NF_VARIANCE = NF_SQUARES + NF_AXES,  /* Σ ℓ² v, with what clusters are expected to share */
    NF_SANDWICH = NF_VARIANCE + NF_AXES, /* Σ (Σ ℓ e)² over clusters */
    NF_FREEDOM = NF_SANDWICH + NF_AXES, /* (Σ ℓ²)² / Σ ℓ⁴, or the effective number of clusters */
    NF_FIELDS = NF_FREEDOM + NF_AXES
};

typedef struct nf_surface_targets {
    nf_kd_tree tree;
    const bool *outside; /* of the rows' convex hull; NULL if none is */
} nf_surface_targets;

/* Columns in the order of the targets' tree. Those that are NULL are not computed. */
typedef struct nf_surface_fits {
    double *field[NF_FIELDS];
    int32_t *status;
    /* What a tolerance led to. */
    size_t interpolated, checked;
    double worst_error; /* among the checked targets */
} nf_surface_fits;

/* Exact fits take O(targets × rows in a window) time. Memory is linear. */
nf_code nf_surface_fit(nf_run *run, const nf_surface_job *job, const nf_surface_targets *targets,
                       nf_surface_fits *fits);

/* The mean number of rows within the window's radius, from a few of the rows as targets. */
nf_code nf_typical_rows(nf_run *run, const nf_surface_job *job, double *rows);

/* A new padded column of the window's radius at each of the points. */
nf_code nf_window_radii(nf_run *run, const nf_kd_tree *rows, const nf_ball_rule *rule,
                        const nf_kd_tree *points, double **radii);

/* A rough cost of one exact fit. */
nf_code nf_surface_cost(nf_run *run, const nf_surface_job *job, double *nanoseconds);

/* Allocates `width` successive fields from `first` on, padded. */
nf_code nf_want_fields(nf_run *run, nf_surface_fits *fits, int first, int width, size_t targets);

/* Of the radius at which a kernel smooths as much as the Epanechnikov does, to that one's. */
double nf_radius_ratio(nf_kernel kernel);

static inline int nf_surface_width(const nf_surface_job *job) {
    return job->deriv ? job->rows.tree.axes : 1;
}

#endif
