/* The one model behind a surface's automatic window and intervals: a smoothing spline with a
 * roughness for each axis and a noise that varies smoothly. docs/surfaces.md states it. */
#ifndef NF_SPLINE_SPLINE_H
#define NF_SPLINE_SPLINE_H

#include "errors/groups.h"
#include "linalg/symmetric.h"
#include "surface/surface.h"

/* In units from the median. Cubed distances to a row beyond it would drown all the others. */
#define NF_STRAY 100.0

/* Columns are in the order of the rows' tree. */
typedef struct nf_spline_data {
    nf_cloud rows; /* for a family, y is a count over its total */
    double unit[NF_AXES];
    const double *tree_unit; /* those that the rows' tree was built in */
    bool isotropic;          /* all axes are equally rough, in those units */
    nf_family family;
    const double *total;       /* trials or exposure; NULL if all are 1 */
    const nf_groups *clusters; /* or NULL */
} nf_spline_data;

/* Neighbouring rows, pooled. Offsets are in units from the cell's centre, and y is in the spline's
 * own unit. */
typedef struct nf_spline_cell {
    double x[NF_AXES], weight, mean;
    double variance; /* of the mean, at a noise of 1 */
    /* Weighted sums of products about the centre and the mean. At a noise of 1, yy is expected to
     * be `scatter`, on `scatter_df` degrees of freedom. */
    double yy, xy[NF_AXES], xx[NF_AXES][NF_AXES], scatter, scatter_df;
    double mixing; /* the share of what clusters share that shows in yy */
    size_t block;

    double fitted, slope[NF_AXES]; /* of the link, for a family */
    double response;               /* what was fitted: the mean, or a family's working response */
    double bend;                   /* its coefficient in the spline */
    double leverage;
    double surprise; /* its residual's square over what was expected of that */
    double noise;    /* the factor of its rows' variances, without what clusters share */
    double noise_df;
    /* The fit takes the geometric mean of that and its block's, or a sharp feature would pass for
     * noise. */
    double assumed;
} nf_spline_cell;

/* A run of cells. The likelihood takes the blocks as independent. */
typedef struct nf_spline_block {
    size_t begin, count;
    double level;     /* is added to each log_scale */
    nf_matrix shared; /* the covariance of the cells' cluster effects, over their own variances */
} nf_spline_block;

typedef struct nf_spline {
    const nf_spline_data *data;
    double y_origin, y_unit; /* the least y and its range; 0 and 1 for a family */
    bool known_noise;
    const double *w;        /* of each row; 0 for an outlier or a stray */
    const double *variance; /* of each row, at a noise of 1; NULL if all are 1 */
    uint32_t *cell_of;      /* each row */
    nf_kd_tree parted;      /* whose nodes are the cells; with no source if it is the rows' own */
    nf_kd_tree centres;
    nf_spline_cell *cells; /* in that tree's order */
    nf_spline_block *blocks;
    size_t block_count;
    /* The surface's generalised covariance is (Σ exp(log_scale) offset²)^(3/2). */
    double log_scale[NF_AXES];
    double shared;      /* the variance that a cluster's rows share, over their own */
    double df;          /* that it spends */
    double residual_df; /* 0 if too few rows show the noise; INFINITY if that is known */
    double dispersion;  /* the rows' mean noise, with what clusters share */
} nf_spline;

/* Linear time. */
nf_code nf_fit_spline(nf_run *run, const nf_spline_data *data, nf_spline *spline);

/* The fitted surface at each row, and the variance of its y, in the user's units. For a family
 * those are the link, and the factor of its variance function. */
void nf_spline_at_rows(const nf_spline *spline, double *fitted, double *variance);

/* Of each axis in a block: what turns an offset in x into one whose cube is the covariance. */
void nf_block_scales(const nf_spline *spline, const nf_spline_block *block, double scale[NF_AXES]);

/* The fitted surface and its slopes at a point near a cell, in the spline's unit of y. */
double nf_spline_near(const nf_spline *spline, const nf_spline_cell *cell, const double at[NF_AXES],
                      double slope[NF_AXES]);

/* A row's y less its fitted mean, in the spline's unit; 0 if the row is left out. */
double nf_spline_residual(const nf_spline *spline, size_t row);

/* Lengths along the axes over which the surface bends alike. */
void nf_spline_shape(const nf_spline *spline, double unit[NF_AXES]);

static inline double nf_relative_variance(const nf_spline *spline, size_t row) {
    return spline->variance ? spline->variance[row] : 1;
}

/* In the spline's unit. */
static inline double nf_spline_y(const nf_spline *spline, size_t row) {
    return spline->y_unit > 0 ? (spline->data->rows.y[row] - spline->y_origin) / spline->y_unit : 0;
}

/* What turns a change of the fitted value into one of the mean. */
double nf_cell_gain(const nf_spline *spline, const nf_spline_cell *cell);

#endif
