/* How to read one file's rows: what becomes of each column. */
#ifndef CLI_READ_PLAN_H
#define CLI_READ_PLAN_H

#include "read/affixes.h"
#include "read/notation.h"
#include "read/plain.h"

/* One field's use of a column. */
typedef struct use {
    const field *field;
    size_t index;
    notation notation;
    double *codes; /* the numbers of --missing */
    size_t code_count;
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
    const use *uses; /* of each field */
    size_t field_count;
    bool has_texts;
    plain_layout plain;       /* without columns if the short cut cannot be taken */
    const column_plan **used; /* the columns that it reads */
} row_plan;

row_plan *plan_rows(const file_head *file, const field *fields, const size_t *columns,
                    const notation *notations, size_t count);

/* Whether a field's values are the numbers in its cells, with no origin. */
static inline bool holds_plain_numbers(const field *used) {
    return used->kind <= FIELD_AXIS && used->axis.kind == AXIS_NUMBER;
}

/* Whether a number suits the unit of its column. Beside 12%, 0.5 may be 50% as well as 0.5%. */
bool suits_unit(const notation *style, double value, const affixed *parts);

/* Why a cell cannot be read, as words that follow its text. */
const char *fault_of(const use *how, span text);

#endif
