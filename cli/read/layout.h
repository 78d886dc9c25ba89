/* Finds the table in a file: its separator, its column names and its first row. */
#ifndef CLI_READ_LAYOUT_H
#define CLI_READ_LAYOUT_H

#include "read/cells.h"
#include "read/numbers.h"
#include "read/source.h"

enum { MOST_COLUMNS = 100000 };

typedef enum header_choice { HEADER_FOUND, HEADER_YES, HEADER_NO } header_choice;

/* What the user says about the files. Zeros leave everything to be found out. */
typedef struct file_options {
    const char *encoding;
    char separator;
    size_t skip;
    header_choice header;
    bool no_comments;
    decimal_style decimal;
    const char *date_format; /* "none" for numbers that look like dates */
    const char *missing;     /* one more spelling of a missing value */
    bool baseline;           /* use no instructions that some processors lack */
} file_options;

typedef struct layout {
    char separator;
    bool comments;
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

/* Whether the line at the cursor starts with a # that is not that of #N/A. */
bool starts_comment(cursor text);

#endif
