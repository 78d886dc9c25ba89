#include "read/numeric_names.h"

#include <math.h>

#include "read/affixes.h"
#include "read/dates.h"

/* Steps that were rounded for print are still even. */
static const double EVEN_WITHIN = 1e-3;

typedef struct number {
    double value; /* NaN unless the cell is a number */
    bool is_bare_whole, is_percentage, is_date;
} number;

/* Of each column of the table. */
static number *numbers_in(const sample *rows, size_t index) {
    number *numbers = allocate(rows->width, sizeof *numbers);
    cursor text = rows->rows[index].start;
    bool more = true;
    for (number *next = numbers; next < numbers + rows->width; next++) {
        span word = more ? take_cell(&text).text : span_of("");
        more = more && next_cell(&text);
        affixed parts;
        tick whole;
        if (read_affixed(word, DECIMAL_POINT, &next->value, &parts) ||
            read_affixed(word, DECIMAL_COMMA, &next->value, &parts)) {
            next->is_bare_whole = !parts.has[UNIT] && read_whole_number(parts.digits, &whole);
            next->is_percentage = parts.has[UNIT] && *parts.unit.start == '%';
        } else {
            *next = (number){
                NAN, .is_date = content_at(&rows->rows[index], (size_t)(next - numbers)) == VALUE};
        }
    }
    return numbers;
}

static bool is_year(number next) {
    return next.is_bare_whole && is_usual_year(next.value);
}

static bool are_equal_steps(double a, double b) {
    return a != 0 && fabs(a - b) <= EVEN_WITHIN * fabs(a);
}

/* How a row's numbers run from left to right. */
typedef struct series {
    size_t count, years, wholes, percentages, dates;
    double first, step;
    bool rises, falls, is_uneven;
} series;

static series series_of(const number *cells, size_t width) {
    series run = {0};
    double last = NAN;
    for (const number *next = cells; next < cells + width; next++) {
        run.dates += next->is_date;
        if (isnan(next->value))
            continue;
        double step = next->value - last;
        run.first = run.count == 0 ? next->value : run.first;
        run.step = run.count == 1 ? step : run.step;
        run.is_uneven |= run.count > 0 && !are_equal_steps(run.step, step);
        run.rises |= step > 0;
        run.falls |= step < 0;
        run.count++;
        run.years += is_year(*next);
        run.wholes += next->is_bare_whole;
        run.percentages += next->is_percentage;
        last = next->value;
    }
    return run;
}

/* How the rows below compare with a row, in the columns where it has values. */
typedef struct comparison {
    bool has_years; /* some column mostly has */
    bool steps_on;  /* some column goes on from the row in even steps, written alike */
    bool has_percentages;
    bool has_numbers_under_dates;
} comparison;

static comparison compare_with_rest(const sample *rows, size_t index, const number *top) {
    enum { ROWS_COMPARED = 50 };
    size_t count = MIN(rows->count - index - 1, (size_t)ROWS_COMPARED);
    number *below[ROWS_COMPARED];
    for (size_t i = 0; i < count; i++)
        below[i] = numbers_in(rows, index + 1 + i);

    comparison rest = {0};
    for (size_t column = 0; column < rows->width; column++) {
        size_t numbers = 0, years = 0;
        bool pads_wholes = false; /* 1.0 */
        for (size_t i = 0; i < count; i++) {
            number next = below[i][column];
            numbers += !isnan(next.value);
            years += is_year(next);
            pads_wholes |= !next.is_bare_whole && next.value == floor(next.value);
            rest.has_percentages |= next.is_percentage;
        }
        rest.has_numbers_under_dates |= top[column].is_date && 2 * numbers > count;
        rest.has_years |= is_year(top[column]) && 2 * years > numbers;
        rest.steps_on |= count >= 2 && !(pads_wholes && top[column].is_bare_whole) &&
                         are_equal_steps(below[0][column].value - top[column].value,
                                         below[1][column].value - below[0][column].value);
    }
    return rest;
}

/* A column's own number means that column. */
static bool has_wanted_name(const sample *rows, const number *cells, const char *wanted_name) {
    tick wanted;
    if (!wanted_name || !read_whole_number(span_of(wanted_name), &wanted) ||
        (wanted >= 1 && wanted <= (tick)rows->width))
        return false;
    for (size_t column = 0; column < rows->width; column++)
        if (cells[column].value == (double)wanted)
            return true;
    return false;
}

row_role role_of_row(const sample *rows, size_t index, const char *wanted_name) {
    const sample_row *line = &rows->rows[index];
    const number *cells = numbers_in(rows, index);
    series run = series_of(cells, rows->width);
    bool is_even = run.count >= 2 && !run.is_uneven;
    bool years = run.years == run.count && run.rises != run.falls;
    bool from_zero = run.first == 0 && run.step == 1 && run.wholes == run.count;
    bool counts =
        is_even && run.rises && (from_zero || run.count >= (run.wholes == run.count ? 3 : 4));
    bool percentages = run.count >= 2 && run.percentages == run.count;
    bool dates = run.dates >= 2 && run.count == 0;
    if (index + 1 == rows->count || !(years || counts || percentages || dates))
        return HOLDS_DATA;

    comparison rest = compare_with_rest(rows, index, cells);
    bool years_alone = years && !rest.has_years, consecutive = is_even && fabs(run.step) == 1;
    if (rest.has_numbers_under_dates || (years_alone && is_even && run.count >= 3))
        return HOLDS_NAMES;
    bool has_names_above =
        rows->heading != NO_ROW && rows->rows[rows->heading].filled >= line->filled;
    if (has_names_above)
        return years_alone && consecutive ? HOLDS_EITHER : HOLDS_DATA;
    if (percentages || dates)
        return percentages && !rest.has_percentages ? HOLDS_NAMES : HOLDS_DATA;

    bool has_corner = line->contents[0] != VALUE;
    if (has_wanted_name(rows, cells, wanted_name) || (from_zero && line->contents[0] == MISSING) ||
        (years_alone && (consecutive || (has_corner && run.count >= 3))))
        return HOLDS_NAMES;
    return rest.steps_on || (years && !years_alone && !consecutive) ? HOLDS_DATA : HOLDS_EITHER;
}
