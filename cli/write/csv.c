#include "write/formats.h"

/* A spreadsheet runs a cell that starts with one of these, unless it is only a number. */
static bool looks_like_formula(const char *text) {
    if (!*text || !strchr("=+-@\t\r", *text))
        return false;
    bool signed_number =
        (*text == '-' || *text == '+') && (is_digit(text[1]) || !text[1] || text[1] == '.');
    const char *rest = text + 1 + strspn(text + 1, "0123456789.,");
    if (*rest == 'e' || *rest == 'E') {
        rest += 1 + (rest[1] == '-' || rest[1] == '+');
        rest += strspn(rest, "0123456789");
    }
    return !signed_number || *rest;
}

static void add_text(GString *out, const char *text) {
    /* Spreadsheets also split at tabs and semicolons, and a # would start a comment. */
    bool quoted = *text == '#' || text[strcspn(text, ",\"\n\r\t;")];
    if (quoted)
        g_string_append_c(out, '"');
    if (looks_like_formula(text))
        g_string_append_c(out, '\'');
    for (const char *quote; quoted && (quote = strchr(text, '"')); text = quote + 1) {
        g_string_append_len(out, text, quote - text);
        g_string_append(out, "\"\"");
    }
    append_cell_bytes(out, text, strlen(text));
    if (quoted)
        g_string_append_c(out, '"');
}

/* Where a column's last cell lies in the text. */
typedef struct extent {
    size_t start, length;
} extent;

static bool repeats(const sheet_column *column, size_t row) {
    const double *values = column->values;
    if (column->kind == CELL_TEXT)
        return text_at(column, row) == text_at(column, row - 1);
    return column->kind == CELL_REAL && values[row] == values[row - 1];
}

typedef struct delimited {
    const sheet *table;
    char separator;
} delimited;

static void add_rows(GString *out, const void *context, size_t begin, size_t end) {
    const sheet *table = ((const delimited *)context)->table;
    const char separator = ((const delimited *)context)->separator;
    extent *above = allocate(table->column_count, sizeof *above);
    for (size_t row = begin; row < end; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const sheet_column *column = &table->columns[i];
            size_t start = out->len;
            if (row > begin && repeats(column, row)) {
                char *cell = room_after(out, above[i].length);
                memcpy(cell, out->str + above[i].start, above[i].length);
                out->len += above[i].length;
            } else if (column->kind == CELL_TEXT) {
                add_text(out, text_at(column, row) ? text_at(column, row) : "");
            } else {
                char *cell = room_after(out, LONGEST_CELL);
                out->len += (size_t)(write_cell(cell, column, row) - cell);
            }
            above[i] = (extent){start, out->len - start};
            g_string_append_c(out, (char)(i + 1 < table->column_count ? separator : '\n'));
        }
    }
    g_free(above);
}

void write_csv_header(destination *out, const sheet *table, char separator) {
    GString *header = g_string_new(NULL);
    for (size_t i = 0; i < table->column_count; i++) {
        add_text(header, table->columns[i].name);
        g_string_append_c(header, (char)(i + 1 < table->column_count ? separator : '\n'));
    }
    write_text(out, header);
}

void write_csv_rows(destination *out, const sheet *table, char separator, int threads) {
    write_rows(out, table, add_rows, &(delimited){table, separator}, threads);
}

void write_csv(destination *out, const sheet *table, char separator, int threads) {
    write_csv_header(out, table, separator);
    write_csv_rows(out, table, separator, threads);
}
