#include "read/notation.h"

static _Noreturn void stop_for_doubt(const survey *all, const field *used, sighting seen,
                                     const char *question) {
    stop(BAD_DATA, "%s, line %zu, column \"%s\": \"%s\" is ambiguous: %s", all->file.name,
         seen.line, used->name, seen.text.start, question);
}

decimal_style settle_decimal(const survey *all, const column_survey *column, const field *used) {
    if (column->is_typed)
        return DECIMAL_POINT;
    if (all->file.options->decimal || column->decimal)
        return all->file.options->decimal ? all->file.options->decimal : column->decimal;
    if (all->points && !all->commas)
        return DECIMAL_POINT;
    if (all->commas && !all->points &&
        (all->file.table->separator == ';' || doubts_a_comma(column)))
        return DECIMAL_COMMA;
    if (!may_have_decimal_commas(all, column))
        return DECIMAL_PLAIN;
    if (column->doubt.line)
        stop_for_doubt(all, used, column->doubt,
                       "its mark may be a decimal mark or a thousands separator; "
                       "give --decimal point or --decimal comma");
    return DECIMAL_UNKNOWN;
}

static const char *settle_date_format(const survey *all, const column_survey *column,
                                      const field *used) {
    const char *first = all->formats[__builtin_ctzll(column->formats)];
    const char *last = all->formats[63 - __builtin_clzll(column->formats)];
    if (first == all->file.options->date_format)
        return same(first, MONTHS_AS_DECIMALS) && column->pads_months ? MONTHS_AS_DECIMALS : first;

    bool in_doubt = first != last && (column->doubt.line || !head_is_everything(all->file.input));
    sighting seen = column->doubt.line ? column->doubt : column->first;
    if (strstr(last, "%Y") && strstr(last, "%y") && (in_doubt || first == last))
        stop_for_doubt(all, used, seen,
                       formatted("it may be a month or two years; give --date-format '%.3s%%m' for "
                                 "months, or '%s' for the first of the years",
                                 last, last));
    const char *advice = first == last ? formatted("give --date-format '%s'", first)
                                       : formatted("give --date-format '%s' or '%s'", first, last);
    if (strstr(first, "%y"))
        stop_for_doubt(all, used, column->first,
                       formatted("its year has two digits; %s to read 69 to 99 as "
                                 "1969 to 1999 and the others as 2000 to 2068",
                                 advice));
    if (in_doubt)
        stop_for_doubt(all, used, seen,
                       formatted("the day or the month may come first; %s", advice));
    return first;
}

static axis axis_of_dates(const column_survey *column, const char *date_format) {
    axis times = {column->has_times ? AXIS_TIME : AXIS_DATE, column->origin.ticks,
                  column->origin.zoned};
    times.kind = date_format == TIME_OF_DAY ? AXIS_CLOCK : times.kind;
    times.origin -= ticks_past(times.origin, TICKS_PER_SECOND);
    return times;
}

static axis axis_of_numbers(const survey *all, const column_survey *column, const field *used) {
    const char *formats = compact_formats(&column->compact);
    if (formats && !all->file.options->date_format)
        stop_for_doubt(all, used, column->first,
                       formatted("it may be a date or a number; give --date-format %s, or "
                                 "--date-format none",
                                 formats));
    /* An origin would cost precision to numbers that are far smaller than it. */
    size_t sampled = MIN(column->values, (size_t)SURVEYED_VALUES);
    return 2 * column->huge > sampled ? (axis){AXIS_WHOLE, column->origin.ticks, false} : (axis){0};
}

static notation settle_field(const survey *all, const column_survey *column, field *used) {
    bool dates = column->dates && used->kind == FIELD_AXIS;
    notation found = {.date_format = dates ? settle_date_format(all, column, used) : NULL};
    if (used->kind == FIELD_AXIS && !used->has_axis)
        used->axis =
            dates ? axis_of_dates(column, found.date_format) : axis_of_numbers(all, column, used);
    used->has_axis = true;
    if (!dates)
        found.decimal = settle_decimal(all, column, used);
    found.unit = used->unit = used->unit ? used->unit : column->unit;
    /* An earlier file has settled the axis, and what does not lie on it is a bad cell. */
    if (is_temporal(&used->axis) != dates)
        found.date_format = dates ? NULL : YEAR_FIRST;
    return found;
}

/* A format that no column is in must not be ignored: the cells of x are then bad dates. */
static bool is_format_unused(const survey *all, const field *fields, const size_t *columns,
                             size_t count) {
    const char *given = all->file.options->date_format;
    for (size_t i = 0; i < count; i++)
        if (fields[i].has_axis || all->columns[columns[i]].dates)
            return false;
    return given && !same(given, "none");
}

void settle_notations(const survey *all, field *fields, const size_t *columns, size_t count,
                      notation *notations) {
    bool format_is_unused = is_format_unused(all, fields, columns, count);
    for (size_t i = 0; i < count; i++) {
        const column_survey *column = &all->columns[columns[i]];
        /* Words beside numbers are more likely faults among them. */
        if (fields[i].may_be_factor && !fields[i].has_axis && column->has_words && !column->values)
            fields[i].kind = FIELD_LABEL;
        if (fields[i].kind <= FIELD_AXIS)
            notations[i] = settle_field(all, column, &fields[i]);
    }
    if (format_is_unused) {
        fields->axis = (axis){AXIS_DATE, 0, false};
        notations->date_format = all->file.options->date_format;
    }
}
