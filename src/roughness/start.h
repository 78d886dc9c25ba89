/* The model's units, and where its fitting starts. */
#ifndef NF_ROUGHNESS_START_H
#define NF_ROUGHNESS_START_H

#include "roughness/fitting.h"

/* Allocates the arrays for the model's mesh, and sets the nodes' x and a first curve. */
nf_code nf_start_fitting(nf_run *run, const nf_roughness_request *request, nf_fitting *fit);

/* Sets a first noise, from contrasts that no fit has drawn in. */
nf_code nf_start_noise(nf_run *run, nf_fitting *fit);

/* Of tied rows. Exact copies are given a trace of their own, so that a likelihood is finite. */
static inline nf_scatter nf_tied_scatter(const nf_node *node) {
    static const double TRACE = 1e-6;
    return (nf_scatter){NF_MAX(node->tied.square, TRACE * node->contrast), node->tied.df};
}

#endif
