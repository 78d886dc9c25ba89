#include "read/notation.h"

#include <math.h>
#include <stdint.h>

#include "read/dates.h"

enum { AXIS_SAMPLE = 256 };

/* Near 2^53, from where a double cannot hold every whole number. */
static const double HUGE_WHOLE = 1e15;

typedef struct sighting {
    span text;
    size_t line;
} sighting;

/* What one column's cells have shown so far. */
typedef struct survey {
    size_t values;
    bool dates;
    uint32_t formats;      /* a bit for each date format that reads them all */
    decimal_style decimal; /* from the first cell that can be read in only one way */
    sighting doubt;        /* the first that can be read in two */
    sighting first;
    size_t compact_dates; /* like 20200131 */
    size_t huge;          /* whole numbers within a factor of 2 of `origin` */
    bool has_times;
    moment origin;
} survey;

typedef struct surveyor {
    const file_head *file;
    const char *formats[32];
    size_t format_count;
    survey *columns;
    field_kind *kinds;   /* of each column: FIELD_TEXT unless it is read as a number or an axis */
    bool points, commas; /* some cell of the table shows that this is its decimal mark */
} surveyor;

static bool has_one_mark(span text) {
    size_t marks = 0;
    for (const char *at = text.start; at < text.end; at++)
        marks += *at == '.' || *at == ',';
    return marks == 1;
}

static void survey_origin(survey *column, span text, double value) {
    tick whole;
    if (!read_whole_number(text, &whole))
        return;
    column->compact_dates +=
        whole > 18000000 && whole < 22000000 &&
        date_exists((date){(int)(whole / 10000), (int)(whole / 100 % 100), (int)(whole % 100)});
    if (fabs(value) >= HUGE_WHOLE && column->huge == 0)
        column->origin.ticks = whole;
    double ratio = value / (double)column->origin.ticks;
    column->huge += ratio > 0.5 && ratio < 2;
}

static bool survey_number(surveyor *all, survey *column, sighting seen) {
    double with_point = NAN, with_comma = NAN;
    bool point = read_number(seen.text, DECIMAL_POINT, &with_point);
    bool comma = read_number(seen.text, DECIMAL_COMMA, &with_comma);
    if (point != comma) {
        if (!column->decimal)
            column->decimal = point ? DECIMAL_POINT : DECIMAL_COMMA;
        /* An address like 192.168.100.200 says nothing of other columns. */
        *(point ? &all->points : &all->commas) |= has_one_mark(seen.text);
    } else if (point && with_point != with_comma && !column->doubt.line) {
        column->doubt = seen;
    }
    if (point && column->values < AXIS_SAMPLE)
        survey_origin(column, seen.text, with_point);
    return point || comma;
}

static bool survey_date(const surveyor *all, survey *column, sighting seen) {
    uint32_t candidates = column->dates ? column->formats : UINT32_MAX, fitting = 0;
    moment first = {0}, next;
    for (size_t i = 0; i < all->format_count; i++) {
        if (!(candidates >> i & 1) || !read_moment(seen.text, all->formats[i], &next))
            continue;
        if (fitting && next.ticks != first.ticks && !column->doubt.line)
            column->doubt = seen;
        first = next;
        fitting |= 1U << i;
    }
    if (!fitting)
        return false;
    if (!column->dates)
        column->origin = first;
    column->dates = true;
    column->formats = fitting;
    column->has_times |= ticks_past(first.ticks, TICKS_PER_DAY) != 0;
    return true;
}

static bool has_one_format(const survey *column) {
    return (column->formats & (column->formats - 1)) == 0;
}

static bool is_decided(const survey *column) {
    return column->dates ? has_one_format(column) : column->decimal != DECIMAL_UNKNOWN;
}

/* The first cell that can be read decides between dates and numbers. */
static void survey_cell(surveyor *all, size_t index, sighting seen) {
    survey *column = &all->columns[index];
    if ((is_decided(column) && column->values >= AXIS_SAMPLE) ||
        is_missing_in(all->file->options, seen.text))
        return;
    bool may_be_date = all->kinds[index] == FIELD_AXIS && (column->dates || !column->values);
    bool read = may_be_date && survey_date(all, column, seen);
    read = read || (!column->dates && survey_number(all, column, seen));
    if (read && column->values++ == 0)
        column->first = seen;
}

static bool doubts_a_comma(const survey *column) {
    span doubt = column->doubt.text;
    return doubt.start && memchr(doubt.start, ',', span_length(doubt));
}

/* 1.234 is an ordinary number unless something speaks of decimal commas. */
static bool may_have_decimal_commas(const surveyor *all, const survey *column) {
    return all->commas || all->file->table->separator == ';' || doubts_a_comma(column);
}

/* Whether more rows could change how a used column is read. */
static bool needs_more_rows(const surveyor *all) {
    for (size_t i = 0; i < all->file->table->width; i++) {
        const survey *column = &all->columns[i];
        if (all->kinds[i] == FIELD_TEXT || is_decided(column))
            continue;
        if (column->dates || (all->kinds[i] == FIELD_AXIS && column->values == 0))
            return true;
        if (column->doubt.line && !all->file->options->decimal && all->points == all->commas &&
            may_have_decimal_commas(all, column))
            return true;
    }
    return false;
}

