#include "read/sample.h"

#include "read/affixes.h"
#include "read/dates.h"

enum { SAMPLE_ROWS = 200, MOST_SAMPLE_ROWS = 2000, SAMPLE_CELLS = 200000, FEWEST_SAMPLE_ROWS = 20 };

/* The earlier one wins a tie: a comma may be a decimal mark, and a blank may be anywhere. */
static const char SEPARATORS[] = "\t;|, ";

static content content_of(span text, char separator) {
    double value;
    affixed parts;
    if (is_missing(text) || is_spreadsheet_error(text))
        return MISSING;
    if (read_number(text, DECIMAL_POINT, &value))
        return VALUE;
    if (!has_digit(text))
        return TEXT;
    if (read_affixed(text, DECIMAL_COMMA, &value, &parts) ||
        read_affixed(text, DECIMAL_POINT, &value, &parts))
        return VALUE;
    /* A blank between a date and its time is no sign of a separator. */
    const char *format = date_format_of(text);
    return format && !(format == TIME_OF_DAY && separator == ' ') ? VALUE : TEXT;
}

bool starts_comment(cursor text) {
    if (*text.at != '#')
        return false;
    cursor line = text;
    text.end = take_line(&line).end; /* a quote in a comment ends with it */
    span first = take_cell(&text).text;
    if (!is_spreadsheet_error(first))
        return !is_missing(first);

    /* #### may also be a rule, or with blanks the start of a title. */
    size_t counts[TEXT + 1] = {0}, filled = 0;
    while (next_cell(&text)) {
        span next = take_cell(&text).text;
        counts[content_of(next, text.separator)]++;
        filled += next.start < next.end;
    }
    bool is_rule = first.end[-1] == '#';
    if (text.separator == ' ')
        return counts[VALUE] == 0 ||
               (is_rule && (counts[TEXT] || span_length(first) < 3 || text.end[-1] == '#'));
    return is_rule ? filled == 0 : counts[MISSING] + filled == 0;
}

/* Under their names, columns may be numbered (1), (2), … or be in thousands, ($000). */
static bool is_column_label(span text, size_t labels_before) {
    affixed parts;
    tick whole;
    return find_affixes(text, &parts) && parts.has[PARENTHESES] &&
           (is_one_of(parts.digits,
                      (const char *const[]){"000", "1000", "1,000", "1.000", "1 000", NULL}) ||
            (read_whole_number(parts.digits, &whole) && whole == (tick)labels_before + 1));
}

static sample_row take_row(cursor *text) {
    sample_row found = {.start = *text};
    GArray *contents = g_array_new(FALSE, FALSE, sizeof(content));
    size_t labels = 0;
    do {
        span next = take_cell(text).text;
        content kind = content_of(next, text->separator);
        found.width = g_array_append_val(contents, kind)->len;
        found.values += kind == VALUE;
        labels += kind == VALUE && *next.start == '(' && is_column_label(next, labels);
        found.filled = next.start < next.end ? found.width : found.filled;
    } while (found.width <= MOST_COLUMNS && next_cell(text));
    found.contents = (content *)g_array_free(contents, FALSE);

    if (labels == found.values && labels > 0) {
        for (size_t i = 0; i < found.width; i++)
            found.contents[i] = found.contents[i] == VALUE ? TEXT : found.contents[i];
        found.values = 0;
    }
    if (text->bad_quotes) {
        *text = found.start;
        found.width = found.filled = 1;
        found.values = 0;
        found.contents[0] = TEXT;
        found.bad_quotes = true;
    }
    take_line(text);
    found.after = *text;
    return found;
}

static bool has_words(span text) {
    while (text.start < text.end && !g_ascii_isalpha(*text.start))
        text.start++;
    return text.start < text.end;
}

static void take_rows(sample *rows, cursor text, bool comments, size_t most) {
    GArray *taken = g_array_new(FALSE, FALSE, sizeof(sample_row));
    span comment = {0};
    size_t cells = 0;
    while (text.at < text.end && taken->len < most && cells < SAMPLE_CELLS) {
        if (is_line_end(*text.at) || (comments && starts_comment(text))) {
            span line = take_line(&text);
            if (has_words(line))
                comment = (span){line.start + 1, line.end};
            continue;
        }
        sample_row next = take_row(&text);
        next.comment = comment;
        if (next.filled == 0) {
            g_free(next.contents);
            continue;
        }
        g_array_append_val(taken, next);
        cells += next.width;
        comment = (span){0};
    }
    rows->count = taken->len;
    rows->rows = (sample_row *)g_array_free(taken, FALSE);
    rows->cut_short = rows->count < FEWEST_SAMPLE_ROWS && cells < SAMPLE_CELLS;
}

