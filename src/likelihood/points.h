/* The passes that Newton's method makes over a window's points. */
#ifndef NF_LIKELIHOOD_POINTS_H
#define NF_LIKELIHOOD_POINTS_H

#include "base/dispatch.h"
#include "local/tree.h"

typedef struct nf_link_points {
    nf_family family;
    double prior;    /* successes, and failures too, that are added to each unit of the totals */
    nf_points *data; /* with the channels Σ w and Σ w y */
    /* The same places, with the channels information (Σ w V) and score (Σ w (y - mean)), and masses
     * to match. nf_factor_window leaves the kernel and the basis in its work columns. */
    nf_points working;
    double *link, *variance, *step; /* at each point */
    double *skew; /* the slope of the variance against the link, over the variance */
} nf_link_points;

/* How a piece's quadrature nodes cope with the current link. */
typedef struct nf_link_spread {
    double least, greatest; /* of the link */
    double error;           /* that they may add to the fit, in units of the link */
} nf_link_spread;

typedef struct nf_link_routines {
    /* Sets the link from its Taylor coefficients in u. It comes first after a gathering. */
    void (*evaluate)(nf_link_points *, const nf_window *, int terms, const double *taylor);
    /* Sets the variance, the skew, the information and the score from the link. */
    void (*weigh)(nf_link_points *);
    nf_link_spread (*measure)(const nf_link_points *, const nf_tree *, const nf_basis *, nf_piece);
    /* Σ K q × values, for each polynomial q of the basis. */
    void (*project)(const nf_link_points *, const double *values, int terms, double *sums);
    /* Sets the step from its coefficients in the basis, and gives its greatest size. */
    double (*lay_step)(nf_link_points *, int terms, const double *coefficients);
    /* The slope of the log likelihood along the step, after this share of it. */
    double (*slope_after)(const nf_link_points *, double share);
    void (*advance)(nf_link_points *, double share);
    /* Sets the score to what a whole step leaves of it, to second order. */
    void (*bend)(nf_link_points *);
} nf_link_routines;

extern NF_DECLARE_SETS(const nf_link_routines, nf_link_routines);

#endif
