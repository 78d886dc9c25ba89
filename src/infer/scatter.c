#include "infer/scatter.h"

#include "base/distributions.h"
#include "base/memo.h"
#include "base/sort.h"

#include <math.h>

/* A new value falls below the k-th least with probability k / (count + 1). */
static double order_statistic(double *values, size_t count, double place) {
    size_t rank = (size_t)place;
    double above = nf_select(values, count, NF_MIN(count - 1, rank + 1));
    double below = nf_select(values, NF_MIN(count, rank + 1), rank);
    return below + (place - (double)rank) * (above - below);
}

/* How far below and above 0 a new value may lie, given `count` earlier ones. Reorders them. */
static void scatter_quantiles(double *values, size_t count, double level, double *down,
                              double *up) {
    double n = (double)count, tail = (1 - level) / 2, place = tail * (n + 1) - 1;
    /* With too few values to reach the tail, a t distribution says how much farther it lies. */
    double reach = 0;
    if (place < 0) {
        for (size_t i = 0; i < count; i++)
            reach = hypot(reach, values[i]);
        reach = -reach / sqrt(n) * nf_t_quantile(tail, fmax(1, n - 1));
        place = 0;
    }
    *down = fmax(reach, -order_statistic(values, count, place));
    *up = fmax(reach, order_statistic(values, count, n - 1 - place));
}

typedef struct request {
    const nf_working *working;
    const double *observed;
    double spent, level;
} request;

static nf_code find_quantiles(nf_run *run, const void *context, void *down_and_up) {
    const request *asked = context;
    const nf_working *working = asked->working;
    double *reach = down_and_up;
    size_t n = working->rows.n;
    nf_block *mark = nf_mark(run);
    double *residual;
    NF_NEW(run, residual, n);
    /* The fit draws the residuals in, by as much as the model's own variance exceeds theirs. */
    double squares = 0;
    for (size_t i = 0; i < n; i++)
        squares += pow(working->rows.y[i] - working->fitted[i], 2) / working->variance[i];
    double kept = fmin(1, fmax(squares, 1 - 1 / (double)n) / (double)n);
    kept = fmax(kept, 1 - 2 * asked->spent / (double)n);
    for (size_t i = 0; i < n; i++)
        residual[i] = (asked->observed[i] - working->fitted[i]) / sqrt(kept * working->variance[i]);
    scatter_quantiles(residual, n, asked->level, &reach[0], &reach[1]);
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_residual_quantiles(nf_run *run, const nf_working *working, const double *observed,
                              double spent, double level, double *down, double *up) {
    double reach[2];
    nf_derivation how = {find_quantiles,
                         &(request){working, observed, spent, level},
                         {working->rows.y, working->fitted, working->variance, observed},
                         {spent, level}};
    NF_TRY(nf_derive(run, &how, reach, sizeof reach));
    *down = reach[0], *up = reach[1];
    return NF_OK;
}
