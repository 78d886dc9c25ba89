#define _GNU_SOURCE
#include "read/rows.h"

#include <math.h>

#include "read/dates.h"
#include "support/decimal.h"

static void grow_chunk(const row_plan *plan, chunk *rows) {
    if (!rows->fields) {
        NEW(rows->fields, rows->field_count = plan->field_count);
        RESIZE(rows->batch, plan->plain.count);
    }
    rows->capacity = 2 * rows->capacity + BATCH;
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
        g_free(rows->fields[i].numbers);
        g_free((void *)rows->fields[i].texts);
        g_free(rows->fields[i].ticks);
    }
    g_free(rows->fields);
    g_free(rows->batch);
    g_free(rows->strings);
    g_clear_pointer(&rows->marks, g_array_unref);
}

static __attribute__((noinline)) bool read_shown_number(const use *how, span text,
                                                        field_values *values, double *value) {
    affixed parts;
    if (!read_affixed(text, how->notation.decimal, value, &parts) ||
        !suits_unit(&how->notation, *value, &parts))
        return false;
    for (size_t kind = 0; kind < AFFIX_COUNT; kind++)
        if (parts.has[kind] && !values->affixed[kind].start)
            values->affixed[kind] = text;
    return true;
}

static inline bool read_value(const row_plan *plan, const use *how, span text, field_values *values,
                              double *value, tick *exact) {
    const axis *scale = &how->field->axis;
    moment when;
    *exact = NO_TICK;
    *value = NAN;
    if (is_declared_missing(plan->options, text))
        return true;
    if (how->notation.date_format) {
        if (read_moment(text, how->notation.date_format, &when) && when.zoned == scale->zoned) {
            *value = position_on(scale, *exact = when.ticks);
            return true;
        }
    } else if (scale->kind == AXIS_WHOLE && read_whole_number(text, exact)) {
        *value = position_on(scale, *exact);
        return true;
    } else if ((!how->notation.unit && read_number(text, how->notation.decimal, value)) ||
               (has_digit(text) && read_shown_number(how, text, values, value))) {
        if (scale->kind == AXIS_WHOLE)
            *value -= (double)scale->origin;
        return true;
    }
    *value = NAN;
    return is_missing(text) || (how->field->kind == FIELD_NUMBER && read_truth(text, value));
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

static inline __attribute__((always_inline)) void
store_cell(parser *state, size_t row, const use *uses, span text, bool quoted) {
    const char *string = NULL;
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
            good = read_value(state->plan, how, text, values, &values->numbers[row], &exact);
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
            store_cell(state, row, column->uses, next.text, next.quoted);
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

/* The header again, as in files that were joined; the fence under a table copied from a page; or
 * the end mark of DOS. */
static bool is_decoration(const row_plan *plan, cursor start) {
    span line = take_line(&start);
    skip_prefix(&line, "\uFEFF");
    bool known = skip_prefix(&line, "```") || skip_prefix(&line, "\x1A") ||
                 (plan->table.header && skip_prefix(&line, plan->table.header));
    return known && line.start == line.end;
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
    } else if (!plan->table.is_dataset && (filled == 0 || is_decoration(plan, start))) {
        return false;
    } else if (state->bad_use) {
        *problem =
            formatted(", column \"%s\": \"%s\" %s", state->bad_use->field->name,
                      excerpt_of(state->bad_text), fault_of(state->bad_use, state->bad_text));
    } else if (filled > width || (is_short && plan->table.separator == ' ')) {
        *problem = formatted(" has %zu cells, but the table has %zu columns: \"%s\" (see "
                             "--separator and --skip)",
                             filled, width, excerpt_of(take_line(&start)));
    } else if (current.cells > MAX(width, plan->table.usual_cells)) {
        count_oddity(state->rows, LONG_ROW, line);
    } else if (is_short) {
        count_oddity(state->rows, SHORT_ROW, line);
        for (size_t column = current.cells; column < width; column++)
            store_cell(state, state->rows->rows, plan->columns[column].uses, span_of(""), false);
    }
    return !*problem;
}

/* A row that calls itself a total, as no row above it does, or a lone cell of words. */
static bool is_footer(const row_plan *plan, cursor row, const char *block) {
    static const char *const WORDS[] = {"total", "totals", "total:",  "grand total",
                                        "sum",   "mean",   "average", NULL};
    const char *start = row.at;
    bool is_alone = plan->table.width > 1 && count_filled(row) == 1;
    span label = take_cell(&row).text;
    if (is_one_of(label, WORDS))
        return !memmem(block, (size_t)(start - block), label.start, span_length(label));
    return is_alone && (g_ascii_isalpha(*label.start) || *label.start == '*') && !row.bad_quotes &&
           !is_missing(label) && !date_format_of(label) &&
           !memchr(label.start, '"', span_length(label));
}

/* Ends the text before the footer rows at its end, and gives their number. */
static size_t cut_footer(const row_plan *plan, cursor *text) {
    enum { MOST_ROWS = 20 };
    size_t rows = 0;
    for (cursor last = *text; rows < MOST_ROWS; rows++) {
        last.at = last.end = text->end;
        while (last.at > text->at &&
               (last.at[-1] == text->separator || strchr(" \r\n\x1A", last.at[-1])))
            last.at--;
        if (last.at == text->at)
            break;
        while (last.at > text->at && !is_line_end(last.at[-1]))
            last.at--;
        if (!is_footer(plan, last, text->at))
            break;
        text->end = last.at;
    }
    return rows;
}

static void clear_chunk(const row_plan *plan, size_t bytes, chunk *rows) {
    rows->rows = 0;
    rows->marks = rows->marks ? g_array_set_size(rows->marks, 0)
                              : g_array_new(FALSE, FALSE, sizeof(line_mark));
    rows->problem = NULL;
    memset(rows->oddities, 0, sizeof rows->oddities);
    for (size_t i = 0; i < rows->field_count; i++)
        memset(rows->fields[i].affixed, 0, sizeof rows->fields[i].affixed);
    if (plan->has_texts)
        RESIZE(rows->strings, bytes + 2);
}

/* False unless each cell is read just as take_record would. */
static bool read_batch_column(parser *state, const column_plan *column, const span *cells,
                              size_t count) {
    size_t first = state->rows->rows;
    uint64_t unread = UINT64_MAX >> (BATCH - count);
    double *values = NULL;
    if (column->quick_mark) {
        values = &state->rows->fields[column->quick_field].numbers[first];
        unread &= read_plain_numbers(cells, count, column->quick_mark, values);
    }
    for (; unread; unread &= unread - 1) {
        size_t i = (size_t)__builtin_ctzll(unread);
        span text = trimmed(cells[i]);
        if (values &&
            read_decimal(text.start, text.end, column->quick_mark, &values[i]) == text.end)
            continue;
        bool is_only_blanks = text.start == text.end && cells[i].start != cells[i].end;
        if (is_only_blanks || state->plan->table.separator == ' ')
            return false;
        store_cell(state, first + i, column->uses, text, false);
    }
    return !state->bad_use;
}

/* Takes the short cut for as long as it lasts. Gives the number of rows, at least 1, that must then
 * be taken one by one. */
static size_t take_batches(parser *state, cursor *text) {
    const row_plan *plan = state->plan;
    chunk *rows = state->rows;
    for (size_t count = BATCH; count == BATCH; rows->rows += count) {
        if (rows->rows + BATCH > rows->capacity)
            grow_chunk(plan, rows);
        cursor after = *text;
        char *strings_end = state->strings_end;
        count = find_plain_rows(&plan->plain, &after, rows->batch);
        for (size_t i = 0; count && i < plan->plain.count; i++) {
            if (!read_batch_column(state, plan->used[i], rows->batch[i], count)) {
                state->strings_end = strings_end;
                return count;
            }
        }
        *text = after;
    }
    return 1;
}

/* Takes a record of any kind. False if it makes no row. */
static bool take_row(parser *state, cursor *text) {
    const row_plan *plan = state->plan;
    chunk *rows = state->rows;
    if (*text->at == '#' && plan->table.comments && starts_comment(*text)) {
        count_oddity(rows, COMMENT, text->line);
        take_line(text);
        return false;
    }
    if (rows->rows == rows->capacity)
        grow_chunk(plan, rows);
    const char *start = text->at;
    size_t line = text->line;
    state->bad_use = NULL;
    record current = take_record(state, text);
    bool kept = (current.cells == plan->table.width && current.has_text && !state->bad_use &&
                 !text->bad_quotes) ||
                keep_odd_record(state, current, start, line, text);
    rows->rows += kept;
    end_line(text);
    return kept;
}

/* Clearing the codes afterwards leaves the short cut open to files that have them. */
static void finish_numbers(const use *how, field_values *values, size_t rows) {
    for (const double *code = how->codes; how->codes && code < how->codes + how->code_count; code++)
        for (size_t row = 0; row < rows; row++)
            values->numbers[row] = values->numbers[row] == *code ? NAN : values->numbers[row];
    values->range = range_of(values->numbers, rows);
}

void parse_rows(const row_plan *plan, span block, bool ends_file, chunk *into) {
    clear_chunk(plan, span_length(block), into);
    parser state = {plan, into, into->strings, .bad_use = NULL};
    cursor text = {block.start, block.end, plan->table.separator, 0, false};
    size_t footer_rows = ends_file && !plan->table.is_dataset ? cut_footer(plan, &text) : 0;

    for (size_t expected_line = SIZE_MAX, one_by_one = 1; text.at < text.end;) {
        size_t line = into->lines = text.line;
        if (take_row(&state, &text)) {
            if (line != expected_line)
                g_array_append_vals(into->marks, &(line_mark){into->rows - 1, line, plan->file}, 1);
            expected_line = line + 1;
        } else if (into->problem) {
            return;
        }
        if (one_by_one > 1) {
            one_by_one--;
        } else if (plan->plain.count && text.line == expected_line &&
                   text.at - block.start >= LOOK_BACK) {
            one_by_one = take_batches(&state, &text);
            expected_line = text.line;
        }
    }
    into->lines = text.line;
    into->oddities[FOOTER] = (tally){footer_rows, text.line};
    for (size_t i = 0; i < into->field_count; i++)
        if (holds_plain_numbers(&plan->fields[i]))
            finish_numbers(&plan->uses[i], &into->fields[i], into->rows);
}

const char *place_of_row(const GArray *marks, size_t row) {
    const line_mark *mark = &g_array_index(marks, line_mark, marks->len - 1);
    while (mark->row > row)
        mark--;
    return formatted("%s, line %zu", mark->file, mark->line + (row - mark->row));
}
