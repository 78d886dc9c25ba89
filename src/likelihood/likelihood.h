/* Local likelihood (Tibshirani and Hastie 1987): at each target, the polynomial link that maximises
 * the kernel-weighted log likelihood. docs/families.md defines it. */
#ifndef NF_LIKELIHOOD_LIKELIHOOD_H
#define NF_LIKELIHOOD_LIKELIHOOD_H

#include "likelihood/counts.h"

/* Fills in estimate (the link, or its derivative) and, unless NULL, leverage and status; with
 * status, bandwidth and count too. A window whose likelihood has no maximum is `unconverged`.
 * The job's rows are not used. O(rows + targets × log rows) time. */
nf_code nf_likelihood_fit(nf_run *run, const nf_counts *counts, const nf_local_job *job,
                          const nf_local_fits *fits);

#endif