static void survey_head(surveyor *all) {
    const layout *table = all->file->table;
    span head = source_head(all->file->input);
    cursor text = {head.start + table->offset, head.end, table->separator, table->line, false};
    memset(all->columns, 0, table->width * sizeof *all->columns);
    for (size_t rows = 1; text.at < text.end; rows++) {
        size_t column = 0, line = text.line;
        if (!table->comments || !starts_comment(text)) {
            do
                survey_cell(all, column, (sighting){take_cell(&text).text, line});
            while (++column < table->width && next_cell(&text));
        }
        take_line(&text);
        bool is_power_of_two = (rows & (rows - 1)) == 0;
        if (rows >= AXIS_SAMPLE && is_power_of_two && !needs_more_rows(all))
            return;
    }
}

static _Noreturn void stop_for_doubt(const surveyor *all, const field *used, sighting seen,
                                     const char *question) {
    stop(BAD_DATA, "%s, line %zu, column \"%s\": \"%s\" %s", all->file->name, seen.line, used->name,
         excerpt_of(seen.text), question);
}

static decimal_style settle_decimal(const surveyor *all, const survey *column, const field *used) {
    if (all->file->options->decimal || column->decimal)
        return all->file->options->decimal ? all->file->options->decimal : column->decimal;
    if (all->points && !all->commas)
        return DECIMAL_POINT;
    if (all->commas && !all->points &&
        (all->file->table->separator == ';' || doubts_a_comma(column)))
        return DECIMAL_COMMA;
    if (!may_have_decimal_commas(all, column))
        return DECIMAL_PLAIN;
    if (column->doubt.line)
        stop_for_doubt(all, used, column->doubt,
                       "is ambiguous: its mark may be a decimal mark or a thousands separator; "
                       "give --decimal point or --decimal comma");
    return DECIMAL_UNKNOWN;
}

static const char *settle_date_format(const surveyor *all, const survey *column,
                                      const field *used) {
    const char *first = all->formats[__builtin_ctz(column->formats)];
    const char *last = all->formats[31 - __builtin_clz(column->formats)];
    const char *advice = first == last ? formatted("give --date-format '%s'", first)
                                       : formatted("give --date-format '%s' or '%s'", first, last);
    if (strstr(first, "%y") && first != all->file->options->date_format)
        stop_for_doubt(all, used, column->first,
                       formatted("is ambiguous: its year has two digits; %s to read 69 to 99 as "
                                 "1969 to 1999 and the others as 2000 to 2068",
                                 advice));
    if (first != last && first != all->file->options->date_format &&
        (column->doubt.line || !head_is_everything(all->file->input)))
        stop_for_doubt(all, used, column->doubt.line ? column->doubt : column->first,
                       formatted("is ambiguous: the day or the month may come first; %s", advice));
    return first;
}

static axis axis_of(const surveyor *all, const survey *column, const field *used,
                    const char *date_format) {
    size_t sampled = MIN(column->values, (size_t)AXIS_SAMPLE);
    if (date_format) {
        axis times = {column->has_times ? AXIS_TIME : AXIS_DATE, column->origin.ticks,
                      column->origin.zoned};
        times.kind = date_format == TIME_OF_DAY ? AXIS_CLOCK : times.kind;
        times.origin -= ticks_past(times.origin, TICKS_PER_SECOND);
        return times;
    }
    if (sampled > 1 && column->compact_dates == sampled && !all->file->options->date_format)
        stop_for_doubt(all, used, column->first,
                       "is ambiguous: it may be a date or a number; give --date-format '%Y%m%d' or "
                       "--date-format none");
    /* An origin would cost precision to numbers that are far smaller than it. */
    return 2 * column->huge > sampled ? (axis){AXIS_WHOLE, column->origin.ticks, false} : (axis){0};
}

static void list_date_formats(surveyor *all) {
    const char *given = all->file->options->date_format;
    if (!given) {
        memcpy(all->formats, DATE_FORMATS, DATE_FORMAT_COUNT * sizeof *DATE_FORMATS);
        all->format_count = DATE_FORMAT_COUNT;
    } else if (!same(given, "none")) {
        /* Targets and serial times may be in ISO 8601 whatever x is in. */
        all->formats[all->format_count++] = given;
        all->formats[all->format_count++] = YEAR_FIRST;
    }
}

void settle_notations(const file_head *file, field *fields, const size_t *columns, size_t count,
                      notation *notations) {
    surveyor all = {.file = file};
    list_date_formats(&all);
    NEW(all.columns, file->table->width);
    NEW(all.kinds, file->table->width);
    for (size_t i = 0; i < file->table->width; i++)
        all.kinds[i] = FIELD_TEXT;
    for (size_t i = 0; i < count; i++)
        if (fields[i].kind <= FIELD_AXIS && all.kinds[columns[i]] != FIELD_AXIS)
            all.kinds[columns[i]] = fields[i].kind;
    do
        survey_head(&all);
    while (needs_more_rows(&all) && extend_head(file->input));

    for (size_t i = 0; i < count; i++) {
        field *used = &fields[i];
        const survey *column = &all.columns[columns[i]];
        if (used->kind > FIELD_AXIS)
            continue;
        bool dates = column->dates && used->kind == FIELD_AXIS;
        notations[i] = dates ? (notation){.date_format = settle_date_format(&all, column, used)}
                             : (notation){.decimal = settle_decimal(&all, column, used)};
        if (used->kind == FIELD_AXIS && !used->has_axis)
            used->axis = axis_of(&all, column, used, notations[i].date_format);
        used->has_axis = true;
        /* An earlier file has settled the axis, and what does not lie on it is a bad cell. */
        if (is_temporal(&used->axis) != dates)
            notations[i].date_format = dates ? NULL : YEAR_FIRST;
    }
    release(all.columns);
    release(all.kinds);
}
