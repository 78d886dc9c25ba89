/* Local likelihood (Tibshirani and Hastie 1987) in one window of a surface. */
#ifndef NF_SURFACE_LIKELIHOOD_H
#define NF_SURFACE_LIKELIHOOD_H

#include "surface/loops.h"

enum { NF_LINK_SCRATCH = 3 };

/* Padded columns over the window's rows. The basis is orthonormal under w, and starts with 1. */
typedef struct nf_link_window {
    const nf_surface_loops *loops;
    nf_family family;
    size_t count;
    const double *w;
    int terms;
    const double *basis[NF_SURFACE_TERMS];
    double at[NF_SURFACE_TERMS]; /* its values at the target */
    double *y;                   /* a count over its total; may be changed */
    double *scratch[NF_LINK_SCRATCH];
} nf_link_window;

typedef struct nf_link_fit {
    double coefficients[NF_SURFACE_TERMS];
    double value, leverage; /* at the target, and of a row of weight 1 there */
    bool converged;         /* false if the likelihood has no maximum */
} nf_link_fit;

nf_link_fit nf_maximise_window(const nf_link_window *window);

#endif
