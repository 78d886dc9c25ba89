/* Tells a header of numbers, such as years or the 0,1,2 of pandas, from a first row of data. */
#ifndef CLI_READ_NUMERIC_NAMES_H
#define CLI_READ_NUMERIC_NAMES_H

#include "read/sample.h"

typedef enum row_role { HOLDS_DATA, HOLDS_NAMES, HOLDS_EITHER } row_role;

/* `wanted_name` is a column that the user asks for, or NULL. */
row_role role_of_row(const sample *rows, size_t index, const char *wanted_name);

#endif
