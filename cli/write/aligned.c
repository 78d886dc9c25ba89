#include <math.h>
#include <stdio.h>

#include "write/formats.h"

enum {
    DIGITS = 6,        /* of a column's range */
    FEWEST_DIGITS = 2, /* of its smallest value */
    WIDEST_FIXED = 13,
    WIDEST_PADDING = 60 /* one long text must not widen every row */
};

typedef struct column_style {
    sheet_column column;
    bool fixed;
    int precision; /* decimals if fixed, and else significant digits */
    size_t width;
} column_style;

typedef struct styled_sheet {
    column_style *styles;
    size_t count;
} styled_sheet;

typedef struct spread {
    double least, greatest, smallest;
    int exact_decimals; /* that show every value in full; DIGITS if there are none so few */
} spread;

static bool is_exact_with(int decimals, double value) {
    static const double SCALES[DIGITS] = {1, 1e1, 1e2, 1e3, 1e4, 1e5};
    double scaled = value * SCALES[decimals];
    return fabs(scaled) < 1e15 && round(scaled) / SCALES[decimals] == value;
}

static spread spread_of(const double *values, size_t rows) {
    spread all = {INFINITY, -INFINITY, INFINITY, 0};
    for (size_t row = 0; row < rows; row++) {
        if (!isfinite(values[row]))
            continue;
        all.least = fmin(all.least, values[row]);
        all.greatest = fmax(all.greatest, values[row]);
        all.smallest = fmin(all.smallest, values[row] == 0 ? INFINITY : fabs(values[row]));
        while (all.exact_decimals < DIGITS && !is_exact_with(all.exact_decimals, values[row]))
            all.exact_decimals++;
    }
    return all;
}

static int leading_place(double value) {
    return (int)floor(log10(value));
}

/* Decimal points line up where that leaves the column narrow and its small values legible. */
static void choose_digits(column_style *style, spread all) {
    style->fixed = all.exact_decimals < DIGITS;
    style->precision = all.exact_decimals;
    if (style->fixed)
        return;
    double largest = fmax(-all.least, all.greatest), range = all.greatest - all.least;
    /* A range that is only rounding error is not worth showing. */
    double scale = range > 1e-9 * largest ? fmin(largest, 100 * range) : largest;
    int decimals = MAX(DIGITS - 1 - leading_place(scale), 0);
    style->precision = DIGITS + leading_place(largest) - leading_place(scale);
    decimals = MAX(decimals, FEWEST_DIGITS - 1 - leading_place(all.smallest));
    style->fixed = MAX(leading_place(largest), 0) + 2 + decimals <= WIDEST_FIXED;
    if (style->fixed)
        style->precision = decimals;
}

static column_style style_of(const sheet_column *column, size_t rows) {
    column_style style = {*column, .fixed = false};
    if (column->kind > CELL_POSITION)
        return style;
    spread all = spread_of(column->values, rows);
    if (column->kind == CELL_REAL)
        choose_digits(&style, all);
    else if (!column->ticks && rows > 1)
        choose_resolution(&style.column, rows,
                          (all.greatest - all.least) * ticks_per_unit(column->axis) / 20 /
                              (double)rows);
    style.column.resolution = MAX(style.column.resolution, column->resolution);
    return style;
}

/* The printable text of a cell, which lasts until the scratch is used again. */
static const char *cell_text(GString *scratch, const column_style *style, size_t row) {
    const sheet_column *column = &style->column;
    if (column->kind == CELL_TEXT) {
        g_string_assign(scratch, text_at(column, row) ? text_at(column, row) : "");
        make_printable(scratch->str);
        return scratch->str;
    }
    char *start = g_string_set_size(scratch, LONGEST_CELL)->str;
    double value = column->kind == CELL_REAL ? ((const double *)column->values)[row] : NAN;
    if (isnan(value) || (!style->fixed && !style->precision))
        *write_cell(start, column, row) = '\0';
    else
        (void)snprintf(start, LONGEST_CELL, style->fixed ? "%.*f" : "%.*g", style->precision,
                       value);
    return start;
}

static void add_spaces(GString *out, size_t count) {
    memset(room_after(out, count), ' ', count);
    out->len += count;
}

static void add_padded(GString *out, const styled_sheet *table, size_t index, const char *text) {
    const column_style *style = &table->styles[index];
    size_t padding = style->width - MIN(style->width, display_width(text));
    bool right = holds_numbers(&style->column), last = index + 1 == table->count;
    add_spaces(out, right ? padding : 0);
    g_string_append(out, text);
    add_spaces(out, last ? 0 : right ? 2 : padding + 2);
    if (last)
        g_string_append_c(out, '\n');
}

static void add_rows(GString *out, const void *context, size_t begin, size_t end) {
    const styled_sheet *table = context;
    GString *scratch = g_string_new(NULL);
    for (size_t row = begin; row < end; row++)
        for (size_t i = 0; i < table->count; i++)
            add_padded(out, table, i, cell_text(scratch, &table->styles[i], row));
    g_string_free(scratch, TRUE);
}

void write_aligned(destination *out, const sheet *table, int threads) {
    styled_sheet styled = {allocate(table->column_count, sizeof(column_style)),
                           table->column_count};
    GString *header = g_string_new(NULL);
    GString *scratch = g_string_new(NULL);
    for (size_t i = 0; i < table->column_count; i++) {
        column_style *style = &styled.styles[i];
        *style = style_of(&table->columns[i], table->rows);
        char *name = g_strdup(table->columns[i].name);
        make_printable(name);
        size_t width = display_width(name);
        for (size_t row = 0; row < table->rows; row++) {
            size_t cell_width = display_width(cell_text(scratch, style, row));
            width = MAX(width, cell_width);
        }
        style->width = MIN(width, (size_t)WIDEST_PADDING);
        add_padded(header, &styled, i, name);
    }
    clear_progress();
    write_text(out, header);
    write_rows(out, table, add_rows, &styled, threads);
}

void write_upright(destination *out, const sheet *table, bool rounded) {
    size_t width = 0;
    for (size_t i = 0; i < table->column_count; i++)
        width = MAX(width, strlen(table->columns[i].name));
    GString *text = g_string_new(NULL);
    GString *scratch = g_string_new(NULL);
    for (size_t i = 0; i < table->column_count; i++) {
        const sheet_column *column = &table->columns[i];
        column_style style = {*column, .precision = rounded ? DIGITS + 1 : 0};
        if (column->kind == CELL_REAL && spread_of(column->values, 1).exact_decimals == 0)
            style.precision = 0;
        char *name = formatted("%-*s  ", (int)width, column->name);
        make_printable(name);
        g_string_append(text, name);
        g_string_append(text, cell_text(scratch, &style, 0));
        g_string_append_c(text, '\n');
    }
    clear_progress();
    write_text(out, text);
}
