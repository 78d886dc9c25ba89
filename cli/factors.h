/* Columns of labels that stand in the model: clusters, fixed effects and covariates of text. */
#ifndef CLI_FACTORS_H
#define CLI_FACTORS_H

#include "job.h"

/* Turns their missing labels into NaN, for which the library drops the row. */
void clear_missing_labels(job *work);

/* Names the covariates in the job's data, and replaces each one of text by an indicator for each
 * level after the first in sorted order. */
void expand_covariates(job *work);

#endif
