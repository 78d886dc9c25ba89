/* The error of a local fit, as the model of the roughness and the noise expects it. */
#ifndef NF_SELECT_RISK_H
#define NF_SELECT_RISK_H

#include "roughness/roughness.h"

/* Fits to the model's nodes, in its units, each at one of them. */
typedef struct nf_trial_windows {
    nf_kernel kernel;
    int degree, deriv;
    const nf_correlation *correlation;
    size_t node[NF_CANDIDATES]; /* ascending */
    double bandwidth[NF_CANDIDATES];
} nf_trial_windows;

typedef struct nf_risks {
    double variance[NF_CANDIDATES];     /* not finite if the window cannot support the degree */
    double squared_bias[NF_CANDIDATES]; /* on average over curves of this roughness */
    double shift[NF_CANDIDATES];        /* the bias on the fitted curve itself */
    double leverage[NF_CANDIDATES];     /* of a weight of 1, in the fit of the level */
} nf_risks;

/* Linear in the nodes that the windows cover. */
void nf_find_risks(const nf_run *run, const nf_roughness *model, const nf_trial_windows *windows,
                   nf_risks *risks);

#endif
