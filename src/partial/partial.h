/* The partially linear model: y, or its link, is a curve in x plus linear controls and fixed
 * effects. docs/controls.md states the method. */
#ifndef NF_PARTIAL_PARTIAL_H
#define NF_PARTIAL_PARTIAL_H

#include "likelihood/counts.h"
#include "partial/scores.h"

typedef enum nf_control_state {
    NF_CONTROL_USED,
    NF_CONTROL_NEAR_X,   /* used, though x all but determines it */
    NF_CONTROL_OF_X,     /* left out, since x determines it */
    NF_CONTROL_COLLINEAR /* left out, since the effects or earlier controls explain it */
} nf_control_state;

/* The kept rows in ascending order of x. */
typedef struct nf_partial_rows {
    nf_sample sample;
    nf_counts counts;      /* its rows are the sample's unless there is a family */
    size_t curves;         /* one for each group that is compared */
    const uint32_t *curve; /* of each row, by ascending label; NULL if there is one */
    size_t controls;
    const double **columns; /* the controls in standard units, with a place for y after them */
    double *deviation;      /* of each control */
    nf_effects effects;     /* no sets without absorb */
    size_t constant_rows;   /* dropped, since all the outcomes of one of their levels agree */
    const double *cluster, *time; /* the first column of each, or NULL */
    nf_units units;               /* as far as those two give them */
    bool serial;                  /* along x, as a time that follows it says */
} nf_partial_rows;

/* With data->by, each group has a curve of its own. */
nf_code nf_partial_rows_prepare(nf_run *run, const nf_data *data, nf_family family,
                                nf_partial_rows *rows);

/* It points into itself, so it may not move. */
typedef struct nf_partial {
    nf_partial_rows given;
    nf_hats hats;
    nf_effects effects;
    nf_regression regression; /* of y, or for a family of its working response */
    nf_matrix factors;        /* of its hats and controls */
    size_t rank;
    double *coefficient; /* of each of those columns */
    double y_origin;     /* has been taken from y */
    double *residual;
    double stretch;     /* of residuals, for what the effects take of any fine detail */
    double information; /* the rows; for a family, the rarer outcomes if they are fewer */
    nf_units units; /* for the coefficients: those given, or else what correlated errors call for */
    double inflation; /* of the variance of a long mean along x, by correlated errors */
    nf_control_state *state;

    /* Its y is what a curve is fitted to: y less the controls and effects, on the link's scale. */
    nf_rows adjusted;
    double *offset; /* the controls and effects at each row */
} nf_partial;

/* Fills in the rest, from model->given and settled options. Time is linear in the rows. */
nf_code nf_fit_partial(nf_run *run, const nf_options *options, nf_partial *model);

/* The rows of one curve, which borrow the adjusted ones if there is no other. */
nf_code nf_rows_of_curve(nf_run *run, const nf_partial *model, size_t curve, nf_rows *rows,
                         const uint32_t **members);

/* Stretches of x cannot show the errors of one curve's hats, which lie within them. They do show
 * what several curves share. */
static inline const nf_units *nf_units_for_hats(const nf_partial *model) {
    return model->hats.curves > 1 ? &model->units : &model->given.units;
}

/* For functions of the heights. Single rows' scores are multiplied by the inflation. */
nf_code nf_hat_scores(nf_run *run, const nf_partial *model, const nf_regression *regression,
                      const nf_units *units, const double *residuals, size_t rank,
                      nf_scores *scores);

typedef struct nf_hat_covariance {
    nf_matrix full;
    nf_matrix other; /* see below */
    double df;
} nf_hat_covariance;

typedef enum nf_other_covariance {
    NF_IF_KNOWN,   /* as if the controls and effects had been given, with only one way of clustering
                    */
    NF_IF_NO_UNITS /* by the rows alone: few clusters can show less variance than that by chance */
} nf_other_covariance;

/* Of the hats' heights. */
nf_code nf_find_hat_covariance(nf_run *run, const nf_partial *model, nf_other_covariance other,
                               nf_hat_covariance *found);

/* The greater of the two variances of a combination of one curve's heights. */
double nf_greater_variance(const nf_hat_covariance *covariance, const double *weights);

typedef struct nf_coefficients {
    double *estimate, *se; /* in the user's units; NaN for a control that was left out */
    nf_matrix covariance;  /* in standard units, before any se is raised to that of single rows */
    double df;
} nf_coefficients;

nf_code nf_find_coefficients(nf_run *run, const nf_partial *model, const nf_options *options,
                             nf_coefficients *found);

/* ---- Shared by the files of this folder ---- */

/* Whether β is Speckman's in the user's window, and not the spline's. */
bool nf_uses_given_window(const nf_partial *model, const nf_options *options);

/* The regression of y's residuals on the controls', which gives β. Its columns are new. */
nf_code nf_second_stage(nf_run *run, const nf_partial *model, const nf_options *options,
                        nf_regression *stage, nf_matrix *factors, double **combination);

#endif
