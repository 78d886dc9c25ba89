/* The columns that a job uses, and how they are found in a file. */
#ifndef CLI_READ_FIELDS_H
#define CLI_READ_FIELDS_H

#include "read/layout.h"
#include "support/axis.h"

typedef enum field_kind {
    FIELD_NUMBER,
    FIELD_AXIS,  /* numbers, dates or times */
    FIELD_LABEL, /* text that marks groups */
    FIELD_TEXT
} field_kind;

typedef struct field {
    axis axis;
    const char *option; /* that asked for it */
    const char *name;
    const char *unit; /* that its numbers carry in some file, or NULL */
    size_t column;    /* in the first file */
    field_kind kind;
    bool named;         /* by a header, so that later files are searched for the name */
    bool has_axis;      /* the axis is settled */
    bool may_be_factor; /* it becomes a FIELD_LABEL if the first file has only words in it */
    bool exact;         /* keep the ticks of an axis that has them */
} field;

/* The columns of one option. */
typedef struct role {
    const char *option;
    const char *names; /* joined by commas; a number counts from 1, and a:b is a range */
    field_kind kind;
    bool by_default; /* without names, the first column that nothing else uses */
    bool every_column;
    bool takes_factors;
    size_t first, count; /* its fields, once they are chosen */
} role;

/* The fields of all roles, in order. */
field *choose_fields(role *roles, size_t role_count, const layout *table, const char *file,
                     size_t *count);

/* The column of a further file that holds the field. */
size_t column_for(const field *wanted, const layout *table, const char *file);

/* The column with this name, or else the width. */
size_t column_named(const char *name, const layout *table, const char *file);

#endif
