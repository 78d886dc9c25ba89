/* The first rows are split with each separator in turn, and each cell is called missing, a value
 * or text. Columns that mostly hold values then tell data from headings. */
#include "read/layout.h"

#include <ctype.h>
#include <limits.h>

#include "read/dates.h"

enum { SAMPLE_ROWS = 200, SAMPLE_CELLS = 200000, FEWEST_SAMPLE_ROWS = 20 };
#define NO_ROW ((size_t)-1)

/* The earlier one wins a tie: a comma may be a decimal mark, and a blank may be anywhere. */
static const char SEPARATORS[] = "\t;|, ";

typedef enum content { MISSING, VALUE, TEXT } content;

typedef struct row {
    cursor start, after;
    span comment;      /* the comment just above, after its # */
    content *contents; /* of each cell */
    size_t width;
    size_t filled; /* the width without empty cells at the end */
    size_t values;
    bool bad_quotes;
} row;

typedef struct sample {
    char separator;
    row *rows;
    size_t count;
    bool cut_short;   /* the text ended before the sample was full */
    size_t width;     /* the commonest among rows with values */
    bool *has_values; /* of each column */
    size_t value_columns;
    size_t first_full; /* the first row that is plainly data */
    size_t heading;    /* the nearest row above it that names every column of values */
    size_t score;
} sample;

bool starts_comment(cursor text) {
    if (*text.at != '#')
        return false;
    cursor line = text;
    text.end = take_line(&line).end; /* a quote in a comment ends with it */
    return !is_missing(take_cell(&text).text);
}

static content content_of(span text, char separator) {
    double value;
    if (is_missing(text))
        return MISSING;
    if (read_number(text, DECIMAL_POINT, &value) || read_number(text, DECIMAL_COMMA, &value))
        return VALUE;
    /* A blank between a date and its time is no sign of a separator. */
    const char *format = date_format_of(text);
    return format && !(format == TIME_OF_DAY && separator == ' ') ? VALUE : TEXT;
}

static row take_row(cursor *text) {
    row found = {.start = *text};
    do {
        span next = take_cell(text).text;
        content kind = content_of(next, text->separator);
        PUSH(found.contents, found.width, kind);
        found.values += kind == VALUE;
        found.filled = next.start < next.end ? found.width : found.filled;
    } while (found.width <= MOST_COLUMNS && next_cell(text));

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
    while (text.start < text.end && !isalpha((unsigned char)*text.start))
        text.start++;
    return text.start < text.end;
}

static void take_rows(sample *rows, cursor text, bool comments) {
    span comment = {0};
    size_t cells = 0;
    while (text.at < text.end && rows->count < SAMPLE_ROWS && cells < SAMPLE_CELLS) {
        if (is_line_end(*text.at) || (comments && starts_comment(text))) {
            span line = take_line(&text);
            if (has_words(line))
                comment = (span){line.start + 1, line.end};
            continue;
        }
        row next = take_row(&text);
        next.comment = comment;
        if (next.filled == 0) {
            release(next.contents);
            continue;
        }
        PUSH(rows->rows, rows->count, next);
        cells += next.width;
        comment = (span){0};
    }
    rows->cut_short = rows->count < FEWEST_SAMPLE_ROWS && cells < SAMPLE_CELLS;
}

static size_t commonest_width(const sample *rows) {
    size_t width = 0, most = 0;
    for (size_t i = 0; i < rows->count; i++) {
        size_t count = 0;
        for (size_t j = i; j < rows->count; j++)
            count += rows->rows[j].values && rows->rows[j].width == rows->rows[i].width;
        if (count > most) {
            most = count;
            width = rows->rows[i].width;
        }
    }
    return width;
}

static content content_at(const row *line, size_t column) {
    return column < line->width ? line->contents[column] : MISSING;
}

static void find_value_columns(sample *rows) {
    NEW(rows->has_values, rows->width);
    for (size_t column = 0; column < rows->width; column++) {
        size_t counts[TEXT + 1] = {0};
        for (size_t i = 0; i < rows->count; i++)
            counts[content_at(&rows->rows[i], column)] += rows->rows[i].values > 0;
        rows->has_values[column] = counts[VALUE] && counts[VALUE] >= counts[TEXT];
        rows->value_columns += rows->has_values[column];
    }
}

/* How many of the row's cells in the columns of values have this content. */
static size_t count_in(const sample *rows, size_t index, content wanted) {
    size_t count = 0;
    for (size_t column = 0; column < rows->width; column++)
        count += rows->has_values[column] && content_at(&rows->rows[index], column) == wanted;
    return count;
}

