#include "read/survey.h"

#include "read/affixes.h"
#include "read/dates.h"

/* Near 2^53, from where a double cannot hold every whole number. */
static const double HUGE_WHOLE = 1e15;
/* Whoever groups digits does so from here on, if not from 1000. */
static const double ALWAYS_GROUPED = 10000;

/* The text that it lies in does not last. */
static sighting kept(sighting seen) {
    return (sighting){span_of(excerpt_of(seen.text)), seen.line};
}

static size_t count_marks(span text) {
    size_t marks = 0;
    for (const char *at = text.start; at < text.end; at++)
        marks += *at == '.' || *at == ',';
    return marks;
}

static void survey_origin(column_survey *column, span text, double value) {
    tick whole;
    if (!read_whole_number(text, &whole))
        return;
    if (fabs(value) >= HUGE_WHOLE && column->huge == 0)
        column->origin.ticks = whole;
    double ratio = value / (double)column->origin.ticks;
    column->huge += ratio > 0.5 && ratio < 2;
}

/* Those who write $, £ or ¥ first use a decimal point. */
static bool has_english_currency(span text, const affixed *parts) {
    return parts->has[UNIT] && parts->digits.end + parts->has[PARENTHESES] >= text.end &&
           is_one_of(parts->unit, (const char *const[]){"$", "US$", "£", "¥", NULL});
}

static bool survey_number(survey *all, column_survey *column, sighting seen) {
    double with_point = NAN, with_comma = NAN;
    affixed parts;
    bool point = read_affixed(seen.text, DECIMAL_POINT, &with_point, &parts);
    bool comma = read_affixed(seen.text, DECIMAL_COMMA, &with_comma, &parts);
    if (!point && !comma)
        return false;
    bool is_doubtful = point && comma && with_point != with_comma;
    if (is_doubtful && has_english_currency(seen.text, &parts) &&
        memchr(parts.digits.start, ',', span_length(parts.digits)))
        comma = false;

    if (point != comma) {
        if (!column->decimal)
            column->decimal = point ? DECIMAL_POINT : DECIMAL_COMMA;
        /* An address like 192.168.100.200 says nothing of other columns. */
        *(point ? &all->points : &all->commas) |= count_marks(parts.digits) == 1;
    } else if (is_doubtful) {
        column->doubt = column->doubt.line ? column->doubt : kept(seen);
        column->doubt_ends_in_zero |= parts.digits.end[-1] == '0';
    } else {
        column->has_whole = true;
        column->largest_whole = fmax(column->largest_whole, fabs(with_point));
    }
    column->largest = fmax(column->largest, fabs(with_point));
    if (parts.has[UNIT] && !column->unit)
        column->unit = copy_of(parts.unit);
    if (point && column->values < SURVEYED_VALUES)
        survey_origin(column, seen.text, with_point);
    if (column->kind == FIELD_AXIS)
        try_compact_dates(&column->compact, seen.text);
    return true;
}

static bool survey_date(survey *all, column_survey *column, sighting seen) {
    uint64_t candidates = column->dates ? column->formats : UINT64_MAX, fitting = 0;
    moment first = {0}, next;
    for (size_t i = 0; i < all->format_count; i++) {
        if (!(candidates >> i & 1) || !read_moment(seen.text, all->formats[i], &next))
            continue;
        if (fitting && next.ticks != first.ticks && !column->doubt.line)
            column->doubt = kept(seen);
        first = next;
        fitting |= 1ULL << i;
        all->dotted_dates |= !column->dates && strstr(all->formats[i], "%m.%");
    }
    if (!fitting)
        return false;
    if (!column->dates)
        column->origin = first;
    column->dates = true;
    column->formats = fitting;
    column->has_times |= ticks_past(first.ticks, TICKS_PER_DAY) != 0;
    column->pads_months |= span_length(seen.text) > 2 && memcmp(seen.text.end - 3, ".0", 2) == 0;
    return true;
}

static bool is_decided(const column_survey *column) {
    if (column->dates)
        return (column->formats & (column->formats - 1)) == 0;
    return (column->decimal || column->is_typed) && !compact_dates_are_open(&column->compact);
}

/* The first cell that can be read decides between dates and numbers. */
static void survey_cell(survey *all, column_survey *column, cell next, size_t line) {
    sighting seen = {next.text, line};
    if ((is_decided(column) && column->values >= SURVEYED_VALUES) ||
        is_missing_in(all->file.options, seen.text))
        return;
    column->has_cells = true;
    column->is_typed = all->file.table->is_dataset && !next.quoted;
    if (column->is_typed && column->kind == FIELD_TEXT)
        return;
    bool may_be_date = column->kind == FIELD_AXIS && (column->dates || !column->values);
    bool read = may_be_date && survey_date(all, column, seen);
    read = read || (!column->dates && survey_number(all, column, seen));
    if (read && column->values++ == 0)
        column->first = kept(seen);
    if (column->kind == FIELD_NUMBER && !column->values && !column->has_words)
        column->has_words = !read_truth(seen.text, &(double){0}) && !date_format_of(seen.text);
}

