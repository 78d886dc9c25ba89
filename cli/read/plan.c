#include "read/plan.h"

#include "read/dates.h"

static char quick_mark_of(const row_plan *plan, const use *only) {
    if (only->next || only->field->kind > FIELD_AXIS || only->field->axis.kind != AXIS_NUMBER ||
        plan->options->missing)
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

row_plan *plan_rows(const file_head *file, const field *fields, const size_t *columns,
                    const notation *notations, size_t count) {
    row_plan *plan = allocate(1, sizeof *plan);
    *plan = (row_plan){file->name, file->options, *file->table,      NULL,
                       fields,     count,         .has_texts = false};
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
    if (has_short_cut() && !file->options->baseline)
        plan_short_cut(plan);
    return plan;
}

const char *fault_of(const use *how, span text) {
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
    return formatted("is not a number%s%s, --missing and --skip)",
                     how->field->kind == FIELD_AXIS ? " or a date (see --date-format, " : " (see ",
                     how->field->option);
}
