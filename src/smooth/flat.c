#include "smooth/flat.h"

#include <math.h>

#include "smooth/robust.h"

enum { NEIGHBORS = 33 };

/* Of |y|: a residual below this is rounding. */
static const double EXACT_FIT = 1e-13;
/* Fewer flat rows than this share of all leave the median |residual| within the noise. */
static const double MANY_FLAT = 1.0 / 3;
/* Rows that stand out are spikes if no more than this share of their neighbours do too. */
static const double LONE = 1.0 / 6;

/* The y of more than half the rows, or NaN (Boyer and Moore 1991). */
static double majority_of(const double *y, size_t n) {
    double leader = NAN;
    for (size_t i = 0, lead = 0; i < n; i++) {
        leader = lead ? leader : y[i];
        lead += y[i] == leader ? 1 : (size_t)-1;
    }
    size_t votes = 0;
    for (size_t i = 0; i < n; i++)
        votes += y[i] == leader;
    return 2 * votes > n ? leader : NAN;
}

static bool is_flat(double y, double residual, double majority) {
    return (y == majority) | (fabs(residual) <= EXACT_FIT * fabs(y));
}

static nf_code scale_of_others(nf_run *run, nf_neighborhood rows, const double *residuals,
                               double majority, double *scale) {
    size_t neighbors = NF_MIN(rows.n, NEIGHBORS), others = 0, crowded = 0;
    double *values = NULL, total_share = 0;
    NF_NEW(run, values, rows.n);
    for (size_t i = 0; i < rows.n; i++)
        values[i] = !is_flat(rows.y[i], residuals[i], majority);
    NF_TRY(rows.average(run, rows.job, neighbors, values));
    for (size_t i = 0; i < rows.n; i++) {
        if (is_flat(rows.y[i], residuals[i], majority))
            continue;
        double share = ((double)neighbors * values[i] - 1) / (double)(neighbors - 1);
        others++, total_share += share;
        if (share > LONE)
            values[crowded++] = residuals[i];
    }
    if (total_share <= LONE * (double)others)
        return NF_OK;
    return nf_robust_scale(run, values, values, crowded, scale);
}

nf_code nf_pass_scale(nf_run *run, nf_neighborhood rows, const double *residuals, double *scale) {
    NF_TRY(nf_robust_scale(run, residuals, rows.y, rows.n, scale));
    double majority = majority_of(rows.y, rows.n), of_others = 0;
    size_t flat = 0;
    for (size_t i = 0; i < rows.n; i++)
        flat += is_flat(rows.y[i], residuals[i], majority);
    if ((double)flat <= MANY_FLAT * (double)rows.n || flat == rows.n)
        return NF_OK;
    nf_block *mark = nf_mark(run);
    NF_TRY(scale_of_others(run, rows, residuals, majority, &of_others));
    nf_release(run, mark);
    *scale = fmax(*scale, of_others);
    return NF_OK;
}
