/* Gathers what a table's cells show of how its numbers and dates are written. */
#ifndef CLI_READ_SURVEY_H
#define CLI_READ_SURVEY_H

#include "read/compact_dates.h"
#include "read/fields.h"
#include "read/range.h"

/* The values of a column that are looked at even if it is decided. */
enum { SURVEYED_VALUES = 256 };

typedef struct file_head {
    source *input;
    const char *name;
    const file_options *options;
    const layout *table;
} file_head;

typedef struct sighting {
    span text;
    size_t line;
} sighting;

/* What one column's cells have shown so far. */
typedef struct column_survey {
    field_kind kind; /* FIELD_TEXT unless it is read as a number or an axis */
    bool has_cells;
    bool has_words; /* that are no number, date or truth value, before any value */
    size_t values;
    sighting first;
    sighting doubt; /* the first cell that can be read in two ways */

    decimal_style decimal; /* from the first that can be read in only one */
    bool is_typed;         /* a dataset has it as numbers */
    const char *unit;
    double largest;       /* of the numbers, read with a decimal point */
    double largest_whole; /* of those without a mark */
    bool has_whole;
    bool doubt_ends_in_zero;
    compact_dates compact;
    size_t huge; /* whole numbers within a factor of 2 of `origin` */

    bool dates;
    uint64_t formats; /* a bit for each date format that reads them all */
    bool has_times;
    bool pads_months; /* as in 2019.01 */
    moment origin;
} column_survey;

typedef struct survey {
    file_head file;
    const char *formats[64];
    size_t format_count;
    column_survey *columns;
    bool points, commas; /* some cell of the table shows that this is its decimal mark */
    bool dotted_dates;   /* 31.01.2020, which mostly goes with decimal commas */
} survey;

/* Looks at as many rows as it takes to decide the fields, which lie in `columns`. */
survey *survey_head(const file_head *file, const field *fields, const size_t *columns,
                    size_t count);

/* Whether the column's 1.234 or 1,234 may be a thousand and more. */
bool may_have_decimal_commas(const survey *all, const column_survey *column);
bool doubts_a_comma(const column_survey *column);

/* 950 and 1.050 may lie far apart in a file. Surveys a block of its rows too, if the numbers that
 * were read from a column, with a decimal point, suggest that they have met. */
void survey_block(survey *all, column_survey *column, const double *numbers, size_t count,
                  range extent, cursor block);

#endif
