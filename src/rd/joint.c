#include "rd/joint.h"

#include "base/distributions.h"
#include "linalg/products.h"
#include "linalg/symmetric.h"

/* An estimate says nothing new if those before it explain all but this share of its variance. */
static const double LEAST_OWN_VARIANCE = 1e-8;

nf_code nf_rd_trace_influence(nf_run *run, const nf_rd_design *design,
                              const nf_rd_estimate *estimate, bool corrected, const uint32_t *rows,
                              nf_rd_influence *influence) {
    const nf_block *mark = nf_mark(run);
    nf_range held = {estimate->fit[NF_LEFT].rows.begin, estimate->fit[NF_RIGHT].rows.end};
    if (design->cluster)
        held = (nf_range){0, design->clusters};
    else if (rows)
        held = (nf_range){rows[held.begin], rows[held.end - 1] + (size_t)1};
    const uint32_t *unit = design->cluster ? design->cluster : rows;
    double *scores = influence->scores, *values, *residuals;
    memset(scores + held.begin, 0, nf_range_size(held) * sizeof *scores);
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        const nf_rd_polynomial *fit = corrected ? &estimate->bias_fit[side] : &estimate->fit[side];
        const double *weights =
            corrected ? estimate->corrected_weights[side] : estimate->weights[side];
        NF_TRY(
            nf_rd_response(run, design, &estimate->adjustment, estimate->mix, fit->rows, &values));
        NF_TRY(nf_rd_residuals(run, design, fit, values, &residuals));
        for (size_t i = 0, row = fit->rows.begin; row < fit->rows.end; i++, row++)
            scores[unit ? unit[row] : row] +=
                (side == NF_LEFT ? -1 : 1) * weights[i] * residuals[i];
    }
    /* Only their correlations are used, so they get a length of 1. */
    double length = sqrt(nf_dot(scores + held.begin, scores + held.begin, nf_range_size(held)));
    for (size_t i = held.begin; length > 0 && i < held.end; i++)
        scores[i] /= length;
    influence->held = held;
    nf_release(run, mark);
    return NF_OK;
}

static bool is_known(const nf_rd_influence *estimate) {
    return isfinite(estimate->value / estimate->se);
}

static double correlation(const nf_rd_influence *a, const nf_rd_influence *b) {
    size_t begin = NF_MAX(a->held.begin, b->held.begin), end = NF_MIN(a->held.end, b->held.end);
    return begin < end && is_known(a) && is_known(b)
               ? nf_dot(a->scores + begin, b->scores + begin, end - begin)
               : 0;
}

/* The estimates that are not known, or that others determine, are left out. */
static nf_code factor_correlations(nf_run *run, const nf_rd_influence *estimates, size_t count,
                                   nf_matrix *factors, size_t *rank) {
    double *least_pivot;
    NF_NEW(run, least_pivot, count * (count + 1));
    *factors = (nf_matrix){least_pivot + count, count, count};
    for (size_t j = 0; j < count; j++) {
        least_pivot[j] = LEAST_OWN_VARIANCE;
        for (size_t k = 0; k < j; k++)
            nf_matrix_row(*factors, j)[k] = correlation(&estimates[j], &estimates[k]);
        nf_matrix_row(*factors, j)[j] = is_known(&estimates[j]);
    }
    *rank = nf_ldl_factor(*factors, least_pivot);
    return NF_OK;
}

static nf_rd_test chi_square(double statistic, double df) {
    return df > 0 ? (nf_rd_test){statistic, df, nf_chi_square_tail(statistic, df)}
                  : (nf_rd_test){NAN, NAN, NAN};
}

/* How many units of equal leverage would give the correlations as precisely (Satterthwaite 1946).
 */
static nf_code count_effective_units(nf_run *run, const nf_rd_influence *estimates,
                                     nf_matrix factors, double rank, double *effective) {
    nf_range units = {SIZE_MAX, 0};
    for (const nf_rd_influence *each = estimates; each < estimates + factors.size; each++)
        if (is_known(each))
            units = (nf_range){NF_MIN(units.begin, each->held.begin),
                               NF_MAX(units.end, each->held.end)};
    double *scores, squares = 0;
    NF_NEW(run, scores, factors.size);
    for (size_t i = units.begin; i < units.end; i++) {
        for (size_t j = 0; j < factors.size; j++) {
            nf_range held = estimates[j].held;
            scores[j] = held.begin <= i && i < held.end ? estimates[j].scores[i] : 0;
        }
        double leverage = nf_ldl_solve(factors, scores);
        squares += leverage * leverage;
    }
    *effective = rank * rank / squares;
    return NF_OK;
}

nf_code nf_rd_test_zero(nf_run *run, const nf_rd_influence *estimates, size_t count,
                        nf_rd_test *test) {
    nf_matrix factors;
    size_t rank;
    double *z, units;
    NF_TRY(factor_correlations(run, estimates, count, &factors, &rank));
    NF_NEW(run, z, count);
    for (size_t j = 0; j < count; j++)
        z[j] = is_known(&estimates[j]) ? estimates[j].value / estimates[j].se : 0;
    double statistic = nf_ldl_solve(factors, z), df = (double)rank;
    /* With estimated correlations it is Hotelling's T², which Bartlett (1938) brings to a χ². */
    if (rank > 1) {
        NF_TRY(count_effective_units(run, estimates, factors, df, &units));
        statistic = (units - df / 2) * log1p(statistic / units);
    }
    *test = chi_square(statistic, df);
    return NF_OK;
}

/* The misfit of the common value that generalised least squares gives. */
nf_code nf_rd_test_equal(nf_run *run, const nf_rd_influence *estimates, size_t count,
                         nf_rd_test *test) {
    double *precision, *solved, unit = 0;
    NF_NEW(run, precision, 2 * count);
    solved = precision + count;
    size_t rank = 0;
    for (size_t j = 0; j < count; j++) {
        unit = unit == 0 && is_known(&estimates[j]) ? estimates[j].se : unit;
        solved[j] = precision[j] = is_known(&estimates[j]) ? unit / estimates[j].se : 0;
        rank += is_known(&estimates[j]);
    }
    nf_matrix factors = {0};
    if (estimates->scores) {
        NF_TRY(factor_correlations(run, estimates, count, &factors, &rank));
        nf_ldl_solve(factors, solved);
    }
    double total = nf_dot(solved, precision, count), common = 0;
    for (size_t j = 0; j < count; j++)
        common += precision[j] > 0 ? solved[j] * precision[j] * estimates[j].value / total : 0;
    for (size_t j = 0; j < count; j++)
        solved[j] = precision[j] > 0 ? (estimates[j].value - common) / estimates[j].se : 0;
    *test = chi_square(factors.size ? nf_ldl_solve(factors, solved) : nf_dot(solved, solved, count),
                       (double)rank - 1);
    return NF_OK;
}
