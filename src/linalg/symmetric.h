/* Dense symmetric matrices of up to a few hundred rows. Nothing here allocates. */
#ifndef NF_LINALG_SYMMETRIC_H
#define NF_LINALG_SYMMETRIC_H

#include <stddef.h>

/* Entry (j, k) is at values[j × stride + k]. */
typedef struct nf_matrix {
    double *values;
    size_t size, stride;
} nf_matrix;

static inline double *nf_matrix_row(nf_matrix matrix, size_t row) {
    return matrix.values + row * matrix.stride;
}

/* A = L D Lᵀ, in the lower triangle alone: L goes below the diagonal, and 1 / D on it.
 *
 * An unknown whose pivot is not above its `least_pivot` depends on those before it and is left out:
 * its 1 / D is 0, and so is its part of any solution. With NULL none is left out.
 * Gives the number that are kept. */
size_t nf_ldl_factor(nf_matrix matrix, const double *least_pivot);

/* Replaces b by A⁻¹ b, and gives bᵀ A⁻¹ b. */
double nf_ldl_solve(nf_matrix factors, double *b);

/* Jacobi's rotations, until no entry off the diagonal exceeds `negligible`. Both triangles are
 * read, and the diagonal ends as the eigenvalues. With V the eigenvectors, the matrix `carried`, of
 * size × width by rows, becomes Vᵀ times itself. */
void nf_diagonalize(nf_matrix matrix, double negligible, double *carried, size_t width);

#endif
