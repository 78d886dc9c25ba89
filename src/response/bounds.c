#include "response/bounds.h"

#include <math.h>

#include "base/scan.h"

/* Rounding can tie the extremes of an unbounded y, but seldom at so many x. */
enum { SEVERAL = 3 };

static bool is_only_values(const nf_rows *rows, double least, double greatest) {
    size_t i = 0;
    while (i < rows->n && (rows->y[i] == least || rows->y[i] == greatest))
        i++;
    return i == rows->n && i > SEVERAL;
}

static bool is_heaped(const nf_rows *rows, double value) {
    size_t distinct = 0;
    double last = NAN;
    for (size_t i = 0; i < rows->n && distinct < SEVERAL; i++)
        if (__builtin_expect(rows->y[i] == value, 0) && rows->x[i] != last)
            distinct++, last = rows->x[i];
    return distinct == SEVERAL;
}

nf_code nf_find_bounds(nf_run *run, const nf_rows *rows, nf_bounds *bounds) {
    nf_scan y;
    NF_TRY(nf_scan_column(run, rows->y, rows->n, &y));
    *bounds = (nf_bounds){y.least >= 0 ? 0 : -INFINITY, y.greatest < 0 ? 0 : INFINITY};
    if (y.least == y.greatest)
        return NF_OK;
    if (is_heaped(rows, y.least))
        bounds->least = y.least;
    if (is_heaped(rows, y.greatest) ||
        (y.least == 0 && y.greatest == 1 && is_only_values(rows, 0, 1)))
        bounds->greatest = y.greatest;
    return NF_OK;
}
