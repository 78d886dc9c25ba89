/* Fits input of any length in bounded memory, through the library's accumulator. */
#ifndef CLI_STREAM_H
#define CLI_STREAM_H

#include "job.h"

/* Reads the input, if --stream asks for that or the answer would be the same. Then either the job
 * has its result, or its rows were few and are all in its frame. */
void read_as_stream(job *work);

#endif
