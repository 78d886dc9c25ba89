/* The spline's vectorised loops, built once for each instruction set. Columns and the rows of
 * matrices are padded with zeros to whole vectors. */
#ifndef NF_SPLINE_LOOPS_H
#define NF_SPLINE_LOOPS_H

#include "base/dispatch.h"
#include "linalg/symmetric.h"
#include "surface/tree.h"

/* Points in the scales in which the surface's generalised covariance K is distance³. */
typedef struct nf_spline_points {
    int axes;
    size_t count;
    double *z[NF_AXES];
} nf_spline_points;

/* Sums over the points j for one point i, along each axis. K′ is the derivative of K(i, j) by the
 * logarithm of the axis's squared scale. */
typedef struct nf_spline_sums {
    double slope[NF_AXES];  /* of Σ K α at i */
    double change[NF_AXES]; /* Σ K′ α */
    double trace[NF_AXES];  /* Σ K′ s p */
} nf_spline_sums;

typedef struct nf_spline_loops {
    /* s(i) K(i, j) s(j). */
    void (*covariances)(const nf_spline_points *points, const double *s, nf_matrix matrix);
    /* matrix += factor × Σ a[k] b[k]ᵀ. */
    void (*add_products)(nf_matrix matrix, double factor, double *const *a, double *const *b,
                         int count);
    void (*multiply)(nf_matrix matrix, const double *column, double *product);
    /* Of a positive definite matrix, in place. */
    void (*invert)(nf_matrix matrix, double *scratch);
    void (*differentiate)(const nf_spline_points *points, size_t i, const double *alpha,
                          const double *s, const double *p, nf_spline_sums *sums);
    /* ℓᵀ K ℓ. */
    double (*quadratic_form)(const nf_spline_points *points, const double *weights);
} nf_spline_loops;

extern NF_DECLARE_SETS(const nf_spline_loops, nf_spline_loops);

static inline const nf_spline_loops *nf_choose_spline_loops(const nf_run *run) {
    return NF_CHOOSE(run, &nf_spline_loops);
}

#endif
