/* Stata, SPSS and SAS keep dates as numbers. Only a column's display format says what they count.
 */
#ifndef CLI_READ_DATASET_DATES_H
#define CLI_READ_DATASET_DATES_H

#include "read/signatures.h"

enum { LONGEST_ISO_DATE = 32 };

typedef struct date_unit date_unit;

/* NULL unless the format, which may itself be NULL, is one of dates. */
const date_unit *date_unit_of(dataset_kind kind, const char *format);

/* Gives the end of what it wrote, or NULL outside the years 1 to 9999. */
char *write_iso_date(char *out, double count, const date_unit *unit);

#endif
