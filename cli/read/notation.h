/* Settles how a column's numbers or dates are written, from the cells at the head of the file. */
#ifndef CLI_READ_NOTATION_H
#define CLI_READ_NOTATION_H

#include "read/fields.h"

typedef struct notation {
    decimal_style decimal;
    const char *date_format; /* NULL for numbers */
} notation;

typedef struct file_head {
    source *input;
    const char *name;
    const file_options *options;
    const layout *table;
} file_head;

/* Fills in a notation for each field, which lies in the matching one of `columns`, and an axis
 * for each that lacks one. Stops where two readings of a column differ and nothing decides. */
void settle_notations(const file_head *file, field *fields, const size_t *columns, size_t count,
                      notation *notations);

static inline bool is_missing_in(const file_options *options, span text) {
    return is_missing(text) || is_one_of(text, (const char *const[]){options->missing, NULL});
}

#endif
