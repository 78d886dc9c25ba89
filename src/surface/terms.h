/* The monomials of a local polynomial in several predictors. */
#ifndef NF_SURFACE_TERMS_H
#define NF_SURFACE_TERMS_H

#include "surface/tree.h"

enum {
    NF_MOST_SURFACE_DEGREE = 3, /* one above what users may ask for, to correct its bias */
    NF_SURFACE_TERMS = 35,      /* of a cubic in four predictors */
    NF_MOST_MOMENTS = 210       /* of its square */
};

/* Terms come by degree: the constant, each axis, then products. The sums over a window come in
 * nested order instead: by the power of axis 0, within that of axis 1, and so on. */
typedef struct nf_terms {
    int axes, degree, count;
    bool complete;                         /* no square is dropped */
    int up_to[NF_MOST_SURFACE_DEGREE + 1]; /* the number of terms of at most each degree */
    uint8_t parent[NF_SURFACE_TERMS];      /* each term is its parent ... */
    uint8_t axis[NF_SURFACE_TERMS];        /* ... times this axis */
    uint8_t nested[NF_SURFACE_TERMS];      /* its place among all monomials of the degree */
    uint8_t moment[NF_SURFACE_TERMS][NF_SURFACE_TERMS]; /* a product's, among those of twice that */
} nf_terms;

/* Bit a of `dropped_squares` leaves out the square of axis a. */
void nf_list_terms(int axes, int degree, unsigned dropped_squares, nf_terms *terms);

/* The number of monomials of at most `degree`. */
#define NF_TERM_COUNT(axes, degree)                                                                \
    (((degree) + 1) * (((axes) > 1) * (degree) + 2) * (((axes) > 2) * (degree) + 3) *              \
     (((axes) > 3) * (degree) + 4) / 24)

#endif
