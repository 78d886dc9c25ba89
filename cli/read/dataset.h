/* A Stata, SPSS or SAS file as CSV: a header, text in quotes, dates in ISO 8601, and nothing for a
 * missing value. ReadStat calls back until the file ends, so it runs in a thread of its own and
 * writes to a pipe. */
#ifndef CLI_READ_DATASET_H
#define CLI_READ_DATASET_H

#include "read/bytes.h"
#include "read/signatures.h"

typedef struct dataset dataset;

/* Takes over the file's descriptor. A NULL encoding is the one that the file names. The CSV comes
 * from `*text`, which the caller closes after close_dataset. */
dataset *open_dataset(dataset_kind kind, file_part file, const char *name, const char *encoding,
                      int *text);
void close_dataset(dataset *data);

/* For when the CSV has ended: stops if the file has not been read whole. */
void check_dataset(dataset *data);

/* The share of the file that has been read. */
double dataset_progress(const dataset *data);

#endif
