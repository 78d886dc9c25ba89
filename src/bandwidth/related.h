/* How much related errors raise the noise that a bandwidth has to be chosen against. */
#ifndef NF_BANDWIDTH_RELATED_H
#define NF_BANDWIDTH_RELATED_H

#include "bandwidth/profile.h"
#include "variance/groups.h"
#include "variance/sites.h"

typedef struct nf_related {
    double multiplier; /* the long-run variance over nf_site_noise */
    bool serial, clustered;
    bool insist; /* serial stays true, whatever the residuals show */
    nf_groups groups;
    double company; /* rows of its own cluster near a typical row, beyond what chance puts there */
} nf_related;

/* Before any fit. With clusters it errs high, since a fit that chases them hides their trace. */
nf_code nf_related_guess(nf_run *run, const nf_rows *rows, const nf_sites *sites,
                         const double *cluster, bool insist, nf_related *related);

/* Revises the guess from the residuals of an Epanechnikov fit. */
nf_code nf_related_measure(nf_run *run, const nf_rows *rows, const double *site_noise,
                           const nf_profile *window, int degree, nf_related *related);

#endif
