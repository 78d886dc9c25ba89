/* The first rows of a file, split with the separator that suits them best. Each cell is called
 * missing, a value or text, and columns that mostly hold values then tell data from headings. */
#ifndef CLI_READ_SAMPLE_H
#define CLI_READ_SAMPLE_H

#include "read/cells.h"

enum { MOST_COLUMNS = 100000 };
#define NO_ROW ((size_t)-1)

typedef enum content { MISSING, VALUE, TEXT } content;

typedef struct sample_row {
    cursor start, after;
    span comment;      /* the comment just above, after its mark */
    content *contents; /* of each cell */
    size_t width;
    size_t filled; /* the width without empty cells at the end */
    size_t values;
    bool bad_quotes;
} sample_row;

typedef struct sample {
    char separator;
    sample_row *rows;
    size_t count;
    bool cut_short;   /* the text ended before the sample was full */
    size_t width;     /* the commonest among rows with values */
    bool *has_values; /* of each column */
    size_t value_columns;
    size_t first_full;  /* the first row that is plainly data */
    size_t heading;     /* the nearest row above it that names every column of values */
    size_t passed_over; /* a row above the heading that is like data of another table, or NO_ROW */
    size_t fitting, last_fitting; /* rows with values, and no text, in the columns of values */
    size_t score;
} sample;

/* A separator of 0 is to be found. */
sample take_sample(cursor text, char separator, bool comments);

static inline content content_at(const sample_row *line, size_t column) {
    return column < line->width ? line->contents[column] : MISSING;
}

/* How many of a row's cells in the columns of values have this content. */
size_t count_in(const sample *rows, size_t index, content wanted);
bool is_heading(const sample *rows, size_t index);

/* Whether so many rows fit that it is no accident. */
bool is_surely_a_table(const sample *rows);

/* Whether the line at the cursor starts with a # that is not that of a cell such as #N/A. */
bool starts_comment(cursor text);

#endif
