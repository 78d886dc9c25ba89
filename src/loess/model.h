/* The smoother of loess (Cleveland, Grosse and Shyu 1992), over whichever engine suits its
 * number of predictors. */
#ifndef NF_LOESS_MODEL_H
#define NF_LOESS_MODEL_H

#include "smooth/bisquare.h"
#include "surface/cloud.h"

typedef struct nf_loess_engine nf_loess_engine;

typedef struct nf_loess_model {
    const nf_loess_engine *engine;
    const nf_data *data;
    /* The kept rows, in the engine's order: neighbours in it are near each other. */
    size_t n;
    const uint32_t *source; /* their input rows; NULL if the same */
    const double *y, *w;
    nf_robustness robustness; /* no residuals without robust passes */
    /* The window and the terms, for either engine. Its rows are set with several predictors. */
    nf_surface_job surface;
    nf_sample sample; /* with one */
} nf_loess_model;

typedef struct nf_loess_targets {
    size_t listed, complete;   /* targets, and those of them with no missing value */
    const uint32_t *slot;      /* the place of each complete one in the list; NULL if its own */
    const double *at;          /* with one predictor */
    nf_surface_targets points; /* with several */
} nf_loess_targets;

/* One application of the smoother L, to a padded y. Columns that are NULL are not computed. */
typedef struct nf_loess_fit {
    /* NULL for the kept rows. There, with several predictors and very many rows, the fit is
     * interpolated, with an error far below the residuals. */
    const nf_loess_targets *targets;
    const double *y, *row_variance;
    const nf_robustness *robustness; /* NULL for none */
    double *estimate;
    double *leverage; /* of a row of weight 1 */
    double *variance; /* Σ ℓ² row_variance, or Σ ℓ² without that */
} nf_loess_fit;

struct nf_loess_engine {
    nf_code (*keep_rows)(nf_run *run, const nf_options *options, nf_loess_model *model);
    nf_code (*at_rows)(nf_run *run, const nf_loess_model *model, nf_row_smoother *smoother);
    nf_code (*find_targets)(nf_run *run, const nf_loess_model *model, const nf_options *options,
                            nf_loess_targets *targets);
    nf_code (*fit)(nf_run *run, const nf_loess_model *model, const nf_loess_fit *fit);
};

extern const nf_loess_engine NF_LOESS_CURVE, NF_LOESS_SURFACE;

/* Also runs the robust passes. */
nf_code nf_loess_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                         nf_loess_model *model);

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
