#include "read/codes.h"

#include "support/decimal.h"

/* Also after a detour through single precision, and then perhaps seven digits. */
static bool is_near(double value, double code) {
    return value == code || (code != floor(code) && value == (double)(float)code) ||
           (code >= 1e20 && fabs(value / code - 1) < 1e-6);
}

static bool is_usual_code(double value) {
    /* The ends of 16-bit integers, and the fill values of climate models, netCDF and GIS. */
    static const double FILLS[] = {32767, 32768, 1e20, 1e30, 1e35, 1e36, 9.96921e36, 3.402823e38};
    static const double NINES[] = {0, 0.9, 0.99, 0.999, 0.9999};
    double size = fabs(value), whole = floor(size), nines = 9;
    while (nines < whole && nines < 1e10)
        nines = 10 * nines + 9;
    bool found = value < -100 && (size == nines / 9 * 7 || size == nines / 9 * 8); /* -888 */
    /* 9, -9 and 9.99 are too often data. */
    for (size_t i = 0; nines == whole && (value >= 99 || value < -9) && i < G_N_ELEMENTS(NINES);
         i++)
        found |= is_near(size, (10000 * nines + round(10000 * NINES[i])) / 10000);
    for (size_t i = 0; size >= FILLS[0] && i < G_N_ELEMENTS(FILLS); i++)
        found |= is_near(size, FILLS[i]);
    return found;
}

/* Data often end at 99 or 999, and hardly ever at -99, so a high code must lie further out. The
 * answer can only turn false as the others spread. */
static bool stands_apart(double code, range others) {
    double spread = others.high - others.low;
    if (code > 0)
        return code - others.high > spread || others.low > others.high;
    return others.low - code > spread / 4 || others.low >= 0;
}

static bool is_suspect(const code_watch *watch, double value) {
    return is_usual_code(value) && stands_apart(value, watch->others);
}

void watch_for_codes(code_watch *watch, const chunk *rows, size_t field_index) {
    const field_values *values = &rows->fields[field_index];
    if (!is_suspect(watch, values->range.low) && !is_suspect(watch, values->range.high)) {
        watch->others = joined(watch->others, values->range);
        return;
    }
    for (size_t row = 0; row < rows->rows; row++) {
        double value = values->numbers[row];
        if (!(value < watch->others.low || value > watch->others.high))
            continue;
        suspected_code *end = value < 0 ? &watch->lowest : &watch->highest;
        if (end->place && value == end->value)
            continue;
        if (!is_usual_code(value))
            watch->others = joined(watch->others, (range){value, value});
        else if (fabs(value) > fabs(end->value))
            *end = (suspected_code){value, place_of_row(rows->marks, row)};
    }
}

static void ask_about(suspected_code code, range others, const field *used, bool decimal_commas) {
    if (!code.place || !stands_apart(code.value, others))
        return;
    char text[LONGEST_DECIMAL + 1];
    *write_decimal(text, code.value) = '\0';
    if (decimal_commas && strchr(text, '.'))
        *strchr(text, '.') = ',';
    stop(BAD_DATA,
         "%s, column \"%s\": %s lies far from the other values, and may mark a missing one; give "
         "--missing %s, or --missing none if it is data",
         code.place, used->name, text, text);
}

void ask_about_codes(const code_watch *watch, const field *used, bool decimal_commas) {
    /* A column of nothing but 99 is a constant. */
    if (watch->others.low > watch->others.high && !watch->lowest.place)
        return;
    ask_about(watch->lowest, watch->others, used, decimal_commas);
    ask_about(watch->highest, watch->others, used, decimal_commas);
}
