/* Dates in a format of strptime. It reads weeks, days of the year and names of zones only to drop
 * them, so those fields are read here. */
#ifndef CLI_READ_DATE_FORMAT_H
#define CLI_READ_DATE_FORMAT_H

#include "support/calendar.h"
#include "support/text.h"

enum { LONGEST_DATE = 80 };

typedef struct date_parts {
    date day;
    int64_t seconds, nanoseconds; /* from the day's start, in UTC if zoned */
    bool zoned, has_clock;
} date_parts;

/* Gives the end of the date that the text starts with, or NULL. The format must never change. */
const char *read_formatted(span text, const char *format, date_parts *found);

/* Why some field of the format could not be honoured, or NULL. */
const char *fault_of_date_format(const char *format);

#endif
