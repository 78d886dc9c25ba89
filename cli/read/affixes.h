/* What stands around a number in a table made for reading: 12%, -$950, (12.5), 12.5- or 13.1*. */
#ifndef CLI_READ_AFFIXES_H
#define CLI_READ_AFFIXES_H

#include "read/numbers.h"

typedef enum affix { UNIT, PARENTHESES, TRAILING_MINUS, FOOTNOTE_MARK, AFFIX_COUNT } affix;

typedef struct affixed {
    span digits;
    span unit; /* a per cent sign or a currency */
    bool negative;
    bool has[AFFIX_COUNT];
} affixed;

/* False if the text has no affixes, or more around its digits than they. */
bool find_affixes(span text, affixed *parts);

/* Reads a number with or without them. */
bool read_affixed(span text, decimal_style style, double *value, affixed *parts);

/* Whether a unit, which may be NULL, is % or ‰. */
bool is_percentage(const char *unit);

#endif