static bool is_heading(const sample *rows, size_t index) {
    const row *line = &rows->rows[index];
    /* A first column of row numbers often has no name. */
    bool unnamed = rows->has_values[0] && line->contents[0] == MISSING && rows->value_columns > 1;
    return count_in(rows, index, TEXT) + unnamed == rows->value_columns &&
           (rows->separator != ' ' || line->width == rows->width);
}

static size_t first_row_with(const sample *rows, size_t values) {
    for (size_t i = 0; i < rows->count; i++)
        if (count_in(rows, i, TEXT) == 0 && count_in(rows, i, VALUE) >= values)
            return i;
    return NO_ROW;
}

static sample sample_with(cursor text, char separator, bool comments) {
    sample rows = {.separator = text.separator = separator, .heading = NO_ROW};
    take_rows(&rows, text, comments);
    rows.width = commonest_width(&rows);
    find_value_columns(&rows);
    if (rows.value_columns == 0)
        return rows;

    rows.first_full = first_row_with(&rows, MIN(rows.value_columns, 2));
    if (rows.first_full == NO_ROW)
        for (rows.first_full = 0; rows.rows[rows.first_full].values == 0;)
            rows.first_full++;
    for (size_t i = 0; i < rows.first_full; i++)
        rows.heading = is_heading(&rows, i) ? i : rows.heading;

    for (size_t i = 0; i < rows.count; i++)
        rows.score += MIN(rows.rows[i].values, 2) * (rows.heading == NO_ROW ? 1 : 2);
    return rows;
}

static sample best_sample(cursor text, char separator, bool comments) {
    if (separator)
        return sample_with(text, separator, comments);
    sample best = {.cut_short = true};
    for (const char *next = SEPARATORS; *next; next++) {
        if (*next != ',' && !memchr(text.at, *next, (size_t)(text.end - text.at)))
            continue;
        /* One column is comma-separated, so that 1,5 is always two. */
        sample rows = sample_with(text, *next, comments);
        if ((rows.score > best.score && rows.width > 1) ||
            (*next == ',' && (rows.score > best.score || best.score == 0)))
            best = rows;
    }
    return best;
}

static char **names_in(cursor text, size_t *count) {
    char **names = NULL;
    *count = 0;
    do {
        cell next = take_cell(&text);
        while (next.text.start < next.text.end && *count == 0 && *next.text.start == '#')
            next.text.start++;
        next.text = without_spaces(next.text);
        char *name = allocate(span_length(next.text) + 1, 1);
        unquote(next, name);
        PUSH(names, *count, name);
    } while (*count <= MOST_COLUMNS && next_cell(&text));
    return names;
}

/* Highest for the row with the wanted name, and lowest for one of units or of groups. */
static int merit_as_header(const row *line, const char *wanted_name) {
    size_t count;
    char **names = names_in(line->start, &count);
    int merit = 0;
    for (size_t i = 0; i < count; i++) {
        if (wanted_name && same_but_for_case(names[i], wanted_name))
            return 1;
        if ((i < line->filled && strchr("([-", names[i][0])) ||
            (i > 0 && names[i][0] && same(names[i], names[i - 1])))
            merit--;
    }
    return merit;
}

static size_t choose_heading(const sample *rows, const char *wanted_name, size_t *headings) {
    size_t best = rows->heading;
    int best_merit = INT_MIN;
    for (size_t i = rows->heading; i != NO_ROW && is_heading(rows, i); i--) {
        int merit = merit_as_header(&rows->rows[i], wanted_name);
        if (merit > best_merit) {
            best = i;
            best_merit = merit;
        }
        ++*headings;
    }
    return best;
}

/* The row of names, or NO_ROW, and the first row of data. */
typedef struct placing {
    size_t header, data;
    const char *notice;
} placing;

static placing place_under_heading(const sample *rows, const char *wanted_name) {
    size_t headings = 0;
    placing place = {choose_heading(rows, wanted_name, &headings), rows->heading + 1, NULL};
    while (count_in(rows, place.data, TEXT) && !count_in(rows, place.data, VALUE) &&
           !rows->rows[place.data].bad_quotes && place.data < rows->first_full) {
        place.data++;
        headings++;
    }
    if (headings > 1)
        place.notice = formatted("%zu rows look like headings: the names are from line %zu and "
                                 "the data start on line %zu",
                                 headings, rows->rows[place.header].start.line,
                                 rows->rows[place.data].start.line);
    return place;
}

