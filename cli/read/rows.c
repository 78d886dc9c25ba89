#define _GNU_SOURCE
#include "read/rows.h"

#include <math.h>

#include "read/dates.h"
#include "support/decimal.h"

/* One field's use of a column. */
typedef struct use {
    const field *field;
    size_t index;
    notation notation;
    const struct use *next;
} use;

typedef struct column_plan {
    const use *uses;
    /* The decimal mark if the column's one use is as plain numbers, and else 0. */
    char quick_mark;
    size_t quick_field;
    size_t unused; /* columns in a row, from this one on */
} column_plan;

struct row_plan {
    const char *file;
    const file_options *options;
    layout table;
    column_plan *columns;
    const field *fields;
    size_t field_count;
    bool has_texts;
};

static char quick_mark_of(const row_plan *plan, const use *only) {
    if (only->next || only->field->kind > FIELD_AXIS || only->field->axis.kind != AXIS_NUMBER ||
        plan->options->missing)
        return 0;
    /* With a mark that no number has, only whole numbers are read quickly. */
    static const char NO_MARK = 1;
    if (only->notation.decimal == DECIMAL_COMMA)
        return plan->table.separator == ',' ? NO_MARK : ',';
    return only->notation.decimal == DECIMAL_UNKNOWN ? NO_MARK : '.';
}

row_plan *plan_rows(const file_head *file, const field *fields, const size_t *columns,
                    const notation *notations, size_t count) {
    row_plan *plan = allocate(1, sizeof *plan);
    *plan = (row_plan){file->name, file->options, *file->table, NULL, fields, count, false};
    size_t width = plan->table.width;
    NEW(plan->columns, width + 1);
    use *uses = allocate(count, sizeof *uses);
    for (size_t i = 0; i < count; i++) {
        column_plan *column = &plan->columns[columns[i]];
        uses[i] = (use){&fields[i], i, notations[i], column->uses};
        *column = (column_plan){&uses[i], quick_mark_of(plan, &uses[i]), i, 0};
        plan->has_texts |= fields[i].kind > FIELD_AXIS;
    }
    for (size_t i = width; i-- > 0;)
        plan->columns[i].unused = plan->columns[i].uses ? 0 : plan->columns[i + 1].unused + 1;
    plan->columns[width].unused = SIZE_MAX;
    return plan;
}

static void grow_chunk(const row_plan *plan, chunk *rows) {
    if (!rows->fields)
        NEW(rows->fields, rows->field_count = plan->field_count);
    rows->capacity = 2 * rows->capacity + 4;
    for (size_t i = 0; i < plan->field_count; i++) {
        if (plan->fields[i].kind > FIELD_AXIS)
            RESIZE(rows->fields[i].texts, rows->capacity);
        else
            RESIZE(rows->fields[i].numbers, rows->capacity);
        if (keeps_ticks(&plan->fields[i]))
            RESIZE(rows->fields[i].ticks, rows->capacity);
    }
}

void discard_chunk(chunk *rows) {
    for (size_t i = 0; i < rows->field_count; i++) {
        release(rows->fields[i].numbers);
        release((void *)rows->fields[i].texts);
        release(rows->fields[i].ticks);
    }
    release(rows->fields);
    release(rows->strings);
    release(rows->marks);
}

static inline bool read_value(const row_plan *plan, const use *how, span text, double *value,
                              tick *exact) {
    const axis *scale = &how->field->axis;
    moment when;
    *exact = NO_TICK;
    *value = NAN;
    if (plan->options->missing && is_missing_in(plan->options, text))
        return true;
    if (how->notation.date_format) {
        if (read_moment(text, how->notation.date_format, &when) && when.zoned == scale->zoned) {
            *value = position_on(scale, *exact = when.ticks);
            return true;
        }
    } else if (scale->kind == AXIS_WHOLE && read_whole_number(text, exact)) {
        *value = position_on(scale, *exact);
        return true;
    } else if (read_number(text, how->notation.decimal, value)) {
        if (scale->kind == AXIS_WHOLE)
            *value -= (double)scale->origin;
        return true;
    }
    *value = NAN;
    return is_missing(text) || (how->field->kind == FIELD_NUMBER && read_truth(text, value));
}

