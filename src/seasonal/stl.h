/* STL (Cleveland, Cleveland, McRae and Terpenning 1990), and MSTL for several periods (Bandara,
 * Hyndman and Bergmeir 2021), on even rows with none missing. */
#ifndef NF_SEASONAL_STL_H
#define NF_SEASONAL_STL_H

#include "seasonal/even.h"

typedef struct nf_stl_season {
    size_t period; /* from 2 to the number of rows */
    nf_even_smoother seasonal, trend, low_pass;
} nf_stl_season;

typedef struct nf_stl_job {
    size_t n, count;
    const double *y;
    const nf_stl_season *seasons;
    int rounds, inner, robust; /* over the seasons; for each set of weights; of new weights */
} nf_stl_job;

/* n values each, and a column of `seasonal` for each season. */
typedef struct nf_stl_parts {
    double *trend, *seasonal, *remainder, *weight;
} nf_stl_parts;

nf_code nf_stl_decompose(nf_run *run, const nf_stl_job *job, nf_stl_parts parts);

#endif