/* The names may be partly numbers, as in year,2019,2020, or absent. */
static placing place_without_heading(const sample *rows) {
    size_t data = rows->first_full;
    while (data > 0 && !count_in(rows, data - 1, TEXT) &&
           (rows->rows[data - 1].width == rows->width || count_in(rows, data - 1, VALUE)))
        data--;
    const row *above = data > 0 ? &rows->rows[data - 1] : NULL;
    bool is_title = !above || (above->filled < 2 && rows->width > 1) ||
                    (rows->separator == ' ' && above->width > rows->width && !above->values);
    if (is_title)
        return (placing){NO_ROW, data, NULL};
    const char *notice = formatted("line %zu holds numbers, but its text makes it the header; "
                                   "--header no reads it as data",
                                   above->start.line);
    return (placing){data - 1, data, above->values ? notice : NULL};
}

static placing place_table(const sample *rows, header_choice header, const char *wanted_name) {
    if (header != HEADER_FOUND)
        return header == HEADER_YES ? (placing){0, 1, NULL} : (placing){NO_ROW, 0, NULL};
    /* With no values in sight, what is wrong is best said of a cell. */
    if (rows->value_columns == 0)
        return (placing){0, 1, NULL};
    return rows->heading == NO_ROW ? place_without_heading(rows)
                                   : place_under_heading(rows, wanted_name);
}

/* numpy.savetxt writes the names in a comment. */
static void take_names_from_comment(layout *table, const row *first) {
    cursor text = {first->comment.start, first->comment.end, table->separator, 0, false};
    size_t count;
    char **names = names_in(text, &count);
    if (count == table->width)
        table->names = names;
}

/* R's write.table gives its quoted row names no heading. */
static void allow_for_row_names(layout *table, const sample *rows, const row *first) {
    if (table->width + 1 != rows->width || *first->start.at != '"' || table->header[0] != '"')
        return;
    RESIZE(table->names, ++table->width);
    memmove(table->names + 1, table->names, (table->width - 1) * sizeof *table->names);
    table->names[0] = formatted("%s", "");
}

static layout layout_of(const sample *rows, placing place, span head, header_choice header) {
    layout table = {.separator = rows->separator, .width = rows->width, .notice = place.notice};
    const row *first = &rows->rows[place.data];
    cursor start = first->start;
    if (place.header != NO_ROW) {
        start = first[-1].after; /* what starts with # below the header may be meant as data */
        cursor names = rows->rows[place.header].start;
        table.names = names_in(names, &table.width);
        table.header = copy_of(take_line(&names));
        allow_for_row_names(&table, rows, first);
    } else if (first->comment.start && header == HEADER_FOUND) {
        take_names_from_comment(&table, first);
    }
    table.width = table.width ? table.width : first->width;
    table.usual_cells = rows->width;
    table.offset = (size_t)(start.at - head.start);
    table.line = start.line;
    return table;
}

layout find_layout(source *input, const char *file, const file_options *options,
                   const char *wanted_name) {
    span head;
    sample rows;
    bool comments;
    do {
        head = source_head(input);
        cursor text = {.at = head.start, .end = head.end, .line = 1};
        while (text.line <= options->skip && text.at < text.end)
            take_line(&text);
        comments = !options->no_comments;
        rows = best_sample(text, options->separator, comments);
    } while (rows.cut_short && extend_head(input));

    if (rows.value_columns == 0 && memchr(head.start, '\0', span_length(head)))
        stop(BAD_DATA, "%s is not UTF-8 text; if it is UTF-16, give --encoding UTF-16LE", file);
    if (rows.count == 0)
        stop(BAD_DATA, "%s is empty%s", file,
             head.start < head.end ? ", but for blank, skipped or comment lines" : "");
    placing place = place_table(&rows, options->header, wanted_name);
    if (place.data >= rows.count)
        stop(BAD_DATA, "%s has no rows of data%s", file,
             comments && memchr(head.start, '#', span_length(head))
                 ? "; --comments no reads the lines that start with #"
                 : "");

    layout table = layout_of(&rows, place, head, options->header);
    if (table.width > MOST_COLUMNS || rows.width > MOST_COLUMNS)
        stop(BAD_DATA, "%s has more than the limit of %d columns", file, MOST_COLUMNS);
    table.comments = comments;
    return table;
}
