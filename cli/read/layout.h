/* Finds the table in a file: its separator, its column names and its first row. */
#ifndef CLI_READ_LAYOUT_H
#define CLI_READ_LAYOUT_H

#include "read/sample.h"
#include "read/source.h"

typedef struct layout {
    char separator;
    bool comments;
    bool is_dataset; /* every line is a row, and a cell without quotes is a number or a date */
    size_t width;
    size_t usual_cells; /* in a row; more than the width if rows end in separators */
    char **names;       /* NULL without a header */
    char *header;       /* its line, which is skipped if it comes again */
    size_t offset;      /* of the first row, in bytes */
    size_t line;        /* of the first row, from 1 */
    const char *notice; /* a doubt that the user should hear of, or NULL */
} layout;

/* Of several heading rows, one that holds `wanted_name` (which may be NULL) is preferred. */
layout find_layout(source *input, const char *file, const file_options *options,
                   const char *wanted_name);

#endif
