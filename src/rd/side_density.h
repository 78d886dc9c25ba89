/* The density of x on one side of the cutoff, as the slope of a polynomial that is fitted to the
 * empirical distribution function with a triangular kernel (Cattaneo, Jansson and Ma 2020). */
#ifndef NF_RD_SIDE_DENSITY_H
#define NF_RD_SIDE_DENSITY_H

#include "rd/design.h"

enum { NF_DENSITY_TERMS = 5 };

/* The rows whose density is wanted. Only x, the weights and the clusters are read. */
typedef struct nf_rd_population {
    const nf_rd_design *design;
    double unit;           /* of x, for densities: it keeps their squares within a double */
    double weight;         /* of all the rows */
    double *cluster_share; /* of that weight; NULL without clusters */
} nf_rd_population;

double nf_rd_weight_of(const nf_rd_design *design, nf_range rows);

nf_code nf_rd_population_of(nf_run *run, const nf_rd_design *design, nf_rd_population *population);

typedef struct nf_side_density {
    nf_side side;
    nf_range rows; /* within the bandwidth, its edge included */
    double bandwidth;
    size_t terms;
    bool determined; /* if not, there are too few distinct x, and all values are NaN */

    /* The polynomial is in t = (x - cutoff - centre) / radius. With the centre at the median, its
     * normal equations stay well conditioned even if x has a long tail. */
    double centre, radius, radius_in_units;
    double coefficient[NF_DENSITY_TERMS];
    double gram[NF_DENSITY_TERMS * NF_DENSITY_TERMS]; /* factored */
    double meat[NF_DENSITY_TERMS][NF_DENSITY_TERMS];  /* the scores' variance, lower triangle */
    double (*cluster_score)[NF_DENSITY_TERMS];
    double score_unit;
} nf_side_density;

/* The degree is 2, 3 or 4. It reads the rows once, and needs no memory. */
nf_side_density nf_side_density_fit(const nf_rd_population *population, nf_side side,
                                    double bandwidth, int degree);

/* Prepares the fit, of degree 2 or 3, for the two functions of variance below. */
nf_code nf_side_density_jackknife(nf_run *run, const nf_rd_population *population,
                                  nf_side_density *fit);

/* The density, or a derivative of it, at `offset` from the cutoff. The order -1 gives the
 * distribution function, up to a constant. */
double nf_side_density_at(const nf_side_density *fit, double offset, int deriv);

double nf_side_density_variance(const nf_side_density *fit, double offset);

/* Of the two sides' densities at the cutoff. Only clusters link them. */
double nf_side_density_covariance(const nf_rd_population *population,
                                  const nf_side_density fits[NF_SIDES]);

#endif