/* A row with one value is as likely a detail of the export, so it counts for less. */
static size_t commonest_width(const sample *rows) {
    size_t width = 0, most = 0;
    for (size_t i = 0; i < rows->count; i++) {
        size_t count = 0;
        if (!rows->rows[i].values || rows->rows[i].width == width)
            continue;
        for (const sample_row *other = &rows->rows[i]; other < rows->rows + rows->count; other++)
            if (other->width == rows->rows[i].width)
                count += other->values > 1 ? 4 : other->values;
        if (count > most) {
            most = count;
            width = rows->rows[i].width;
        }
    }
    return width;
}

static void find_value_columns(sample *rows) {
    NEW(rows->has_values, rows->width);
    for (size_t column = 0; column < rows->width; column++) {
        size_t counts[TEXT + 1] = {0};
        for (size_t i = 0; i < rows->count; i++)
            counts[content_at(&rows->rows[i], column)] +=
                rows->rows[i].values > 0 && rows->rows[i].width == rows->width;
        rows->has_values[column] = counts[VALUE] && counts[VALUE] >= counts[TEXT];
        rows->value_columns += rows->has_values[column];
    }
}

size_t count_in(const sample *rows, size_t index, content wanted) {
    size_t count = 0;
    for (size_t column = 0; column < rows->width; column++)
        count += rows->has_values[column] && content_at(&rows->rows[index], column) == wanted;
    return count;
}

bool is_heading(const sample *rows, size_t index) {
    const sample_row *line = &rows->rows[index];
    /* A first column of row numbers often has no name. */
    bool unnamed = rows->has_values[0] && line->contents[0] == MISSING && rows->value_columns > 1;
    return count_in(rows, index, TEXT) + unnamed == rows->value_columns &&
           (rows->separator != ' ' || line->width == rows->width);
}

static size_t next_full_row(const sample *rows, size_t from) {
    for (size_t i = from; i < rows->count; i++)
        if (count_in(rows, i, TEXT) == 0 && count_in(rows, i, VALUE) >= MIN(rows->value_columns, 2))
            return i;
    return NO_ROW;
}

/* The details of an export may be a small table, of another width, above the header. */
static void pass_over_details(sample *rows) {
    size_t heading = NO_ROW, i = rows->first_full;
    while (i != NO_ROW && rows->rows[i].width != rows->width)
        i = next_full_row(rows, i + 1);
    for (size_t j = 0; i != NO_ROW && j < i; j++) {
        if (!is_heading(rows, j) || rows->rows[j].width != rows->width)
            continue;
        if (j < rows->first_full)
            return;
        heading = j;
    }
    if (heading != NO_ROW) {
        rows->passed_over = rows->first_full;
        rows->first_full = next_full_row(rows, heading);
    }
}

static sample sample_with(cursor text, bool comments, size_t most) {
    sample rows = {.separator = text.separator, .heading = NO_ROW, .passed_over = NO_ROW};
    take_rows(&rows, text, comments, most);
    rows.width = commonest_width(&rows);
    find_value_columns(&rows);
    if (rows.value_columns == 0)
        return rows;

    rows.first_full = next_full_row(&rows, 0);
    pass_over_details(&rows);
    if (rows.first_full == NO_ROW)
        for (rows.first_full = 0; rows.rows[rows.first_full].values == 0;)
            rows.first_full++;
    for (size_t i = 0; i < rows.first_full; i++)
        rows.heading = is_heading(&rows, i) ? i : rows.heading;

    for (size_t i = 0; i < rows.count; i++) {
        size_t values = count_in(&rows, i, VALUE);
        if (!values || (rows.separator == ' ' && rows.rows[i].width != rows.width))
            continue;
        rows.score += MIN(values, 2) * (rows.heading == NO_ROW ? 1 : 2);
        if (count_in(&rows, i, TEXT) == 0) {
            rows.fitting++;
            rows.last_fitting = i;
        }
    }
    return rows;
}

