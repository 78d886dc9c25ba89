/* The smoother of STL (Cleveland, Cleveland, McRae and Terpenning 1990): a tricube-weighted mean or
 * line through the nearest of evenly spaced rows. */
#ifndef NF_SEASONAL_EVEN_H
#define NF_SEASONAL_EVEN_H

#include "base/run.h"

typedef struct nf_even_smoother {
    size_t window; /* odd, from 3 up; if it exceeds the rows, the radius grows by half the excess */
    int degree;    /* 0 or 1 */
    size_t jump;   /* only every so many fits are kept, and joined by lines */
} nf_even_smoother;

/* `stride` series, interleaved: row i belongs to series i mod stride. */
typedef struct nf_even_series {
    size_t n, stride;
    const double *y;
    const double *w; /* from 0 to 1; NULL if all are 1 */
    bool extended; /* each series is also fitted one step before its first row and after its last */
} nf_even_series;

/* Sets fit[i] for each row, and `stride` more values on either side if the series are extended. A
 * row whose window has no weight keeps its y. O(n) time for any window. */
nf_code nf_smooth_even(nf_run *run, nf_even_smoother smoother, nf_even_series series, double *fit);

#endif
