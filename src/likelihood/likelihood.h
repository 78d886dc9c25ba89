/* Local likelihood (Tibshirani and Hastie 1987): at each target, the polynomial link that maximises
 * the kernel-weighted log likelihood. docs/families.md defines it. */
#ifndef NF_LIKELIHOOD_LIKELIHOOD_H
#define NF_LIKELIHOOD_LIKELIHOOD_H

#include "likelihood/counts.h"

typedef struct nf_likelihood_job {
    const nf_counts *counts;
    nf_local_job local; /* the window, the degree and the targets; its rows are not used */
    /* Successes, and as many failures, that are spread over each window in proportion to its rows'
     * totals. With none, a window without a maximum gets a trace of them. */
    double prior_events;
} nf_likelihood_job;

/* Fills in estimate (the link, or its derivative) and, unless NULL, leverage and status; with
 * status, bandwidth and count too. A window whose likelihood has no maximum is `unconverged`.
 * O(rows + targets × log rows) time. */
nf_code nf_likelihood_fit(nf_run *run, const nf_likelihood_job *job, const nf_local_fits *fits);

#endif
