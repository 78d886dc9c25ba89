#include "read/plan.h"

#include "read/dates.h"

static char quick_mark_of(const row_plan *plan, const use *only) {
    if (only->next || !holds_plain_numbers(only->field) || only->notation.unit)
        return 0;
    decimal_style style = only->notation.decimal;
    if (style == DECIMAL_POINT || style == DECIMAL_PLAIN)
        return '.';
    if (style == DECIMAL_COMMA && plan->table.separator != ',')
        return ',';
    return '\x1F'; /* a control character: only whole numbers are read quickly */
}

static void plan_short_cut(row_plan *plan) {
    /* It would take a run of blanks for several separators, which shows only among numbers. */
    for (size_t i = 0; i < plan->table.width; i++)
        if (plan->table.separator == ' ' && !plan->columns[i].quick_mark)
            return;
    NEW(plan->plain.gaps, plan->field_count + 1);
    NEW(plan->used, plan->field_count);
    for (size_t i = 0; i < plan->table.width; i++) {
        if (plan->columns[i].uses)
            plan->used[plan->plain.count++] = &plan->columns[i];
        else
            plan->plain.gaps[plan->plain.count]++;
    }
}

/* -999 also marks -999.0, and may be typed with a point whatever the file has. */
static void find_codes(use *how, const file_options *options) {
    if (!options->missing)
        return;
    NEW(how->codes, g_strv_length((char **)options->missing));
    for (const char **word = options->missing; *word; word++) {
        span text = span_of(*word);
        double code;
        if (read_number(text, how->notation.decimal, &code) ||
            read_number(text, DECIMAL_PLAIN, &code))
            how->codes[how->code_count++] = code;
    }
}

row_plan *plan_rows(const file_head *file, const field *fields, const size_t *columns,
                    const notation *notations, size_t count) {
    row_plan *plan = allocate(1, sizeof *plan);
    use *uses = allocate(count, sizeof *uses);
    *plan = (row_plan){file->name,       file->options, *file->table,
                       .fields = fields, .uses = uses,  .field_count = count};
    size_t width = plan->table.width;
    NEW(plan->columns, width + 1);
    for (size_t i = 0; i < count; i++) {
        column_plan *column = &plan->columns[columns[i]];
        uses[i] = (use){&fields[i], i, notations[i], .next = column->uses};
        find_codes(&uses[i], file->options);
        *column = (column_plan){&uses[i], quick_mark_of(plan, &uses[i]), i, 0};
        plan->has_texts |= fields[i].kind > FIELD_AXIS;
    }
    for (size_t i = width; i-- > 0;)
        plan->columns[i].unused = plan->columns[i].uses ? 0 : plan->columns[i + 1].unused + 1;
    plan->columns[width].unused = SIZE_MAX;
    if (has_short_cut() && !file->options->baseline)
        plan_short_cut(plan);
    return plan;
}

bool suits_unit(const notation *style, double value, const affixed *parts) {
    if (parts->has[UNIT])
        return is_one_of(parts->unit, (const char *const[]){style->unit, NULL});
    return !is_percentage(style->unit) || value == 0 || !(fabs(value) <= 1);
}

static const char *fault_of_unit(const char *unit, const affixed *parts) {
    if (!parts->has[UNIT])
        return formatted(
            "has no %s, unlike other cells, so it may be a fraction; write them all one way", unit);
    return formatted("is in %s, but the first rows are %s; write them all one way",
                     copy_of(parts->unit), unit ? formatted("in %s", unit) : "bare numbers");
}

const char *fault_of(const use *how, span text) {
    const char *format = how->notation.date_format;
    double value;
    moment when;
    affixed parts;
    if (how->field->kind == FIELD_LABEL || !is_utf8(copy_of(text)))
        return "is not UTF-8; give --encoding, such as --encoding windows-1252";
    if (format && read_moment(text, format, &when))
        return when.zoned ? "has a time zone, unlike the first time"
                          : "has no time zone, unlike the first time";
    if (format)
        return formatted(
            "is not a date in the column's format, %s (see --date-format)%s", format,
            strstr(format, "%Z")
                ? "; %Z reads only UTC and GMT, since other names of zones are ambiguous"
                : "");
    if (read_affixed(text, how->notation.decimal, &value, &parts))
        return fault_of_unit(how->notation.unit, &parts);
    if (read_affixed(text, DECIMAL_POINT, &value, &parts) ||
        read_affixed(text, DECIMAL_COMMA, &value, &parts))
        return "does not fit the decimal mark of the rows above; if the whole column is written "
               "so, give --decimal point or --decimal comma";
    if (date_format_of(text))
        return how->field->kind == FIELD_AXIS
                   ? "is a date, unlike the rows above, or not in the format given"
                   : formatted("is a date, and %s needs numbers", how->field->option);
    return formatted("is not a number%s%s, --missing and --skip)",
                     how->field->kind == FIELD_AXIS ? " or a date (see --date-format, " : " (see ",
                     how->field->option);
}
