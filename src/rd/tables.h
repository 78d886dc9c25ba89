/* The tables of estimates that nf_rd gives. */
#ifndef NF_RD_TABLES_H
#define NF_RD_TABLES_H

#include "base/result.h"
#include "rd/estimate.h"

typedef struct nf_rd_report {
    nf_result *result;
    const nf_rd_design *design;
    double level;
    bool ignores_bias; /* the interval and the test are the conventional ones */
    bool per_side;     /* each side has bandwidths of its own */
} nf_rd_report;

/* Adds "effect", "sides", "stages" and "covariates", with the notices that they call for. */
nf_code nf_rd_add_tables(nf_run *run, const nf_rd_report *report, const nf_rd_estimate *estimate);

/* Adds "sensitivity". A multiple that leaves too little data gets missing values. */
nf_code nf_rd_add_sensitivity(nf_run *run, const nf_rd_report *report, nf_rd_bandwidths bandwidths);

#endif
