/* Sheets as CSV, as JSON and as aligned text. */
#ifndef CLI_WRITE_FORMATS_H
#define CLI_WRITE_FORMATS_H

#include "write/destination.h"
#include "write/sheet.h"

void write_csv(destination *out, const sheet *table, char separator, int threads);
/* Its two parts, for a table that comes in pieces. */
void write_csv_header(destination *out, const sheet *table, char separator);
void write_csv_rows(destination *out, const sheet *table, char separator, int threads);

/* One object, with the summary (itself an object if `grouped` is false), the notices, and an array
 * of row objects under each table's name. */
void write_json(destination *out, const sheet *summary, bool grouped, const GPtrArray *notices,
                const sheet *tables, size_t table_count, int threads);

/* Rounded for reading. */
void write_aligned(destination *out, const sheet *table, int threads);
/* The first row, with a line for each column. */
void write_upright(destination *out, const sheet *table, bool rounded);

/* Adds the text of rows `begin` to `end` - 1. Many threads may call it at once. */
typedef void row_writer(GString *text, const void *context, size_t begin, size_t end);

void write_rows(destination *out, const sheet *table, row_writer *writer, const void *context,
                int threads);

#endif
