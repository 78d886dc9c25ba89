/* A table as it is written: named columns, each with one value in a row. */
#ifndef CLI_WRITE_SHEET_H
#define CLI_WRITE_SHEET_H

#include "support/axis.h"
#include "support/text.h"

typedef enum cell_kind {
    CELL_REAL,     /* double */
    CELL_POSITION, /* double, on an axis with an origin */
    CELL_INTEGER,  /* int32_t */
    CELL_STATUS,   /* int32_t */
    CELL_TEXT      /* const char *, which may be NULL */
} cell_kind;

typedef struct sheet_column {
    const char *name;
    cell_kind kind;
    const void *values;
    const double *places; /* of each row among texts that many share; NULL if each has its own */
    const axis *axis;
    const tick *ticks; /* the exact positions, if they are known; they repeat for each group */
    size_t tick_count;
    int64_t resolution; /* in ticks, of the times as written */
} sheet_column;

typedef struct sheet {
    const char *name;
    size_t rows;
    sheet_column *columns;
    size_t column_count;
} sheet;

enum { LONGEST_CELL = 80 };

/* Writes any cell but text, and gives its end. A missing value writes nothing. */
char *write_cell(char *out, const sheet_column *column, size_t row);

/* Whether the cells are numbers, which JSON leaves unquoted. */
static inline bool holds_numbers(const sheet_column *column) {
    return column->kind == CELL_POSITION ? !is_temporal(column->axis) : column->kind < CELL_STATUS;
}

static inline const char *text_at(const sheet_column *column, size_t row) {
    return (
        (const char *const *)column->values)[column->places ? (size_t)column->places[row] : row];
}

/* Chooses the coarsest of a day, a second, 1 ms, 1 µs and 1 ns that moves no time by more than its
 * rounding error plus `slack` ticks. */
void choose_resolution(sheet_column *column, size_t rows, double slack);

#endif
