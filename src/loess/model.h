/* The smoother of loess (Cleveland, Grosse and Shyu 1992), over whichever engine suits its
 * number of predictors. */
#ifndef NF_LOESS_MODEL_H
#define NF_LOESS_MODEL_H

#include "smooth/robust.h"
#include "smooth/targets.h"
#include "surface/cloud.h"

typedef struct nf_loess_model {
    const nf_data *data;
    /* The kept rows, in the engine's order: neighbours in it are near each other. */
    size_t n;
    const uint32_t *source; /* their input rows; NULL if the same */
    const double *y;
    /* The window and the terms, for either engine. Its rows are set with several predictors. */
    nf_surface_job surface;
    /* One predictor. */
    nf_sample sample;
    nf_robustness robustness; /* no residuals without robust passes */
} nf_loess_model;

/* Also runs the robust passes. */
nf_code nf_loess_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                         nf_loess_model *model);

/* At the kept rows. Those that are NULL are not computed. */
typedef struct nf_loess_rows {
    double *fitted;
    double *leverage, *squares; /* the diagonals of L and of L Lᵀ */
} nf_loess_rows;

/* L y, for the smoother L without robustness weights. `y` is padded. With several predictors and
 * very many rows it is interpolated, with an error far below the residuals. */
nf_code nf_loess_smooth(nf_run *run, const nf_loess_model *model, const double *y,
                        const nf_loess_rows *rows);

/* The robust fit at the kept rows, as exact as nf_loess_smooth, and its robustness weights. */
nf_code nf_loess_robust_rows(nf_run *run, const nf_loess_model *model, double *fitted,
                             double *robustness);

typedef struct nf_loess_curve {
    size_t count, complete; /* targets, and those of them with no missing value */
    double *estimate;
    double *unit_variance; /* Σ ℓ²/w without robustness weights; NULL unless intervals are asked */
} nf_loess_curve;

/* Adds the table "fit", with the exact estimates at the options' targets. The variances are in the
 * column se. */
nf_code nf_loess_predict(nf_run *run, const nf_loess_model *model, const nf_options *options,
                         nf_result *result, nf_loess_curve *curve);

static inline size_t nf_loess_source(const nf_loess_model *model, size_t row) {
    return model->source ? model->source[row] : row;
}

/* As the user gave it. */
static inline double nf_loess_weight(const nf_loess_model *model, size_t row) {
    return model->data->weights ? model->data->weights[nf_loess_source(model, row)] : 1;
}

#endif
