/* Sandwich covariances of a regression, from the scores of units that are independent. */
#ifndef NF_PARTIAL_SCORES_H
#define NF_PARTIAL_SCORES_H

#include "partial/regression.h"

/* Clusters, stretches of a series, or single rows. Two-way clusters are three sets: each way, less
 * their crossing (Cameron, Gelbach and Miller 2011). */
typedef struct nf_units {
    size_t sets; /* 0 for single rows */
    struct {
        size_t count;
        const uint32_t *of; /* each row */
    } set[3];
} nf_units;

/* Adds a way of clustering, which the labels give, one for each of `rows`. */
nf_code nf_add_clusters(nf_run *run, const double *labels, size_t rows, nf_units *units);

/* Cuts the rows into this many stretches, by their places among `periods` in order. */
nf_code nf_cut_stretches(nf_run *run, const uint32_t *period, size_t periods, size_t rows,
                         size_t count, nf_units *units);

/* The degrees of freedom that effects take. Those that lie within clusters take no more than the
 * clusters do. `effects` may be NULL. */
size_t nf_count_effects(const nf_effects *effects, const nf_units *units);

/* The covariance of the summed scores is Σ factor × score scoreᵀ. */
typedef struct nf_scores {
    nf_matrix values; /* a row for each unit */
    double *factor;
    size_t first_set; /* the number of its units, whose scores add up to the whole */
    double df;        /* of a t quantile */
} nf_scores;

/* `rank` counts all that was fitted. The factors are those of hc1 and CR1. With
 * `pooled`, units take turns at a few hundred rows of scores, which stay independent. */
nf_code nf_find_scores(nf_run *run, const nf_regression *regression, const nf_units *units,
                       const double *residuals, size_t rank, bool pooled, nf_scores *scores);

/* Of the first `size` coefficients of the factored columns. */
nf_code nf_coefficient_covariance(nf_run *run, const nf_scores *scores, nf_matrix factors,
                                  size_t size, nf_matrix *covariance);

/* aᵀ M b, for `size` values each, which belong to these places of the matrix. */
double nf_bilinear(nf_matrix matrix, const double *a, size_t a_start, const double *b,
                   size_t b_start, size_t size);

#endif
