/* The rates at which a study's bias and spread fall, as slopes on log-log scales. */
#ifndef NF_THEORY_SLOPES_H
#define NF_THEORY_SLOPES_H

#include "theory/study.h"

/* Adds the table "slopes": for each target and degree, of |bias| against h, and of spread × h^ν
 * against n h. */
nf_code nf_add_slopes(nf_run *run, const nf_study *study, const nf_finding *findings,
                      nf_result *result);

#endif
