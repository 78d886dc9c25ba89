/* Numbers as people write them. */
#ifndef CLI_READ_NUMBERS_H
#define CLI_READ_NUMBERS_H

#include "support/calendar.h"
#include "support/text.h"

/* What a column's points and commas mean. */
typedef enum decimal_style {
    DECIMAL_UNKNOWN, /* 1.234 and 1,234 are both refused */
    DECIMAL_PLAIN,   /* 1.234 is near 1, and commas are refused */
    DECIMAL_POINT,   /* 1,234.5 */
    DECIMAL_COMMA    /* 1.234,5 */
} decimal_style;

/* Reads the whole text. Spaces and apostrophes may group digits in any style. */
bool read_number(span text, decimal_style style, double *value);

/* Reads a sign and digits exactly. */
bool read_whole_number(span text, tick *value);

/* Reads true and yes as 1, false and no as 0. */
bool read_truth(span text, double *value);

/* Whether the text is empty, or a usual word for a missing value. */
bool is_missing(span text);

/* #DIV/0!, #NAME? and their like in any language, or the #### of a narrow column. */
bool is_spreadsheet_error(span text);

#endif
