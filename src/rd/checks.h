/* The tables that probe a design: the same estimate at other bandwidths, of other outcomes, at
 * other cutoffs and without the nearest rows. A row that has too little data gets missing values.
 */
#ifndef NF_RD_CHECKS_H
#define NF_RD_CHECKS_H

#include "rd/tables.h"

/* Adds those of "sensitivity", "balance", "placebo" and "donut" that are asked for. */
nf_code nf_rd_add_checks(nf_run *run, const nf_rd_report *report, const nf_data *data,
                         const nf_rd_estimate *estimate);

#endif
