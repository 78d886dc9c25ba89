#include <jansson.h>

#include "write/formats.h"

static int add_dumped(const char *bytes, size_t length, void *out) {
    buffer_add(out, bytes, length);
    return 0;
}

static void add_string(buffer *out, const char *text) {
    json_t *string = json_string(text);
    if (!string) {
        char *mended = copy_of(span_of(text));
        make_utf8(mended);
        string = json_string(mended);
        release(mended);
    }
    if (json_dump_callback(string, add_dumped, out, JSON_ENCODE_ANY) != 0)
        stop_for_memory();
    json_decref(string);
}

static void add_value(buffer *out, const sheet_column *column, size_t row) {
    if (column->kind == CELL_TEXT && text_at(column, row)) {
        add_string(out, text_at(column, row));
        return;
    }
    char cell[LONGEST_CELL];
    span text = {cell, column->kind == CELL_TEXT ? cell : write_cell(cell, column, row)};
    /* JSON has no infinity. */
    if (is_one_of(text, (const char *const[]){"", "inf", "-inf", NULL})) {
        buffer_add_text(out, "null");
        return;
    }
    const char *quote = holds_numbers(column) ? "" : "\"";
    buffer_add_text(out, quote);
    buffer_add(out, cell, span_length(text));
    buffer_add_text(out, quote);
}

typedef struct keyed_sheet {
    const sheet *table;
    buffer *keys; /* all that comes before each column's value */
} keyed_sheet;

static keyed_sheet with_keys(const sheet *table) {
    keyed_sheet keyed = {table, allocate(table->column_count, sizeof(buffer))};
    for (size_t i = 0; i < table->column_count; i++) {
        buffer_add_text(&keyed.keys[i], i ? ", " : "");
        add_string(&keyed.keys[i], table->columns[i].name);
        buffer_add_text(&keyed.keys[i], ": ");
    }
    return keyed;
}

static void add_object(buffer *out, const keyed_sheet *keyed, size_t row) {
    buffer_add_char(out, '{');
    for (size_t i = 0; i < keyed->table->column_count; i++) {
        buffer_add(out, keyed->keys[i].bytes, keyed->keys[i].length);
        add_value(out, &keyed->table->columns[i], row);
    }
    buffer_add_char(out, '}');
}

static void add_rows(buffer *out, const void *keyed, size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
        buffer_add_text(out, row ? ",\n    " : "\n    ");
        add_object(out, keyed, row);
    }
}

/* Writes what is pending in `text`, then the rows, and leaves the array's end pending. */
static void write_array(destination *out, buffer *text, const sheet *table, int threads) {
    buffer_add_char(text, '[');
    write_text(out, text);
    keyed_sheet keyed = with_keys(table);
    write_rows(out, table, add_rows, &keyed, threads);
    text->length = 0;
    buffer_add_text(text, "\n  ]");
}

void write_json(destination *out, const sheet *summary, bool grouped, const char *const *notices,
                size_t notice_count, const sheet *tables, size_t table_count, int threads) {
    buffer text = {0};
    buffer_add_text(&text, "{\n  \"summary\": ");
    if (grouped) {
        write_array(out, &text, summary, threads);
    } else {
        keyed_sheet keyed = with_keys(summary);
        add_object(&text, &keyed, 0);
    }
    buffer_add_text(&text, ",\n  \"notices\": [");
    for (size_t i = 0; i < notice_count; i++) {
        buffer_add_text(&text, i ? ", " : "");
        add_string(&text, notices[i]);
    }
    buffer_add_char(&text, ']');
    for (size_t i = 0; i < table_count; i++) {
        buffer_add_text(&text, formatted(",\n  \"%s\": ", tables[i].name));
        write_array(out, &text, &tables[i], threads);
    }
    buffer_add_text(&text, "\n}\n");
    write_text(out, &text);
}
