#include "rd/polynomial.h"

#include "errors/sandwich.h"
#include "kernel/kernel.h"
#include "linalg/products.h"

static void weigh_rows(const nf_rd_design *design, nf_range window, const nf_rd_polynomial *fit,
                       double *u, double *weight) {
    const double *x = design->x + fit->rows.begin;
    size_t count = nf_range_size(fit->rows);
    double per_unit = 1 / fit->unit, stretch = fit->unit / fit->bandwidth, cutoff = design->cutoff;
    for (size_t i = 0; i < count; i++) {
        u[i] = (x[i] - cutoff) * per_unit;
        weight[i] = 0;
    }
    nf_kernel kernel = design->kernel;
    for (size_t i = window.begin - fit->rows.begin; i < window.end - fit->rows.begin; i++)
        weight[i] = kernel == NF_TRIANGULAR ? 1 - fabs(u[i]) * stretch
                    : kernel == NF_UNIFORM  ? 1
                                            : nf_kernel_weight(kernel, u[i] * stretch);
    if (design->w)
        nf_multiply(weight, weight, design->w + fit->rows.begin, count);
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
    double farthest = design->x[side == NF_LEFT ? window.begin : window.end - 1], *u;
    fit->side = side, fit->rows = rows, fit->bandwidth = bandwidth;
    fit->unit = farthest == design->cutoff ? bandwidth : fabs(farthest - design->cutoff);
    size_t count = nf_range_size(rows);
    NF_NEW(run, u, (size_t)(degree + 3) * count);
    double *weight = u + count;
    weigh_rows(design, window, fit, u, weight);
    if (nf_orthogonalize(u, weight, count, degree, weight + count, &fit->basis))
        return NF_OK;
    return nf_fail(run, NF_BAD_DATA,
                   "too little data to the %s of the cutoff: within a bandwidth of %g, the x are "
                   "too tightly bunched for a fit of degree %d",
                   NF_SIDE_NAMES[side], bandwidth, degree);
}

nf_code nf_rd_polynomial_weights(nf_run *run, const nf_rd_polynomial *fit, int order, double unit,
                                 double **weights) {
    NF_NEW(run, *weights, fit->basis.count);
    nf_orthogonal_weights(&fit->basis, order, pow(unit / fit->unit, order), *weights);
    return NF_OK;
}

double nf_rd_polynomial_moment(const nf_rd_polynomial *fit, const double *weights, int order,
                               double unit) {
    double sum = 0;
    for (size_t i = 0; i < fit->basis.count; i++) {
        double term = weights[i];
        for (int k = 0; k < order; k++)
            term *= fit->basis.node[i];
        sum += term;
    }
    return sum * pow(fit->unit / unit, order);
}

static nf_sandwich sandwich_of(const nf_rd_design *design, const nf_rd_polynomial *fit) {
    return (nf_sandwich){.kind = design->variance,
                         .rows = fit->basis.count,
                         .x = design->x + fit->rows.begin,
                         .fit = &fit->basis,
                         .leverage_terms = fit->basis.terms,
                         .cluster = design->cluster ? design->cluster + fit->rows.begin : NULL};
}

nf_code nf_rd_residuals(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                        const double *values, double **residuals) {
    nf_sandwich sandwich = sandwich_of(design, fit);
    NF_NEW(run, *residuals, sandwich.rows);
    nf_sandwich_residuals(&sandwich, values, *residuals);
    for (size_t i = 0; design->absorbed && i < sandwich.rows; i++)
        (*residuals)[i] *= design->enlargement;
    return NF_OK;
}

nf_code nf_rd_variance(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                       const double *weights, const double *residuals, double *sums,
                       double *variance) {
    nf_sandwich sandwich = sandwich_of(design, fit);
    sandwich.sums = sums;
    const nf_block *mark = nf_mark(run);
    nf_cluster_score *scores = NULL;
    size_t units;
    if (design->cluster)
        NF_TRY(nf_cluster_scores_new(run, design->clusters, &scores));
    NF_TRY(nf_sandwich_variance(run, &sandwich, scores, weights, residuals, variance, &units));
    nf_release(run, mark);
    if (units > 1)
        return NF_OK;
    return nf_fail(run, NF_BAD_DATA,
                   "too little data to the %s of the cutoff: the %zu rows near it are all in one "
                   "cluster",
                   NF_SIDE_NAMES[fit->side], sandwich.rows);
}
