#include "rd/response.h"

#include "linalg/products.h"
#include "linalg/symmetric.h"

/* A covariate is left out if x and those before it explain all but this share of its variance,
 * since the normal equations would then keep fewer than five digits. */
static const double LEAST_OWN_VARIANCE = 1e-11;

/* Summed about one of the values, so that a constant column is centred exactly. */
static double weighted_mean(const double *column, const nf_rd_polynomial *fits, size_t fit_count) {
    double origin = column[fits->side == NF_LEFT ? fits->rows.end - 1 : fits->rows.begin];
    double sum = 0, total = 0;
    for (const nf_rd_polynomial *fit = fits; fit < fits + fit_count; fit++) {
        for (size_t i = 0; i < fit->basis.count; i++)
            sum += fit->basis.weight[i] * (column[fit->rows.begin + i] - origin);
        total += fit->basis.norm[0];
    }
    return origin + sum / total;
}

/* Weighted sums over the covariates, then the outcomes. */
typedef struct moments {
    size_t size;
    double *spread;   /* of the squares of the centred columns */
    double *products; /* of their residuals from the polynomials; the lower triangle, by rows */
} moments;

static nf_code add_moments(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                           const double *centre, double share, moments *sums) {
    const nf_block *mark = nf_mark(run);
    double *residuals;
    NF_NEW(run, residuals, sums->size * fit->basis.count);
    for (size_t j = 0; j < sums->size; j++) {
        NF_TRY(nf_report(run, (double)j / (double)sums->size));
        size_t column = (j + design->outcomes) % sums->size;
        double *own = residuals + j * fit->basis.count;
        for (size_t i = 0; i < fit->basis.count; i++)
            own[i] = design->columns[column][fit->rows.begin + i] - centre[column];
        sums->spread[j] += share * nf_sum_products(fit->basis.weight, own, own, fit->basis.count);
        nf_orthogonal_remove(&fit->basis, own, NULL);
        for (size_t k = 0; k <= j; k++)
            sums->products[j * sums->size + k] +=
                share * nf_sum_products(fit->basis.weight, own, residuals + k * fit->basis.count,
                                        fit->basis.count);
    }
    nf_release(run, mark);
    return NF_OK;
}

static nf_code check_spare_rows(nf_run *run, const nf_rd_polynomial *fits, size_t fit_count,
                                size_t covariates) {
    size_t rows = 0, terms = covariates;
    for (const nf_rd_polynomial *fit = fits; fit < fits + fit_count; fit++) {
        for (size_t i = 0; i < fit->basis.count; i++)
            rows += fit->basis.weight[i] > 0;
        terms += fit->basis.terms;
    }
    if (rows > terms)
        return NF_OK;
    return nf_fail(run, NF_BAD_DATA,
                   "too little data near the cutoff for %zu covariates: %zu rows for %zu "
                   "coefficients; use fewer covariates or give a wider bandwidth",
                   covariates, rows, terms);
}

nf_code nf_rd_adjustment_new(nf_run *run, const nf_rd_design *design,
                             nf_rd_adjustment *adjustment) {
    NF_NEW(run, adjustment->centre, design->outcomes + design->covariates);
    NF_NEW(run, adjustment->slope, design->outcomes * design->covariates);
    return NF_OK;
}

nf_code nf_rd_adjust(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fits,
                     size_t fit_count, nf_rd_adjustment *adjustment) {
    moments sums = {.size = design->outcomes + design->covariates};
    for (size_t j = 0; j < sums.size; j++)
        adjustment->centre[j] = weighted_mean(design->columns[j], fits, fit_count);
    if (!design->covariates)
        return NF_OK;

    NF_NEW(run, sums.spread, sums.size * (sums.size + 1));
    memset(sums.spread, 0, sums.size * (sums.size + 1) * sizeof *sums.spread);
    sums.products = sums.spread + sums.size;
    /* Each side's kernel is K(u) / h. */
    for (size_t i = 0; i < fit_count; i++)
        NF_TRY(add_moments(run, design, &fits[i], adjustment->centre,
                           fits->bandwidth / fits[i].bandwidth, &sums));
    size_t covariates = design->covariates;
    nf_matrix gram = {sums.products, covariates, sums.size};
    double *least_pivot = sums.spread;
    for (size_t j = 0; j < covariates; j++)
        least_pivot[j] *= LEAST_OWN_VARIANCE;
    size_t kept = nf_ldl_factor(gram, least_pivot);
    if (kept)
        NF_TRY(check_spare_rows(run, fits, fit_count, kept));
    for (size_t outcome = 0; outcome < design->outcomes; outcome++) {
        double *slope = nf_matrix_row(gram, covariates + outcome);
        nf_ldl_solve(gram, slope);
        for (size_t j = 0; j < covariates; j++)
            adjustment->slope[outcome * covariates + j] =
                nf_matrix_row(gram, j)[j] > 0 ? slope[j] : NAN;
    }
    return NF_OK;
}

static double column_share(const nf_rd_design *design, const nf_rd_adjustment *adjustment,
                           nf_rd_mix mix, size_t column) {
    if (column < design->outcomes)
        return column ? mix.treatment : mix.y;
    const double *slope = adjustment->slope + (column - design->outcomes);
    if (isnan(*slope))
        return 0;
    return -mix.y * slope[0] -
           (design->outcomes > 1 ? mix.treatment * slope[design->covariates] : 0);
}

double nf_rd_level(const nf_rd_design *design, const nf_rd_adjustment *adjustment, size_t outcome) {
    nf_rd_mix alone = {outcome == 0, outcome == 1};
    double level = 0;
    for (size_t j = 0; j < design->outcomes + design->covariates; j++)
        level += column_share(design, adjustment, alone, j) * adjustment->centre[j];
    return level;
}

nf_code nf_rd_response(nf_run *run, const nf_rd_design *design, const nf_rd_adjustment *adjustment,
                       nf_rd_mix mix, nf_range rows, double **values) {
    size_t count = nf_range_size(rows);
    double *sum;
    NF_NEW(run, sum, count);
    memset(sum, 0, count * sizeof *sum);
    for (size_t j = 0; j < design->outcomes + design->covariates; j++) {
        double share = column_share(design, adjustment, mix, j), centre = adjustment->centre[j];
        const double *column = design->columns[j] + rows.begin;
        if (share != 0)
            for (size_t i = 0; i < count; i++)
                sum[i] += share * (column[i] - centre);
    }
    *values = sum;
    return NF_OK;
}
