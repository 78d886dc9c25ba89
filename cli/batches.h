/* Fits very many groups some thousands at a time, so that their grids are never all in memory. */
#ifndef CLI_BATCHES_H
#define CLI_BATCHES_H

#include "job.h"
#include "write/destination.h"

/* False, with nothing done, if the groups are few or the output needs them all at once. Otherwise
 * it writes the table as it goes, and then all that write_report would. */
bool report_in_batches(job *work, destination *out);

#endif
