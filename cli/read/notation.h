/* Settles how a column's numbers or dates are written, from the survey of its cells. */
#ifndef CLI_READ_NOTATION_H
#define CLI_READ_NOTATION_H

#include "read/survey.h"

typedef struct notation {
    decimal_style decimal;
    const char *date_format; /* NULL for numbers */
    const char *unit;        /* that numbers may carry, or NULL */
} notation;

/* Fills in a notation for each field, which lies in the matching one of `columns`, and an axis
 * for each that lacks one. Stops where two readings of a column differ and nothing decides. */
void settle_notations(const survey *all, field *fields, const size_t *columns, size_t count,
                      notation *notations);

/* Stops if the column's mark is in doubt. */
decimal_style settle_decimal(const survey *all, const column_survey *column, const field *used);

#endif
