/* Columns of labels that stand in the model: clusters, fixed effects and covariates of text. */
#ifndef CLI_FACTORS_H
#define CLI_FACTORS_H

#include "job.h"

/* Turns their missing labels into NaN, for which the library drops the row. */
void clear_missing_labels(job *work);

/* Replaces each of the option's columns that is text by an indicator for each level after the first
 * in sorted order, in the job's data. Gives the names of the columns. */
const char *const *expand_factors(job *work, option_id id);

#endif