static const char *fault_of(const use *how, span text) {
    const char *format = how->notation.date_format;
    double value;
    moment when;
    if (how->field->kind == FIELD_LABEL)
        return "is not UTF-8; give --encoding, such as --encoding windows-1252";
    if (format && read_moment(text, format, &when))
        return when.zoned ? "has a time zone, unlike the first time"
                          : "has no time zone, unlike the first time";
    if (format)
        return formatted("is not a date in the column's format, %s (see --date-format)", format);
    if (read_number(text, DECIMAL_POINT, &value) || read_number(text, DECIMAL_COMMA, &value))
        return "does not fit the decimal mark of the rows above; if the whole column is written "
               "so, give --decimal point or --decimal comma";
    if (date_format_of(text))
        return how->field->kind == FIELD_AXIS
                   ? "is a date, unlike the rows above, or not in the format given"
                   : formatted("is a date, and %s needs numbers", how->field->option);
    return how->field->kind == FIELD_AXIS
               ? "is not a number or a date (see --missing, --date-format and --skip)"
               : "is not a number (--missing TEXT reads such cells as missing)";
}

typedef struct parser {
    const row_plan *plan;
    chunk *rows;
    char *strings_end;
    const use *bad_use; /* of the record's first bad cell */
    span bad_text;
} parser;

typedef struct record {
    size_t cells;
    bool has_text; /* in a column that is used */
} record;

static inline __attribute__((always_inline)) void store_cell(parser *state, const use *uses,
                                                             span text, bool quoted) {
    const char *string = NULL;
    size_t row = state->rows->rows;
    for (const use *how = uses; how; how = how->next) {
        field_values *values = &state->rows->fields[how->index];
        bool good;
        if (values->texts) {
            if (!string && text.start < text.end) {
                string = state->strings_end;
                state->strings_end = unquote((cell){text, quoted}, state->strings_end);
            }
            values->texts[row] = string ? string : "";
            good = how->field->kind == FIELD_TEXT || is_utf8(values->texts[row]);
        } else {
            tick exact;
            good = read_value(state->plan, how, text, &values->numbers[row], &exact);
            if (values->ticks)
                values->ticks[row] = exact;
        }
        if (!good && !state->bad_use) {
            state->bad_use = how;
            state->bad_text = text;
        }
    }
}

/* Reads a cell that is only a number, perhaps in quotes. Any other is left alone. */
static inline bool take_plain_number(cursor *text, char mark, double *value) {
    const char *start = text->at, *end;
    if (__builtin_expect(*start != ' ' && *start != '"', 1)) {
        end = read_decimal(start, text->end, mark, value);
    } else {
        while (*start == ' ')
            start++;
        bool quoted = *start == '"';
        end = read_decimal(start + quoted, text->end, mark, value);
        if (quoted)
            end = end && *end == '"' ? end + 1 : NULL;
    }
    if (!end || (*end != text->separator && !is_line_end(*end)))
        return false;
    text->at = end;
    return true;
}

/* Fills in the next row, and leaves the cursor at the record's end. */
static inline record take_record(parser *state, cursor *text) {
    const column_plan *columns = state->plan->columns;
    const field_values *fields = state->rows->fields;
    size_t row = state->rows->rows;
    record current = {0};
    do {
        const column_plan *column = &columns[current.cells];
        if (column->quick_mark && take_plain_number(text, column->quick_mark,
                                                    &fields[column->quick_field].numbers[row])) {
            current.has_text = true;
            current.cells++;
        } else if (column->uses) {
            cell next = take_cell(text);
            store_cell(state, column->uses, next.text, next.quoted);
            current.has_text |= next.text.start < next.text.end;
            current.cells++;
        } else {
            current.cells += skip_cells(text, column->unused);
        }
    } while (next_cell(text));
    return current;
}

/* The record's cells, without the empty ones at its end. */
static size_t count_filled(cursor text) {
    size_t cells = 0, filled = 0;
    do {
        cells++;
        filled = span_length(take_cell(&text).text) ? cells : filled;
    } while (next_cell(&text));
    return filled;
}

static void count_oddity(chunk *rows, oddity kind, size_t line) {
    if (rows->oddities[kind].count++ == 0)
        rows->oddities[kind].first_line = line;
}

