#include <jansson.h>

#include "write/formats.h"

static int add_dumped(const char *bytes, size_t length, void *out) {
    append_cell_bytes(out, bytes, length);
    return 0;
}

static void add_string(GString *out, const char *text) {
    json_t *string = json_string(text);
    if (!string) {
        char *mended = copy_of(span_of(text));
        make_utf8(mended);
        string = json_string(mended);
        g_free(mended);
    }
    if (json_dump_callback(string, add_dumped, out, JSON_ENCODE_ANY) != 0)
        stop_for_memory();
    json_decref(string);
}

static void add_value(GString *out, const sheet_column *column, size_t row) {
    if (column->kind == CELL_TEXT && text_at(column, row)) {
        add_string(out, text_at(column, row));
        return;
    }
    bool quoted = !holds_numbers(column);
    char *start = room_after(out, LONGEST_CELL + 2), *cell = start + quoted;
    char *end = column->kind == CELL_TEXT ? cell : write_cell(cell, column, row);
    /* JSON has no infinity. */
    if (is_one_of((span){cell, end}, (const char *const[]){"", "inf", "-inf", NULL})) {
        g_string_append(out, "null");
        return;
    }
    if (quoted)
        *start = *end++ = '"';
    out->len += (size_t)(end - start);
}

typedef struct keyed_sheet {
    const sheet *table;
    GString **keys; /* all that comes before each column's value */
} keyed_sheet;

static keyed_sheet with_keys(const sheet *table) {
    keyed_sheet keyed = {table, allocate(table->column_count, sizeof(GString *))};
    for (size_t i = 0; i < table->column_count; i++) {
        keyed.keys[i] = g_string_new(i ? ", " : "");
        add_string(keyed.keys[i], table->columns[i].name);
        g_string_append(keyed.keys[i], ": ");
    }
    return keyed;
}

static void add_object(GString *out, const keyed_sheet *keyed, size_t row) {
    g_string_append_c(out, '{');
    for (size_t i = 0; i < keyed->table->column_count; i++) {
        append_cell_bytes(out, keyed->keys[i]->str, keyed->keys[i]->len);
        add_value(out, &keyed->table->columns[i], row);
    }
    g_string_append_c(out, '}');
}

static void add_rows(GString *out, const void *keyed, size_t begin, size_t end) {
    for (size_t row = begin; row < end; row++) {
        g_string_append(out, row ? ",\n    " : "\n    ");
        add_object(out, keyed, row);
    }
}

/* Writes what is pending in `text`, then the rows, and leaves the array's end pending. */
static void write_array(destination *out, GString *text, const sheet *table, int threads) {
    g_string_append_c(text, '[');
    write_text(out, text);
    keyed_sheet keyed = with_keys(table);
    write_rows(out, table, add_rows, &keyed, threads);
    g_string_truncate(text, 0);
    g_string_append(text, "\n  ]");
}

void write_json(destination *out, const sheet *summary, bool grouped, const GPtrArray *notices,
                const sheet *tables, size_t table_count, int threads) {
    GString *text = g_string_new("{\n  \"summary\": ");
    if (grouped) {
        write_array(out, text, summary, threads);
    } else {
        keyed_sheet keyed = with_keys(summary);
        add_object(text, &keyed, 0);
    }
    g_string_append(text, ",\n  \"notices\": [");
    for (size_t i = 0; i < notices->len; i++) {
        g_string_append(text, i ? ", " : "");
        add_string(text, notices->pdata[i]);
    }
    g_string_append_c(text, ']');
    for (size_t i = 0; i < table_count; i++) {
        g_string_append_printf(text, ",\n  \"%s\": ", tables[i].name);
        write_array(out, text, &tables[i], threads);
    }
    g_string_append(text, "\n}\n");
    write_text(out, text);
}
