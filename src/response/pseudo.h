/* Lets selectors and intervals, which are built on least squares, serve a robust fit. */
#ifndef NF_RESPONSE_PSEUDO_H
#define NF_RESPONSE_PSEUDO_H

#include "local/local.h"

/* Pseudo-values, fit + ψ(residual) / mean ψ′ for the bisquare's ψ (Cleveland and Grosse 1991):
 * outliers are gone from them, and their local means vary as much as a robust fit does. They come
 * from a narrow window of their own, so that no feature is mistaken for outliers. */
nf_code nf_pseudo_values(nf_run *run, const nf_rows *rows, double *values);

#endif
