/* Turns a block of records into columns. */
#ifndef CLI_READ_ROWS_H
#define CLI_READ_ROWS_H

#include "read/plan.h"

/* From this row on, until the next mark, rows are on consecutive lines. */
typedef struct line_mark {
    size_t row, line;
    const char *file;
} line_mark;

/* One field's values. */
typedef struct field_values {
    double *numbers;
    const char **texts;        /* instead, for labels and text */
    tick *ticks;               /* as well, for an exact field */
    range range;               /* of a chunk's plain numbers */
    span affixed[AFFIX_COUNT]; /* a chunk's first cell with each, if any */
} field_values;

/* Lines of one unusual kind. */
typedef struct tally {
    size_t count, first_line;
} tally;

typedef enum oddity { SHORT_ROW, LONG_ROW, COMMENT, FOOTER, ODDITY_COUNT } oddity;

typedef struct chunk {
    size_t rows, capacity;
    field_values *fields;
    span (*batch)[BATCH]; /* scratch for the short cut */
    size_t field_count;
    char *strings; /* holds the texts */
    GArray *marks; /* of line_mark */
    size_t lines;
    tally oddities[ODDITY_COUNT];
    const char *problem; /* what is wrong with line `lines`, where parsing ended; or NULL */
} chunk;

/* Lines are counted from 0 at the start of the text. A chunk starts zeroed and can be reused. */
void parse_rows(const row_plan *plan, span text, bool ends_file, chunk *into);
void discard_chunk(chunk *rows);

static inline bool keeps_ticks(const field *used) {
    return used->exact && used->axis.kind != AXIS_NUMBER;
}

/* "FILE, line N" for a row counted from 0. */
const char *place_of_row(const GArray *marks, size_t row);

#endif
