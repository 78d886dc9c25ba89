#include "rd/polynomial.h"

#include "kernel/kernel.h"
#include "linalg/products.h"

/* A basis polynomial that is 1e-13 of the one before it is mostly rounding error. */
static const double LEAST_NORM_RATIO = 1e-26;
/* Evenly spread rows give 1/16. Far less, as after an outlying x, spoils the recurrence. */
static const double SAFE_NORM_RATIO = 0.01;

static void weigh_rows(const nf_rd_design *design, nf_range window, double bandwidth,
                       nf_rd_polynomial *fit) {
    const double *x = design->x + fit->rows.begin;
    double farthest = design->x[fit->side == NF_LEFT ? window.begin : window.end - 1];
    fit->unit = farthest == design->cutoff ? bandwidth : fabs(farthest - design->cutoff);
    double per_unit = 1 / fit->unit, stretch = fit->unit / bandwidth;
    double cutoff = design->cutoff, *u = fit->u, *weight = fit->weight, *ones = fit->basis[0];
    for (size_t i = 0; i < fit->count; i++) {
        u[i] = (x[i] - cutoff) * per_unit;
        weight[i] = 0;
        ones[i] = 1;
    }
    nf_kernel kernel = design->kernel;
    for (size_t i = window.begin - fit->rows.begin; i < window.end - fit->rows.begin; i++)
        weight[i] = kernel == NF_TRIANGULAR ? 1 - fabs(u[i]) * stretch
                    : kernel == NF_UNIFORM  ? 1
                                            : nf_kernel_weight(kernel, u[i] * stretch);
    if (design->w)
        nf_multiply(weight, weight, design->w + fit->rows.begin, fit->count);
}

/* P_j = (u - α) P_(j-1) - β P_(j-2). */
static void extend_basis(nf_rd_polynomial *fit, size_t j) {
    const double *last = fit->basis[j - 1], *older = fit->basis[j > 1 ? j - 2 : 0];
    double *next = fit->basis[j];
    nf_multiply(next, fit->u, last, fit->count);
    double alpha = nf_sum_products(fit->weight, next, last, fit->count) / fit->norm[j - 1];
    double beta = j > 1 ? fit->norm[j - 1] / fit->norm[j - 2] : 0;
    nf_add_multiple(next, -alpha, last, fit->count);
    if (j > 1)
        nf_add_multiple(next, -beta, older, fit->count);
    fit->norm[j] = nf_sum_products(fit->weight, next, next, fit->count);
    for (size_t k = 0; k <= j; k++)
        fit->power[j][k] = (k ? fit->power[j - 1][k - 1] : 0) - alpha * fit->power[j - 1][k] -
                           (j > 1 ? beta * fit->power[j - 2][k] : 0);
}

/* Takes out of P_j what rounding has left in it of the lower polynomials. */
static void reorthogonalize(nf_rd_polynomial *fit, size_t j) {
    double lower[NF_RD_MOST_TERMS];
    size_t terms = fit->terms;
    fit->terms = j;
    nf_rd_polynomial_remove(fit, fit->basis[j], lower);
    fit->terms = terms;
    nf_add_multiple(fit->power[j], -1, lower, j);
    fit->norm[j] = nf_sum_products(fit->weight, fit->basis[j], fit->basis[j], fit->count);
}

nf_code nf_rd_polynomial_fit(nf_run *run, const nf_rd_design *design, nf_side side, nf_range rows,
                             double bandwidth, int degree, nf_rd_polynomial *fit) {
    NF_TRY(nf_report(run, 0));
    nf_range window = nf_rd_window(design, side, bandwidth);
    if (!nf_rd_supports(design, window, degree))
        return nf_fail(run, NF_BAD_DATA,
                       "too little data to the %s of the cutoff: a bandwidth of %g holds %zu rows "
                       "at %zu distinct x, too few for a fit of degree %d and its variance",
                       NF_SIDE_NAMES[side], bandwidth, nf_range_size(window),
                       nf_rd_count_distinct(design, window, design->n), degree);
    *fit = (nf_rd_polynomial){.side = side,
                              .rows = rows,
                              .count = nf_range_size(rows),
                              .terms = (size_t)degree + 1,
                              .bandwidth = bandwidth,
                              .power = {{1}}};
    NF_NEW(run, fit->u, fit->count);
    NF_NEW(run, fit->weight, fit->count);
    NF_NEW(run, fit->basis[0], fit->count);
    for (size_t j = 1; j < fit->terms; j++)
        NF_NEW(run, fit->basis[j], fit->count);

    weigh_rows(design, window, bandwidth, fit);
    fit->norm[0] = nf_dot(fit->weight, fit->basis[0], fit->count);
    bool cancelled = false;
    for (size_t j = 1; j < fit->terms; j++) {
        extend_basis(fit, j);
        cancelled |= fit->norm[j] < SAFE_NORM_RATIO * fit->norm[j - 1];
        if (cancelled)
            reorthogonalize(fit, j);
        if (!(fit->norm[j] > LEAST_NORM_RATIO * fit->norm[j - 1]))
            return nf_fail(run, NF_BAD_DATA,
                           "too little data to the %s of the cutoff: within a bandwidth of %g, "
                           "the x are too tightly bunched for a fit of degree %d",
                           NF_SIDE_NAMES[side], bandwidth, degree);
    }
    return NF_OK;
}

nf_code nf_rd_polynomial_weights(nf_run *run, const nf_rd_polynomial *fit, int order, double unit,
                                 double **weights) {
    double *sum, rescale = pow(unit / fit->unit, order);
    NF_NEW(run, sum, fit->count);
    memset(sum, 0, fit->count * sizeof *sum);
    for (size_t j = (size_t)order; j < fit->terms; j++)
        nf_add_multiple(sum, rescale * fit->power[j][order] / fit->norm[j], fit->basis[j],
                        fit->count);
    nf_multiply(sum, sum, fit->weight, fit->count);
    *weights = sum;
    return NF_OK;
}

double nf_rd_polynomial_moment(const nf_rd_polynomial *fit, const double *weights, int order,
                               double unit) {
    double sum = 0;
    for (size_t i = 0; i < fit->count; i++) {
        double term = weights[i];
        for (int k = 0; k < order; k++)
            term *= fit->u[i];
        sum += term;
    }
    return sum * pow(fit->unit / unit, order);
}

void nf_rd_polynomial_remove(const nf_rd_polynomial *fit, double *values, double *powers) {
    if (powers)
        memset(powers, 0, fit->terms * sizeof *powers);
    for (size_t j = 0; j < fit->terms; j++) {
        double share =
            nf_sum_products(fit->weight, values, fit->basis[j], fit->count) / fit->norm[j];
        nf_add_multiple(values, -share, fit->basis[j], fit->count);
        if (powers)
            nf_add_multiple(powers, share, fit->power[j], j + 1);
    }
}

double nf_rd_polynomial_leverage(const nf_rd_polynomial *fit, size_t row) {
    double sum = 0;
    for (size_t j = 0; j < fit->terms; j++)
        sum += fit->basis[j][row] * fit->basis[j][row] / fit->norm[j];
    return fit->weight[row] * sum;
}
