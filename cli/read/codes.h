/* Numbers such as -999 that stand for a missing value. */
#ifndef CLI_READ_CODES_H
#define CLI_READ_CODES_H

#include "read/rows.h"

typedef struct suspected_code {
    double value;
    const char *place; /* of the first; NULL if there is none */
} suspected_code;

/* What a field's numbers have shown so far. */
typedef struct code_watch {
    range others;
    suspected_code lowest, highest;
} code_watch;

static const code_watch NO_CODES_YET = {.others = EMPTY_RANGE};

/* The chunk's lines must count from the start of the file. */
void watch_for_codes(code_watch *watch, const chunk *rows, size_t field_index);

/* Stops if the field has a usual code that lies far from all its other numbers. */
void ask_about_codes(const code_watch *watch, const field *used, bool decimal_commas);

#endif
