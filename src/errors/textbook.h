/* The variances of robust bias correction (Calonico, Cattaneo and Farrell 2018), whose residuals
 * are formed afresh inside each target's window. */
#ifndef NF_ERRORS_TEXTBOOK_H
#define NF_ERRORS_TEXTBOOK_H

#include "errors/groups.h"

typedef struct nf_textbook {
    nf_variance kind;          /* hc0 to hc3, or nn */
    int leverage_degree;       /* of the fit whose leverages hc2 and hc3 take */
    const nf_groups *clusters; /* NULL, or with hc1 */
} nf_textbook;

/* For the first response, at each of the job's targets. Linear time. */
nf_code nf_textbook_variances(nf_run *run, const nf_local_job *job, const nf_textbook *how,
                              double *variance);

#endif
