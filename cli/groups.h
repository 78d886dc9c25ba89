/* Splits the rows by --by, and calls the library for each group. */
#ifndef CLI_GROUPS_H
#define CLI_GROUPS_H

#include "job.h"

/* `columns` are as for data_of, or NULL for a command that reads nothing. */
void compute_groups(job *work, const double *const columns[ROLE_COUNT]);

#endif
