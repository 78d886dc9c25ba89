/* Chooses a surface's window by a criterion. */
#ifndef NF_SURFACE_SELECT_H
#define NF_SURFACE_SELECT_H

#include "surface/surface.h"

typedef enum nf_window_form {
    NF_BY_SPAN,
    NF_BY_ONE_BANDWIDTH, /* a multiple of the units */
    NF_BY_AXIS_BANDWIDTHS
} nf_window_form;

typedef struct nf_surface_choice {
    nf_ball_rule window; /* bandwidths are its units, with a radius of 1 */
    double span;         /* NaN for bandwidths */
    bool at_bound;       /* the narrowest or the widest window that is tried */
} nf_surface_choice;

/* For job->degree, with the kernel and units of job->window, by NF_CV, NF_GCV or NF_AICC. */
nf_code nf_select_surface(nf_run *run, const nf_surface_job *job, nf_selector criterion,
                          nf_window_form form, nf_surface_choice *choice);

/* The fewest neighbours that a selected window holds. */
size_t nf_least_neighbors(const nf_surface_job *job);

#endif
