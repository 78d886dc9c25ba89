/* A surface in two halves: a study of the rows that depends on no target, and its evaluation. */
#ifndef NF_API_SURFACE_H
#define NF_API_SURFACE_H

#include "api/call.h"
#include "response/bounds.h"
#include "surface/errors.h"
#include "surface/select.h"

/* It borrows nothing from the data or the options. Its memory is the run's. */
typedef struct nf_surface_study {
    nf_surface_job job; /* the rows with their robust weights, the window and the degree */
    nf_surface_choice choice;
    nf_surface_errors errors; /* as far as the options need them */
    bool has_errors;          /* the options asked for standard errors */
    nf_bounds bounds;
    double near[NF_AXES]; /* for nf_flag_distant */
    double dispersion;    /* of a family; NaN if no spline was fitted */
    double row_tolerance; /* for fits at every row */
    size_t input_rows;
} nf_surface_study;

/* Takes settled options, and refuses those that do not apply. */
nf_code nf_study_surface(nf_run *run, const nf_data *data, const nf_options *options,
                         nf_surface_study *study);

/* The options are the study's, but for the targets, the level and, if it has errors, the intervals.
 * Only at=data reads the data's x, and only extras=residuals visits all the rows. A family is left
 * on the scale of its link. */
nf_code nf_evaluate_surface(nf_run *run, const nf_surface_study *study, const nf_data *data,
                            const nf_options *options, nf_result *result);

#endif
