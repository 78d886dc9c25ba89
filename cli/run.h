/* Takes a job from its request to its results. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "job.h"

/* Looks at the head of the input, and settles the columns and the options. */
job begin_job(const request *asked);

/* Gives the job its data or, if the rows are streamed, its result. */
void load_input(job *work);

/* Calls the library, unless the job has its result. */
void compute_result(job *work);

#endif
