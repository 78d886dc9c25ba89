/* The model while it is being fitted. */
#ifndef NF_ROUGHNESS_FITTING_H
#define NF_ROUGHNESS_FITTING_H

#include "roughness/noise.h"
#include "roughness/roughness.h"

/* One hypothesis on the errors. */
typedef struct nf_error_process {
    double ratio;  /* of the shared part's variance to the rows' own; 0 for independent errors */
    double memory; /* as in nf_ar_inflation */
} nf_error_process;

/* The scatter within each node, over the variance that its rows would have if independent. */
typedef struct nf_inner_scatter {
    nf_scatter distinct;  /* about the fitted curve */
    nf_scatter contrasts; /* between neighbouring x values */
    nf_scatter ties;
} nf_inner_scatter;

typedef struct nf_fitting {
    nf_roughness *model;
    const nf_observations *observed;
    nf_state_space space;
    double *y;      /* for a family, the working response */
    double *even;   /* the roughness before it varies by place */
    double *least;  /* the roughness that a cycle or a jump needs */
    double *shared; /* the space's */
    nf_stretch_of_series *serial;
    nf_inner_scatter *inner;
    double least_noise;
    /* If not 0, a family's shared errors are as large throughout as they are where the mean has
     * this slope against the link. In proportion to the rows' own, they would have the shape of the
     * fitted curve, and could take its place. */
    double even_slope;
    nf_error_process process;
} nf_fitting;

#endif
