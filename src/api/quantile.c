/* What is particular to quantile curves: the limits of a discrete y, and their notices. */
#include "api/fit.h"
#include "base/memo.h"
#include "base/sort.h"
#include "smooth/sample.h"

#include <math.h>

/* With fewer rows than this beyond a quantile, its estimate is far from normal. */
enum { FEW_TAIL_ROWS = 10 };

/* With up to this × √rows distinct values, their gaps are as wide as a standard error. */
static const double MOST_DISCRETE = 2;

/* The distinct y in ascending order, or none unless they are few enough to call y discrete. */
static nf_code find_support(nf_run *run, const nf_data *data, nf_list *support) {
    nf_sample sample;
    double *sorted;
    uint32_t *order;
    NF_TRY(nf_sample_prepare(run, data, &sample));
    size_t n = sample.rows.n, count = 1;
    NF_NEW(run, sorted, n);
    NF_NEW(run, order, n);
    NF_TRY(nf_sort(run, sample.rows.y, n, sorted, order));
    for (size_t i = 1; i < n; i++)
        if (sorted[i] != sorted[count - 1])
            sorted[count++] = sorted[i];
    *support = (nf_list){
        sorted, (double)count <= fmin(MOST_DISCRETE * sqrt((double)n), (double)n / 2) ? count : 0};
    return NF_OK;
}

static double nearest_value(nf_list support, double value) {
    const double *above = support.values + nf_count_below(support.values, support.count - 1, value);
    return above > support.values && value - above[-1] < *above - value ? above[-1] : *above;
}

/* A quantile of a discrete y is one of its values, and steps from one to the next. A smooth
 * curve passes between them, so each limit reaches out to the value that is nearest to it. */
static nf_code reach_to_values(nf_run *run, const nf_data *data, const nf_table *fit) {
    static const char *const LIMITS[] = {"lower", "upper", "band_lower", "band_upper"};
    nf_list *kept = nf_recall(run, NF_STAGE_SUPPORT);
    if (!kept) {
        NF_NEW(run, kept, 1);
        NF_TRY(find_support(run, data, kept));
        nf_remember(run, NF_STAGE_SUPPORT, kept);
    }
    nf_list support = *kept;
    for (size_t k = 0; support.count && k < NF_COUNT(LIMITS); k++) {
        const nf_column *column = nf_find_column(fit, LIMITS[k]);
        for (size_t i = 0; column && i < fit->rows * column->width; i++) {
            double *limit = (double *)column->values + i, value = nearest_value(support, *limit);
            if (k % 2 ? value > *limit : value < *limit)
                *limit = value;
        }
    }
    return NF_OK;
}

/* The targets at which a higher quantile's curve lies below a lower one's, beyond rounding. */
static size_t count_crossings(const double *estimate, size_t targets, nf_list taus) {
    static const double ROUNDING = 1e-12;
    size_t count = 0;
    for (size_t i = 0; i < targets; i++) {
        bool crossed = false;
        for (size_t k = 1; k < taus.count; k++) {
            double before = estimate[(k - 1) * targets + i],
                   rise = estimate[k * targets + i] - before;
            crossed |=
                (taus.values[k] > taus.values[k - 1] ? -rise : rise) > ROUNDING * fabs(before);
        }
        count += crossed;
    }
    return count;
}

nf_code nf_fit_quantiles(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    nf_list taus = options->quantile;
    NF_TRY(nf_fit_curve(run, data, options, result));
    if (options->intervals && !options->deriv)
        NF_TRY(reach_to_values(run, data, result->tables));
    if (taus.count == 1)
        NF_TRY(nf_add_number(run, result, "quantile", taus.values[0]));

    double tail = 0.5;
    for (size_t k = 0; k < taus.count; k++)
        tail = fmin(tail, fmin(taus.values[k], 1 - taus.values[k]));
    double beyond = tail * nf_number(result, "rows");
    if (options->intervals && beyond < FEW_TAIL_ROWS)
        NF_TRY(nf_add_notice(run, result, NF_NOTICE_THIN_DATA,
                             "only about %.2g rows lie beyond the most extreme quantile, too few "
                             "for its intervals to be trusted",
                             beyond));
    size_t crossings =
        options->deriv ? 0
                       : count_crossings(nf_reals(result, "estimate"), result->tables->rows, taus);
    if (crossings)
        NF_TRY(nf_add_notice(run, result, NF_NOTICE_CROSSING,
                             "the curves cross at %zu of the targets, since each is fitted alone",
                             crossings));
    return NF_OK;
}
