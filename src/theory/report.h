/* The tables and facts of nf_kernel_constants. */
#ifndef NF_THEORY_REPORT_H
#define NF_THEORY_REPORT_H

#include "base/result.h"
#include "kernel/constants.h"

/* Lists moments up to `order` and the equivalent kernel at `u`. A bandwidth that is not NaN is
 * converted to each other kernel. */
nf_code nf_report_kernel(nf_run *run, const nf_equivalent_kernel *equivalent, int order, nf_list u,
                         double bandwidth, nf_result *result);

#endif
