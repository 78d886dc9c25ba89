/* How to read one file's rows: what becomes of each column. */
#ifndef CLI_READ_PLAN_H
#define CLI_READ_PLAN_H

#include "read/notation.h"
#include "read/plain.h"

/* One field's use of a column. */
typedef struct use {
    const field *field;
    size_t index;
    notation notation;
    const struct use *next;
} use;

typedef struct column_plan {
    const use *uses;
    /* The decimal mark if the column's one use is as plain numbers, and else 0. */
    char quick_mark;
    size_t quick_field;
    size_t unused; /* columns in a row, from this one on */
} column_plan;

typedef struct row_plan {
    const char *file;
    const file_options *options;
    layout table;
    column_plan *columns;
    const field *fields;
    size_t field_count;
    bool has_texts;
    plain_layout plain;       /* without columns if the short cut cannot be taken */
    const column_plan **used; /* the columns that it reads */
} row_plan;

row_plan *plan_rows(const file_head *file, const field *fields, const size_t *columns,
                    const notation *notations, size_t count);

/* Why a cell cannot be read, as words that follow its text. */
const char *fault_of(const use *how, span text);

#endif
