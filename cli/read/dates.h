/* Dates and times as people write them. */
#ifndef CLI_READ_DATES_H
#define CLI_READ_DATES_H

#include "support/calendar.h"
#include "support/text.h"

typedef struct moment {
    tick ticks; /* in UTC if zoned, and else as written */
    bool zoned;
} moment;

/* Formats of our own, known by their addresses. Any other is one of strptime. */
extern const char YEAR_FIRST[], TIME_OF_DAY[], SERIAL_DAYS[], MONTHS_AS_DECIMALS[];

/* The formats that are recognised without being named. */
extern const char *const DATE_FORMATS[];
extern const size_t DATE_FORMAT_COUNT;

/* Reads the whole text: a date in this format, and then any time of day and zone. */
bool read_moment(span text, const char *format, moment *when);

/* The first of DATE_FORMATS that reads the text, or NULL. */
const char *date_format_of(span text);

/* Whether a bare number is likely to be meant as a year. */
static inline bool is_usual_year(double year) {
    return year >= 1800 && year < 2200;
}

/* Reads a number and a unit of time, such as 90d, 1.5 hours or just year. */
bool read_duration(const char *text, double *seconds);

/* The units that read_duration knows, for messages. */
extern const char DURATION_UNITS[];

#endif
