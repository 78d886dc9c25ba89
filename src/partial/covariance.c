#include "partial/covariance.h"

#include <string.h>

#include "infer/covariance.h"
#include "linalg/products.h"

/* A difference of two covariances need not be one. This is F for which Fᵀ F is its positive part.
 */
static nf_code positive_root(nf_run *run, nf_matrix matrix, nf_matrix *root) {
    static const double NEGLIGIBLE = 1e-9;
    size_t size = matrix.size;
    nf_matrix values;
    double largest = 0;
    NF_TRY(nf_new_matrix(run, size, size, &values));
    NF_TRY(nf_new_matrix(run, size, size, root));
    for (size_t j = 0; j < size; j++) {
        for (size_t k = 0; k < size; k++) {
            nf_matrix_row(values, j)[k] = nf_matrix_row(matrix, NF_MAX(j, k))[NF_MIN(j, k)];
            largest = fmax(largest, fabs(nf_matrix_row(values, j)[k]));
        }
        nf_matrix_row(*root, j)[j] = 1;
    }
    nf_diagonalize(values, NEGLIGIBLE * largest, root->values, root->stride);
    for (size_t j = 0; j < size; j++)
        for (size_t k = 0; k < size; k++)
            nf_matrix_row(*root, j)[k] *= sqrt(fmax(0, nf_matrix_row(values, j)[j]));
    return NF_OK;
}

static nf_code add_covariance(nf_run *run, nf_matrix added, const nf_curve_of_hats *curve) {
    size_t count = curve->targets->count, knots = added.size;
    nf_matrix root;
    double *loading;
    NF_TRY(positive_root(run, added, &root));
    NF_NEW(run, loading, count * knots);
    for (size_t i = 0; i < count; i++) {
        size_t a = nf_target_slot(curve->targets, i);
        for (size_t j = 0; j < knots; j++)
            loading[i * knots + j] =
                nf_dot(nf_matrix_row(root, j), curve->smoothed + i * knots, knots);
        for (size_t other = 0; other <= i; other++) {
            size_t b = nf_target_slot(curve->targets, other);
            double *cell = &nf_matrix_row(curve->correlation, NF_MAX(a, b))[NF_MIN(a, b)];
            *cell = *cell * curve->se[a] * curve->se[b] +
                    nf_dot(loading + i * knots, loading + other * knots, knots);
        }
    }
    return NF_OK;
}

nf_code nf_correlate_with_controls(nf_run *run, const nf_partial *model, nf_matrix added,
                                   const nf_curve_of_hats *curve, double *cross) {
    nf_block *mark = nf_mark(run);
    size_t knots = added.size, controls = model->given.controls;
    nf_scores scores;
    nf_matrix joint;
    NF_TRY(add_covariance(run, added, curve));
    NF_TRY(nf_hat_scores(run, model, &model->regression, nf_units_for_hats(model), model->residual,
                         model->rank, &scores));
    NF_TRY(nf_coefficient_covariance(run, &scores, model->factors, knots + controls, &joint));
    for (size_t j = 0; j < controls; j++) {
        const double *with_control = nf_matrix_row(joint, knots + j);
        for (size_t i = 0; i < curve->targets->count; i++) {
            size_t slot = nf_target_slot(curve->targets, i);
            cross[j * curve->correlation.size + slot] =
                nf_dot(with_control, curve->smoothed + i * knots, knots) /
                sqrt(with_control[knots + j]) / sqrt(nf_matrix_row(curve->correlation, slot)[slot]);
        }
    }
    nf_to_correlations(curve->correlation);
    nf_release(run, mark);
    return NF_OK;
}
