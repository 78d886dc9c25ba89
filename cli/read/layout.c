#include "read/layout.h"

#include <limits.h>

#include "read/numeric_names.h"

static char **names_in(cursor text, size_t *count) {
    GPtrArray *names = g_ptr_array_new();
    do {
        cell next = take_cell(&text);
        while (next.text.start < next.text.end && names->len == 0 && *next.text.start == '#')
            next.text.start++;
        next.text = without_spaces(next.text);
        char *name = allocate(span_length(next.text) + 1, 1);
        unquote(next, name);
        g_ptr_array_add(names, name);
    } while (names->len <= MOST_COLUMNS && next_cell(&text));
    *count = names->len;
    return (char **)g_ptr_array_free(names, FALSE);
}

/* Highest for the row with the wanted name, and lowest for one of units or of groups. */
static int merit_as_header(const sample_row *line, const char *wanted_name) {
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
    const sample_row *above = data > 0 ? &rows->rows[data - 1] : NULL;
    bool is_title = !above || (above->filled < 2 && rows->width > 1) ||
                    (above->values && above->width < rows->width) ||
                    (rows->separator == ' ' && above->width > rows->width && !above->values);
    if (is_title)
        return (placing){NO_ROW, data, NULL};
    const char *notice = formatted("line %zu holds numbers, but its text makes it the header; "
                                   "--header no reads it as data",
                                   above->start.line);
    return (placing){data - 1, data, above->values ? notice : NULL};
}

/* numpy.savetxt writes the names in a comment. NULL if the row has none above it. */
static char **names_in_comment(const sample *rows, size_t index) {
    span comment = rows->rows[index].comment;
    size_t count = 0;
    char **names =
        comment.start
            ? names_in((cursor){comment.start, comment.end, rows->separator, 0, false}, &count)
            : NULL;
    return count == rows->width ? names : NULL;
}

static _Noreturn void stop_for_header(const sample *rows, size_t index, const char *file) {
    cursor start = rows->rows[index].start;
    size_t line = start.line;
    const char *skip = index ? formatted("--skip %zu ", line - 1) : "";
    stop(BAD_DATA,
         "%s, line %zu: \"%s\" is ambiguous: it may be the header or a row of data; give "
         "%s--header yes or %s--header no",
         file, line, excerpt_of(take_line(&start)), skip, skip);
}

/* A header of numbers passes for the first row of data, or lies just above it. NO_ROW if none. */
static size_t find_numeric_header(const sample *rows, const char *file, const char *wanted_name) {
    size_t first = rows->first_full;
    if (first > 0 && count_in(rows, first - 1, TEXT) &&
        role_of_row(rows, first - 1, wanted_name) == HOLDS_NAMES)
        return first - 1;
    row_role role = role_of_row(rows, first, wanted_name);
    if (role == HOLDS_NAMES)
        return first;
    /* Such a row has no say once a row with text is the header. */
    bool is_named =
        rows->heading == NO_ROW && place_without_heading(rows).header != NO_ROW &&
        rows->rows[place_without_heading(rows).header].filled >= rows->rows[first].filled;
    if (role == HOLDS_EITHER && !is_named && !names_in_comment(rows, first))
        stop_for_header(rows, first, file);
    return NO_ROW;
}

static placing place_table(const sample *rows, header_choice header, const char *file,
                           const char *wanted_name) {
    if (header == HEADER_NO)
        return (placing){NO_ROW, 0, NULL};
    /* With no values in sight, what is wrong is best said of a cell. */
    if (header == HEADER_YES || rows->value_columns == 0)
        return (placing){0, 1, NULL};
    size_t names = header == HEADER_FOUND ? find_numeric_header(rows, file, wanted_name) : NO_ROW;
    if (names != NO_ROW)
        return (placing){names, names + 1,
                         formatted("line %zu holds numbers or dates, but unlike those below, so it "
                                   "is the header; --header no reads it as data",
                                   rows->rows[names].start.line)};
    placing place = rows->heading == NO_ROW ? place_without_heading(rows)
                                            : place_under_heading(rows, wanted_name);
    if (rows->passed_over != NO_ROW)
        place.notice = formatted(
            "line %zu holds numbers, but was skipped for the table that starts on line %zu",
            rows->rows[rows->passed_over].start.line, rows->rows[place.header].start.line);
    return place;
}

/* R's write.table gives its quoted row names no heading. */
static void allow_for_row_names(layout *table, const sample *rows, const sample_row *first) {
    if (table->width + 1 != rows->width || *first->start.at != '"' || table->header[0] != '"')
        return;
    RESIZE(table->names, ++table->width);
    memmove(table->names + 1, table->names, (table->width - 1) * sizeof *table->names);
    table->names[0] = formatted("%s", "");
}

static layout layout_of(const sample *rows, placing place, span head, header_choice header) {
    layout table = {.separator = rows->separator, .width = rows->width, .notice = place.notice};
    const sample_row *first = &rows->rows[place.data];
    cursor start = first->start;
    if (place.header != NO_ROW) {
        start = first[-1].after; /* what starts with # below the header may be meant as data */
        cursor names = rows->rows[place.header].start;
        table.names = names_in(names, &table.width);
        table.header = copy_of(take_line(&names));
        allow_for_row_names(&table, rows, first);
    } else if (header != HEADER_NO) {
        table.names = names_in_comment(rows, place.data);
    }
    table.width = table.width ? table.width : first->width;
    table.usual_cells = rows->width;
    table.offset = (size_t)(start.at - head.start);
    table.line = start.line;
    return table;
}

/* Of random bytes, one in ten is a control character that text has no use for. */
static bool is_binary(span head) {
    enum { BYTES_LOOKED_AT = 4096, RARER_THAN = 32 };
    size_t length = MIN(span_length(head), (size_t)BYTES_LOOKED_AT), controls = 0;
    for (const char *at = head.start; at < head.start + length; at++)
        controls += *at == '\0' || ((unsigned char)*at < ' ' && !strchr("\t\n\r\f\x1A\x1B", *at));
    return controls * RARER_THAN > length;
}

static layout layout_of_text(source *input, const char *file, const file_options *options,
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
        rows = take_sample(text, options->separator, comments);
    } while (rows.cut_short && extend_head(input));

    if (!source_is_dataset(input) && !is_surely_a_table(&rows) && is_binary(head))
        stop(BAD_DATA,
             "%s is a binary file, not a table in text; if it is UTF-16 text, give --encoding "
             "UTF-16LE",
             file);
    if (rows.count == 0)
        stop(BAD_DATA, "%s is empty%s", file,
             head.start < head.end ? ", but for blank, skipped or comment lines" : "");
    placing place = place_table(&rows, options->header, file, wanted_name);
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

layout find_layout(source *input, const char *file, const file_options *options,
                   const char *wanted_name) {
    static const file_options OF_DATASETS = {
        .separator = ',', .header = HEADER_YES, .no_comments = true};
    if (!source_is_dataset(input))
        return layout_of_text(input, file, options, wanted_name);
    layout table = layout_of_text(input, file, &OF_DATASETS, NULL);
    table.is_dataset = true;
    table.line = 1; /* so that messages give a row's number */
    return table;
}
