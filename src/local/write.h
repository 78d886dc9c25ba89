/* Writes a batch's results into the caller's columns. */
#ifndef NF_LOCAL_WRITE_H
#define NF_LOCAL_WRITE_H

#include "local/plan.h"

/* A scattered store costs several times one in order. So a column that the job fills, and whose
 * values are mostly the same, gets that value throughout, and then the others are scattered. */
typedef struct nf_usual_values {
    bool filled;
    double bandwidth; /* 0 if there is no usual one, like the count */
    int32_t count;
} nf_usual_values;

nf_code nf_write_usual_values(nf_run *run, const nf_plan *plan, const nf_local_fits *fits,
                              nf_usual_values *usual);

/* It spoils the batch. */
void nf_write_batch(const nf_plan *plan, nf_batch *batch, const nf_local_fits *fits,
                    nf_usual_values usual);

#endif
