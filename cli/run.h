/* Takes a job from its request to its results. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "job.h"

/* Looks at the head of the input, and settles the columns and the options. */
job begin_job(const request *asked);

/* Reads the input and gives each group its result. */
void run_job(job *work);

#endif
