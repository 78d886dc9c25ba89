/* Residuals from the nearest neighbours, which need no fit (Abadie and Imbens 2006). */
#ifndef NF_ERRORS_NEIGHBORS_H
#define NF_ERRORS_NEIGHBORS_H

#include <stddef.h>

/* √(J/(J+1)) × (y - the mean y of the J nearest other rows), for ascending x, in linear time.
 * J is 3, or more so as to take tied rows, and rows equally far on both sides, together.
 * NaN for a lone row. */
void nf_neighbor_residuals(const double *x, const double *y, size_t n, double *residual);

#endif
