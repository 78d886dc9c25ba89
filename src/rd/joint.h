/* Tests of several estimates at once, which may share rows or clusters. */
#ifndef NF_RD_JOINT_H
#define NF_RD_JOINT_H

#include "rd/estimate.h"

/* An estimate, and what each cluster, or else each row, adds to its error. */
typedef struct nf_rd_influence {
    double value, se; /* NaN if there is no estimate */
    double *scores;   /* for all the units, though only those in `held` are set */
    nf_range held;
} nf_rd_influence;

/* Sets the scores. `rows` gives each of the design's rows its unit, or is NULL if that is its own
 * number. `corrected` says which of the two estimates is meant. */
nf_code nf_rd_trace_influence(nf_run *run, const nf_rd_design *design,
                              const nf_rd_estimate *estimate, bool corrected, const uint32_t *rows,
                              nf_rd_influence *influence);

typedef struct nf_rd_test {
    double statistic, df, p_value; /* χ²; NaN if there is nothing to test */
} nf_rd_test;

/* That all are 0. */
nf_code nf_rd_test_zero(nf_run *run, const nf_rd_influence *estimates, size_t count,
                        nf_rd_test *test);

/* That all are equal. Estimates without scores are independent. */
nf_code nf_rd_test_equal(nf_run *run, const nf_rd_influence *estimates, size_t count,
                         nf_rd_test *test);

#endif
