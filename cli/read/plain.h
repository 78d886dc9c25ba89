/* The short cut through most of a long file. It finds the cells of a batch of rows, and then reads
 * each column's numbers with no branch on their length or sign. These are separate loops because
 * the processor can overlap many turns of a short one. */
#ifndef CLI_READ_PLAIN_H
#define CLI_READ_PLAIN_H

#include <stdint.h>

#include "read/cells.h"

enum {
    BATCH = 64,
    LOOK_BACK = 33 /* readable bytes that a cell needs before its end */
};

typedef struct plain_layout {
    size_t *gaps; /* the unused cells before each used one, and after the last */
    size_t count; /* of used ones */
} plain_layout;

bool has_short_cut(void);

/* Passes up to BATCH plain rows, and gives their number. Such a row has the table's width, some
 * text in a used cell, no # at its start, and no separator, quote or line end within a cell.
 * `cells` gets each used column's cells, without quotes but not trimmed. */
size_t find_plain_rows(const plain_layout *table, cursor *text, span (*cells)[BATCH]);

/* Reads the cells that are only digits, with perhaps a minus and a decimal mark. Gives a bit for
 * each that it left unread. */
uint64_t read_plain_numbers(const span *cells, size_t count, char mark, double *values);

#endif
