/* The tables of estimates that nf_rd gives. */
#ifndef NF_RD_TABLES_H
#define NF_RD_TABLES_H

#include "base/result.h"
#include "rd/estimate.h"

typedef struct nf_rd_report {
    nf_result *result;
    const nf_rd_design *design;
    const nf_options *options; /* settled */
} nf_rd_report;

/* Whether the interval and the test rest on the corrected estimate. */
static inline bool nf_rd_corrects(const nf_options *options) {
    return options->bias <= NF_BIAS_CORRECTED;
}

/* What a table shows of an estimate. */
typedef struct nf_rd_row {
    nf_rd_value effect;
    nf_rd_bandwidths bandwidths;
    size_t count;
} nf_rd_row;

nf_rd_row nf_rd_row_of(const nf_rd_design *design, const nf_rd_estimate *estimate);

/* Gives a table the columns of "effect". */
nf_code nf_rd_add_rows(nf_run *run, const nf_rd_report *report, nf_table *table,
                       const nf_rd_row *rows);

/* Adds "effect", "sides", "stages" and "covariates", with the notices that they call for. */
nf_code nf_rd_add_tables(nf_run *run, const nf_rd_report *report, const nf_rd_estimate *estimate);

#endif
