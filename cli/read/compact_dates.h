/* Notices a column of numbers that may be dates, such as 201912 or 11.2019. */
#ifndef CLI_READ_COMPACT_DATES_H
#define CLI_READ_COMPACT_DATES_H

#include "read/dates.h"

/* Starts zeroed. Each set has a bit for each format. */
typedef struct compact_dates {
    unsigned refuted; /* by a cell that does not fit */
    unsigned begun;
    unsigned telling; /* as dates, the cells would lie otherwise than as numbers */
    tick firsts[16];
} compact_dates;

void try_compact_dates(compact_dates *seen, span text);

/* Whether some format fits every cell so far, but it takes more of them to tell. */
bool compact_dates_are_open(const compact_dates *seen);

/* The formats to offer, each in quotes; or NULL if the cells are numbers. */
const char *compact_formats(const compact_dates *seen);

#endif