static bool repeats_header(const row_plan *plan, cursor start) {
    span line = take_line(&start);
    skip_prefix(&line, "\uFEFF");
    return plan->table.header && skip_prefix(&line, plan->table.header) && line.start == line.end;
}

/* Whether a record that is not plain still makes a row. It may set the chunk's problem. */
static bool keep_odd_record(parser *state, record current, const char *at, size_t line,
                            const cursor *end) {
    cursor start = {at, end->end, end->separator, line, false};
    const row_plan *plan = state->plan;
    size_t width = plan->table.width, filled = count_filled(start);
    const char **problem = &state->rows->problem;
    bool is_short = current.cells < width;
    if (end->bad_quotes) {
        *problem = ": a quote is not closed at the end of its cell";
    } else if (filled == 0 || repeats_header(plan, start)) {
        return false;
    } else if (state->bad_use) {
        *problem =
            formatted(", column \"%s\": \"%s\" %s", state->bad_use->field->name,
                      excerpt_of(state->bad_text), fault_of(state->bad_use, state->bad_text));
    } else if (filled > width || (is_short && plan->table.separator == ' ')) {
        *problem = formatted(" has %zu cells, but the table has %zu columns: \"%s\" (see "
                             "--separator and --skip)",
                             filled, width, excerpt_of(take_line(&start)));
    } else if (is_short) {
        count_oddity(state->rows, SHORT_ROW, line);
        for (size_t column = current.cells; column < width; column++)
            store_cell(state, plan->columns[column].uses, span_of(""), false);
    }
    return !*problem;
}

/* Ends the text before a last row that calls itself a total, as no row above it does. */
static bool cut_total(cursor *text) {
    static const char *const WORDS[] = {"total", "totals", "total:", "grand total", "sum", NULL};
    cursor last = *text;
    last.at = text->end;
    while (last.at > text->at && (last.at[-1] == text->separator || strchr(" \r\n", last.at[-1])))
        last.at--;
    while (last.at > text->at && !is_line_end(last.at[-1]))
        last.at--;
    const char *start = last.at;
    span label = take_cell(&last).text;
    if (!is_one_of(label, WORDS) ||
        memmem(text->at, (size_t)(start - text->at), label.start, span_length(label)))
        return false;
    text->end = start;
    return true;
}

static void clear_chunk(const row_plan *plan, size_t bytes, chunk *rows) {
    rows->rows = rows->mark_count = 0;
    rows->problem = NULL;
    memset(rows->oddities, 0, sizeof rows->oddities);
    if (plan->has_texts)
        RESIZE(rows->strings, bytes + 2);
}

void parse_rows(const row_plan *plan, span block, bool ends_file, chunk *into) {
    clear_chunk(plan, span_length(block), into);
    parser state = {plan, into, into->strings, .bad_use = NULL};
    cursor text = {block.start, block.end, plan->table.separator, 0, false};
    bool has_total = ends_file && cut_total(&text);
    size_t expected_line = (size_t)-1;

    while (text.at < text.end) {
        if (*text.at == '#' && plan->table.comments && starts_comment(text)) {
            count_oddity(into, COMMENT, text.line);
            take_line(&text);
            continue;
        }
        if (into->rows == into->capacity)
            grow_chunk(plan, into);
        const char *start = text.at;
        size_t line = text.line;
        state.bad_use = NULL;
        record current = take_record(&state, &text);
        bool plain = current.cells == plan->table.width && current.has_text && !state.bad_use &&
                     !text.bad_quotes;
        if (plain || keep_odd_record(&state, current, start, line, &text)) {
            if (line != expected_line)
                PUSH(into->marks, into->mark_count, (line_mark){into->rows, line, plan->file});
            into->rows++;
            expected_line = line + 1;
        } else if (into->problem) {
            into->lines = line;
            return;
        }
        end_line(&text);
    }
    into->lines = text.line;
    if (has_total)
        count_oddity(into, TOTAL, text.line);
}

const char *place_of_row(const line_mark *marks, size_t mark_count, size_t row) {
    const line_mark *mark = &marks[mark_count - 1];
    while (mark->row > row)
        mark--;
    return formatted("%s, line %zu", mark->file, mark->line + (row - mark->row));
}
