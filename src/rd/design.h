/* A discontinuity design: the sorted rows on either side of the cutoff, and how to fit them. */
#ifndef NF_RD_DESIGN_H
#define NF_RD_DESIGN_H

#include "base/parallel.h"
#include "errors/correlation.h"
#include "smoother/profile.h"

typedef enum nf_side { NF_LEFT, NF_RIGHT } nf_side;
enum { NF_SIDES = 2 };
extern const char *const NF_SIDE_NAMES[NF_SIDES];

/* One response's errors, as a part of each row's own plus an AR(1) series over the periods. Both
 * variances are multiples of the row's. */
typedef struct nf_rd_serial {
    const double *values, *variance; /* of each row */
    double unit;                     /* whose square those variances are in */
    nf_profile curve;                /* the mean without its jump, in that unit */
    const uint32_t *period;
    size_t periods;
    double own, shared, persistence;
    nf_correlation likeliest; /* for the summary */
} nf_rd_serial;

/* The effect's response is y less the effect times the treatment. */
enum { NF_OF_Y, NF_OF_TREATMENT, NF_OF_EFFECT, NF_RD_RESPONSES };

typedef struct nf_rd_design {
    size_t n;
    const double *x; /* ascending */
    const double *w; /* NULL if all are 1 */
    /* y, then the treatment if there are two outcomes, then the covariates. */
    const double **columns;
    size_t outcomes, covariates;
    const uint32_t *cluster; /* codes below `clusters`; NULL without clusters */
    size_t clusters;
    const double *time;                          /* or NULL */
    const nf_rd_serial *serial[NF_RD_RESPONSES]; /* NULL for errors that are not serial */
    const double *levels[NF_MAX_ABSORBED];       /* the labels of each set of fixed effects */
    size_t absorbed;
    double enlargement;     /* of the residuals, for what those effects took from them */
    const uint32_t *source; /* the input row of each; NULL if row i is input row i */

    double cutoff;
    nf_range rows[NF_SIDES]; /* a row at the cutoff is on the right */
    size_t distinct[NF_SIDES];

    nf_kernel kernel;
    nf_variance variance; /* of the residuals: hc0 to hc3, or nn */
    int degree, bias_degree, deriv;
    double curvature, treatment_curvature; /* with a bounded bias */
} nf_rd_design;

typedef struct nf_rd_bandwidths {
    double main[NF_SIDES], bias[NF_SIDES];
} nf_rd_bandwidths;

/* The options must be settled. A side without rows is an error. */
nf_code nf_rd_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                      nf_rd_design *design);

/* Leaves the sides only these rows, while the arrays keep them all. */
nf_code nf_rd_narrow(nf_run *run, nf_rd_design *design, nf_range left, nf_range right);

/* Puts copies of these ascending rows in place of the arrays. The errors must not be serial. */
nf_code nf_rd_take_rows(nf_run *run, nf_rd_design *design, const uint32_t *rows, size_t count);

/* The rows of a side that carry weight at this bandwidth. */
nf_range nf_rd_window(const nf_rd_design *design, nf_side side, double bandwidth);

/* Whether those rows support a fit of this degree and its variance. */
bool nf_rd_supports(const nf_rd_design *design, nf_range window, int degree);

/* How far from the cutoff the side's rank-th nearest distinct x is, counting from 1,
 * or its farthest if it has fewer. */
double nf_rd_distance(const nf_rd_design *design, nf_side side, size_t rank);

/* The distance of the side's farthest row. */
double nf_rd_extent(const nf_rd_design *design, nf_side side);

/* Counts the distinct x among the rows, but no further than `enough`. */
size_t nf_rd_count_distinct(const nf_rd_design *design, nf_range rows, size_t enough);

/* How many clusters the rows belong to. */
nf_code nf_rd_count_clusters(nf_run *run, const nf_rd_design *design, nf_range rows, size_t *count);

static inline size_t nf_range_size(nf_range range) {
    return range.end - range.begin;
}

#endif
