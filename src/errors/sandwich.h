/* The sandwich variance of Σ ℓ y, where ℓ comes from one weighted polynomial fit. */
#ifndef NF_ERRORS_SANDWICH_H
#define NF_ERRORS_SANDWICH_H

#include "base/run.h"
#include "linalg/orthogonal.h"

/* Scratch for each cluster. It serves any number of variances, each in time linear in its rows. */
typedef struct nf_cluster_score nf_cluster_score;

nf_code nf_cluster_scores_new(nf_run *run, size_t clusters, nf_cluster_score **scores);

/* Each array here, and each passed with it, has a value for each of the rows. */
typedef struct nf_sandwich {
    nf_variance kind; /* hc0 to hc3, or nn */
    size_t rows;
    const double *x;          /* ascending */
    const nf_orthogonal *fit; /* nn needs none */
    size_t leverage_terms;    /* of the fit whose leverages hc2 and hc3 take */
    const uint32_t *cluster;  /* NULL for independent rows */
    double *sums;             /* unless NULL, gets Σ ℓ r of each cluster that has rows here */
} nf_sandwich;

/* From the fit or the nearest neighbours. Those of independent rows are enlarged as hc2 or hc3
 * prescribes. */
void nf_sandwich_residuals(const nf_sandwich *sandwich, const double *values, double *residuals);

/* Σ (ℓ r)² over the rows, or Σ (Σ ℓ r)² over the clusters, for which `scores` are needed. `units`
 * gets the number of terms in that sum. */
nf_code nf_sandwich_variance(nf_run *run, const nf_sandwich *sandwich, nf_cluster_score *scores,
                             const double *weights, const double *residuals, double *variance,
                             size_t *units);

#endif