/* Whether all that one separator finds lies above the header that another finds. */
static bool is_preamble_of(const sample *upper, const sample *lower) {
    return upper->fitting && lower->fitting > 1 && lower->value_columns > 1 &&
           lower->heading != NO_ROW &&
           upper->rows[upper->last_fitting].start.at < lower->rows[lower->heading].start.at;
}

static sample best_sample(cursor text, char separator, bool comments, size_t most) {
    text.separator = separator;
    if (separator)
        return sample_with(text, comments, most);
    sample best = {.cut_short = true};
    for (const char *next = SEPARATORS; *next; next++) {
        if (*next != ',' && !memchr(text.at, *next, (size_t)(text.end - text.at)))
            continue;
        text.separator = *next;
        sample rows = sample_with(text, comments, most);
        bool is_better = is_preamble_of(&best, &rows) ||
                         (rows.score > best.score && !is_preamble_of(&rows, &best));
        /* One column is comma-separated, so that 1,5 is always two. */
        if (*next == ',' ? is_better || best.score == 0 : is_better && rows.width > 1)
            best = rows;
    }
    return best;
}

bool is_surely_a_table(const sample *rows) {
    return rows->fitting >= FEWEST_SAMPLE_ROWS ||
           (rows->fitting > 0 && 2 * rows->fitting >= rows->count);
}

/* The word before a blank or a colon, or a sign that starts comments in other programs. */
static span mark_of(span line) {
    span mark = {line.start, line.start};
    while (mark.end < line.end && g_ascii_isalpha(*mark.end))
        mark.end++;
    if (mark.end == mark.start) {
        while (mark.end < line.end && *mark.end == *line.start && strchr("%!*/", *line.start))
            mark.end++;
        return mark;
    }
    return mark.end == line.end || strchr(" \t:", *mark.end) ? mark
                                                             : (span){line.start, line.start};
}

static bool is_same_mark(span a, span b) {
    if (!g_ascii_isalpha(*a.start))
        return *a.start == *b.start;
    return span_length(a) == span_length(b) && memcmp(a.start, b.start, span_length(a)) == 0;
}

/* Passes the first lines if several start alike, as with HDR. Gives the last, after its mark. */
static span pass_marked_lines(cursor *text) {
    enum { FEWEST_LINES = 3 };
    span mark = {0}, last = {0};
    size_t count = 0;
    for (cursor next = *text; next.at < next.end; *text = next) {
        span line = take_line(&next), own = mark_of(line);
        if (line.start == line.end)
            continue;
        mark = count++ ? mark : own;
        if (span_length(own) == 0 || !is_same_mark(own, mark))
            return count > FEWEST_LINES ? last : (span){0};
        last = (span){own.end, line.end};
    }
    return (span){0};
}

/* Whether a line of the text could be a row of the table, which then has a label there. */
static bool holds_row_of(const sample *table, cursor text) {
    sample one = *table;
    for (text.separator = table->separator; text.at < text.end;) {
        sample_row line = take_row(&text);
        one.rows = &line;
        bool fits = line.filled && (line.width == table->width || line.values > 1) &&
                    count_in(&one, 0, TEXT) == 0;
        g_free(line.contents);
        if (fits)
            return true;
    }
    return false;
}

sample take_sample(cursor text, char separator, bool comments) {
    cursor below = text;
    span last_marked = pass_marked_lines(&below);
    if (last_marked.start) {
        sample rows = best_sample(below, separator, comments, SAMPLE_ROWS);
        cursor marked = {text.at, below.at, .line = text.line};
        if (rows.value_columns > 1 && !holds_row_of(&rows, marked)) {
            rows.rows->comment = rows.rows->comment.start ? rows.rows->comment : last_marked;
            return rows;
        }
    }
    sample rows = best_sample(text, separator, comments, SAMPLE_ROWS);
    bool may_be_preamble =
        rows.count == SAMPLE_ROWS && 4 * rows.fitting < 3 * (rows.count - rows.first_full);
    return may_be_preamble ? best_sample(text, separator, comments, MOST_SAMPLE_ROWS) : rows;
}
