#include "read/numbers.h"

#include <math.h>

#include "support/decimal.h"

enum { LONGEST_GROUPED = 64, MOST_WHOLE_DIGITS = 30 };

static bool skip_minus(span *text) {
    return skip_prefix(text, "-") || skip_prefix(text, "\u2212");
}

static size_t count_digits(span text) {
    const char *at = text.start;
    while (at < text.end && is_digit(*at))
        at++;
    return (size_t)(at - text.start);
}

static bool skip_group_mark(span *text, char decimal_mark) {
    static const char *const MARKS[] = {" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(MARKS); i++)
        if (skip_prefix(text, MARKS[i]))
            return true;
    return skip_prefix(text, decimal_mark == '.' ? "," : ".");
}

/* Copies 1,234,567.8 or the Indian 12,34,567.8 without its group marks, and gives the end of the
 * copy. NULL if the digits are not grouped so. */
static char *ungroup(span text, char decimal_mark, char *out) {
    size_t digits = count_digits(text);
    if (digits < 1 || digits > 3 || *text.start == '0' || span_length(text) > LONGEST_GROUPED)
        return NULL;
    for (;;) {
        memcpy(out, text.start, digits);
        out += digits;
        text.start += digits;
        if (!skip_group_mark(&text, decimal_mark))
            break;
        digits = count_digits(text);
        if (digits != 2 && digits != 3)
            return NULL;
    }
    if (digits != 3 || (text.start < text.end && *text.start != decimal_mark))
        return NULL;
    memcpy(out, text.start, span_length(text));
    return out + span_length(text);
}

static bool read_with_mark(span text, char mark, double *value) {
    text = without_spaces(text);
    bool negative = skip_minus(&text);
    if (!negative)
        skip_prefix(&text, "+");
    if (text.start == text.end || *text.start == '-')
        return false;
    if (read_decimal(text.start, text.end, mark, value) != text.end) {
        char digits[LONGEST_GROUPED];
        const char *end = ungroup(text, mark, digits);
        if (!end || read_decimal(digits, end, mark, value) != end)
            return false;
    }
    *value = negative ? -*value : *value;
    return true;
}

bool read_number(span text, decimal_style style, double *value) {
    if (style == DECIMAL_PLAIN && memchr(text.start, ',', span_length(text)))
        return false;
    if (style != DECIMAL_UNKNOWN)
        return read_with_mark(text, style == DECIMAL_COMMA ? ',' : '.', value);
    double with_comma;
    if (!read_with_mark(text, ',', &with_comma))
        return read_with_mark(text, '.', value);
    if (read_with_mark(text, '.', value) && *value != with_comma && !isnan(with_comma))
        return false;
    *value = with_comma;
    return true;
}

bool read_whole_number(span text, tick *value) {
    bool negative = skip_minus(&text);
    size_t digits = count_digits(text);
    if (digits == 0 || digits > MOST_WHOLE_DIGITS || digits != span_length(text))
        return false;
    tick whole = 0;
    for (const char *at = text.start; at < text.end; at++)
        whole = 10 * whole + (*at - '0');
    *value = negative ? -whole : whole;
    return true;
}

bool read_truth(span text, double *value) {
    *value = is_one_of(text, (const char *const[]){"true", "yes", NULL});
    return *value == 1 || is_one_of(text, (const char *const[]){"false", "no", NULL});
}

bool is_missing(span text) {
    static const char *const WORDS[] = {"",     "NA",  "NaN",  "N/A",  "#N/A",     "#NA",
                                        "<NA>", "NaT", "null", "None", "\\N",      ".",
                                        "?",    "#NV", "#N/D", "#N/B", "#N/A N/A", NULL};
    return is_one_of(text, WORDS);
}

bool is_spreadsheet_error(span text) {
    if (span_length(text) < 2 || *text.start != '#')
        return false;
    if (is_one_of(text, (const char *const[]){"#Error", "#GETTING_DATA", NULL}))
        return true;
    if (text.end[-1] == '!' || text.end[-1] == '?')
        return text.start[1] != '!' && !memchr(text.start, ' ', span_length(text));
    while (text.start < text.end && *text.start == '#')
        text.start++;
    return text.start == text.end;
}
