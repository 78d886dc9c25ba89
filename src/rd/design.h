/* A discontinuity design: the sorted rows on either side of the cutoff, and how to fit them. */
#ifndef NF_RD_DESIGN_H
#define NF_RD_DESIGN_H

#include "base/parallel.h"

typedef enum nf_side { NF_LEFT, NF_RIGHT } nf_side;
enum { NF_SIDES = 2 };
extern const char *const NF_SIDE_NAMES[NF_SIDES];

typedef struct nf_rd_design {
    size_t n;
    const double *x; /* ascending */
    const double *w; /* NULL if all are 1 */
    /* y, then the treatment if there are two outcomes, then the covariates. */
    const double **columns;
    size_t outcomes, covariates;
    const uint32_t *cluster; /* codes below `clusters`; NULL without clusters */
    size_t clusters;

    double cutoff;
    nf_range rows[NF_SIDES]; /* a row at the cutoff is on the right */
    size_t distinct[NF_SIDES];

    nf_kernel kernel;
    nf_variance variance;
    int degree, bias_degree, deriv;
} nf_rd_design;

typedef struct nf_rd_bandwidths {
    double main[NF_SIDES], bias[NF_SIDES];
} nf_rd_bandwidths;

/* The options must be settled. A side without rows is an error. */
nf_code nf_rd_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                      nf_rd_design *design);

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