static void survey_row(survey *all, cursor *text) {
    const layout *table = all->file.table;
    size_t column = 0, line = text->line;
    if (!table->comments || !starts_comment(*text)) {
        do
            survey_cell(all, &all->columns[column], take_cell(text), line);
        while (++column < table->width && next_cell(text));
    }
    take_line(text);
}

bool doubts_a_comma(const column_survey *column) {
    span doubt = column->doubt.text;
    return doubt.start && memchr(doubt.start, ',', span_length(doubt));
}

/* 950 beside 1.050. Between commas, it takes more than 7 beside 1.234. */
static bool mixes_whole_numbers_in(const survey *all, const column_survey *column) {
    return column->doubt.line && column->has_whole && column->largest_whole < ALWAYS_GROUPED &&
           (all->file.table->separator != ',' || column->doubt_ends_in_zero ||
            column->largest_whole >= 100);
}

/* 1.234 is an ordinary number unless something speaks against it. */
bool may_have_decimal_commas(const survey *all, const column_survey *column) {
    char separator = all->file.table->separator;
    bool is_money = column->unit && !is_percentage(column->unit) && !same(column->unit, "$");
    return all->commas || separator == ';' || doubts_a_comma(column) ||
           mixes_whole_numbers_in(all, column) ||
           (column->doubt.line && (is_money || (all->dotted_dates && separator != ',')));
}

/* Whether more rows could change how a used column is read. */
static bool needs_more_rows(const survey *all) {
    for (size_t i = 0; i < all->file.table->width; i++) {
        const column_survey *column = &all->columns[i];
        if (column->kind == FIELD_TEXT || is_decided(column))
            continue;
        if (column->dates || !column->has_cells || compact_dates_are_open(&column->compact) ||
            (column->kind == FIELD_AXIS && column->values == 0))
            return true;
        if (column->doubt.line && !all->file.options->decimal && all->points == all->commas &&
            may_have_decimal_commas(all, column))
            return true;
    }
    return false;
}

static void list_date_formats(survey *all) {
    const char *given = all->file.options->date_format;
    if (!given) {
        memcpy((void *)all->formats, DATE_FORMATS, DATE_FORMAT_COUNT * sizeof *DATE_FORMATS);
        all->format_count = DATE_FORMAT_COUNT;
        return;
    }
    if (!same(given, "none"))
        all->formats[all->format_count++] = given;
    /* Targets, serial times and a dataset's dates are in ISO 8601 whatever x is in. */
    if (all->format_count || all->file.table->is_dataset)
        all->formats[all->format_count++] = YEAR_FIRST;
}

survey *survey_head(const file_head *file, const field *fields, const size_t *columns,
                    size_t count) {
    const layout *table = file->table;
    survey *all = allocate(1, sizeof *all);
    all->file = *file;
    list_date_formats(all);
    NEW(all->columns, table->width);
    for (size_t i = 0; i < table->width; i++)
        all->columns[i].kind = FIELD_TEXT;
    for (size_t i = 0; i < count; i++)
        if (fields[i].kind <= FIELD_AXIS && all->columns[columns[i]].kind != FIELD_AXIS)
            all->columns[columns[i]].kind = fields[i].kind;

    size_t offset = table->offset, line = table->line, rows = 0;
    do {
        span head = source_head(file->input);
        cursor text = {head.start + offset, head.end, table->separator, line, false};
        if (!head_is_everything(file->input))
            text.end = text.at + whole_records((span){text.at, text.end}, table->separator);
        while (text.at < text.end) {
            survey_row(all, &text);
            if (++rows % SURVEYED_VALUES == 0 && !needs_more_rows(all))
                return all;
        }
        offset = (size_t)(text.at - head.start);
        line = text.line;
    } while (needs_more_rows(all) && extend_head(file->input));
    return all;
}

static bool has_fraction(const double *numbers, size_t count) {
    /* Adding this leaves no room for one. */
    static const double ROUNDER = 0x1.8p52;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        if (islessgreater(numbers[i] + ROUNDER - ROUNDER, numbers[i]))
            return true;
    return false;
}

void survey_block(survey *all, column_survey *column, const double *numbers, size_t count,
                  range extent, cursor block) {
    double largest = fmax(-extent.low, extent.high);
    if (largest >= ALWAYS_GROUPED)
        column->largest_whole = largest;
    if (all->points || column->decimal || column->largest_whole >= ALWAYS_GROUPED)
        return;
    /* Among numbers like 1.050, a 950 would be far larger than any before. */
    bool may_mix = column->has_whole ? column->doubt.line ||
                                           (memchr(block.at, '.', (size_t)(block.end - block.at)) &&
                                            has_fraction(numbers, count))
                                     : largest > 2 * column->largest;
    while (may_mix && block.at < block.end && !all->points)
        survey_row(all, &block);
}
