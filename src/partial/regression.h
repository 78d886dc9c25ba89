/* Weighted least squares of y on hats, controls and fixed effects. The columns X are the hats, then
 * the controls, then y. X̃ is X less its effects, which are centred on 0. */
#ifndef NF_PARTIAL_REGRESSION_H
#define NF_PARTIAL_REGRESSION_H

#include "linalg/symmetric.h"
#include "partial/effects.h"
#include "partial/hats.h"

typedef struct nf_regression {
    size_t n;
    const double *w;     /* may be NULL */
    const nf_hats *hats; /* may be NULL */
    size_t controls;
    const double *const *columns; /* the controls, and then y */
    const nf_effects *effects;    /* weighed by w; may be NULL */

    /* Set by nf_regression_sum. */
    size_t hat_count, width; /* of X */
    nf_matrix gram;          /* X̃ᵀ W X̃ */
    nf_matrix plain_gram;    /* Xᵀ W X */
    nf_lanes *absorbed;      /* for each block of columns, its effects at each level */
} nf_regression;

/* O(rows × (controls² + steps × columns)), the steps being those that the effects take. */
nf_code nf_regression_sum(nf_run *run, nf_regression *regression);

/* A new copy of the factors of the first `size` columns of `gram`. A column that those before it
 * explain is left out, and so is one whose `excluded` is set; that array may be NULL. */
nf_code nf_factor_columns(nf_run *run, const nf_regression *regression, nf_matrix gram, size_t size,
                          const bool *excluded, nf_matrix *factors, size_t *kept);

/* The combination of columns that is the residual of this one from those that were factored. */
void nf_residual_combination(const nf_regression *regression, nf_matrix factors, size_t column,
                             double *combination);

/* X̃ times the combination, at each row. */
nf_code nf_combine(nf_run *run, const nf_regression *regression, const double *combination,
                   double *values);

/* Adds error × X̃ of each row, less its y, to row `unit` of `scores`. A row of `scores` has
 * room for whole blocks. */
nf_code nf_add_scores(nf_run *run, const nf_regression *regression, const double *errors,
                      const uint32_t *unit, nf_matrix scores);

static inline size_t nf_padded_width(const nf_regression *regression) {
    return (regression->width + NF_BLOCK - 1) / NF_BLOCK * NF_BLOCK;
}

/* Of zeros. */
nf_code nf_new_matrix(nf_run *run, size_t rows, size_t columns, nf_matrix *matrix);

#endif
