/* Rows pooled by tied x, and what neighbouring sites tell of the noise before any fit. */
#ifndef NF_VARIANCE_SITES_H
#define NF_VARIANCE_SITES_H

#include "local/local.h"

typedef struct nf_sites {
    nf_rows means;         /* each distinct x, with its total weight and mean y */
    const uint32_t *first; /* the first row of each site, then the row count; NULL without ties */
} nf_sites;

/* Pools the first response. Without ties the sites borrow the rows. */
nf_code nf_sites_pool(nf_run *run, const nf_rows *rows, nf_sites *sites);

static inline size_t nf_site_begin(const nf_sites *sites, size_t site) {
    return sites->first ? sites->first[site] : site;
}

static inline size_t nf_site_rows(const nf_sites *sites, size_t site) {
    return nf_site_begin(sites, site + 1) - nf_site_begin(sites, site);
}

static inline double nf_weight_of(const nf_rows *rows, size_t row) {
    return rows->w ? rows->w[row] : 1;
}

/* For `count` points from `first` on, the squared distance from the line through those `lag` places
 * before and after, scaled to have mean σ² if each y has variance σ²/w (Gasser, Sroka and
 * Jennen-Steinmetz 1986). */
void nf_squared_contrasts(const nf_rows *points, size_t first, size_t count, size_t lag,
                          double *squares);

/* A raw estimate of σ² at each site, for a row of weight 1. */
void nf_site_noise(const nf_rows *rows, const nf_sites *sites, double *noise);

/* Weights may be precisions, so that y has variance σ²/w, or mere emphasis on rows that are all
 * equally noisy. Gives true if the first reading is the likelier. */
nf_code nf_weights_are_precisions(nf_run *run, const nf_rows *rows, bool *precisions);

#endif
