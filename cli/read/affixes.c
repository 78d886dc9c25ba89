#include "read/affixes.h"

#include <glib.h>

static bool skip_any(span *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (skip_prefix(text, *prefixes))
            return true;
    return false;
}

/* Takes a character that passes the test. */
static bool skip_character(span *text, bool (*wanted)(gunichar)) {
    if (text->start == text->end)
        return false;
    gunichar next = g_utf8_get_char_validated(text->start, (gssize)span_length(*text));
    if (!g_unichar_validate(next) || !wanted(next))
        return false;
    text->start = g_utf8_next_char(text->start);
    return true;
}

static bool is_space(gunichar c) {
    return g_unichar_type(c) == G_UNICODE_SPACE_SEPARATOR;
}

static bool is_currency_sign(gunichar c) {
    return g_unichar_type(c) == G_UNICODE_CURRENCY_SYMBOL;
}

/* Raised letters and digits, and the printer's marks. */
static bool is_footnote_sign(gunichar c) {
    return g_unichar_type(c) == G_UNICODE_MODIFIER_LETTER ||
           (c && g_utf8_strchr("*†‡§¹²³⁴⁵⁶⁷⁸⁹⁰⁽⁾", -1, c));
}

/* A sign, perhaps after a country's letters as in US$, or a usual name. */
static bool skip_currency(span *text) {
    static const char *const NAMES[] = {"USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "NZD",
                                        "CNY", "INR", "BRL", "MXN", "ZAR", "SEK", "NOK", "DKK",
                                        "PLN", "CZK", "HUF", "kr.", "kr",  "Fr.", "Rs.", "Rs",
                                        "zł",  "Kč",  "Ft",  "円",  "元",  NULL};
    span rest = *text;
    while (rest.start < MIN(text->start + 2, rest.end) && g_ascii_isupper(*rest.start))
        rest.start++;
    if (rest.start > text->start ? !skip_prefix(&rest, "$")
                                 : !skip_character(&rest, is_currency_sign))
        return skip_any(text, NAMES);
    *text = rest;
    return true;
}

static const char *const PERCENTAGES[] = {"%", "‰", "％", NULL};

bool is_percentage(const char *unit) {
    return unit && is_one_of(span_of(unit), PERCENTAGES);
}

static bool take_unit(span *text, affixed *parts, bool after_digits) {
    const char *start = text->start;
    if (parts->has[UNIT] || !((after_digits && skip_any(text, PERCENTAGES)) || skip_currency(text)))
        return false;
    parts->unit = (span){start, text->start};
    return parts->has[UNIT] = true;
}

/* A number has at most one of a minus and parentheses. */
static bool take_sign(span *text, affixed *parts, const char *sign) {
    if (parts->negative || !skip_prefix(text, sign))
        return false;
    parts->has[PARENTHESES] = *sign == '(';
    return parts->negative = true;
}

static bool take_footnote_mark(span *text, affixed *parts) {
    span after = *text;
    const char *close =
        skip_prefix(&after, "[") ? memchr(after.start, ']', span_length(after)) : NULL;
    /* 10² is a hundred. */
    bool may_be_power = is_one_of(parts->digits, (const char *const[]){"10", NULL}) &&
                        text->start < text->end && *text->start != '*';
    if (close)
        text->start = close + 1;
    else if (may_be_power || !skip_character(text, is_footnote_sign))
        return false;
    return parts->has[FOOTNOTE_MARK] = true;
}

static span take_digits_and_marks(span *text) {
    span digits = {text->start, text->start};
    for (const char *at = text->start; at < text->end && *at != '['; at++)
        digits.end = is_digit(*at) ? at + 1 : digits.end;
    text->start = digits.end;
    return digits;
}

bool find_affixes(span text, affixed *parts) {
    *parts = (affixed){.digits = text};
    skip_prefix(&text, "+");
    while (text.start < text.end && !is_digit(*text.start) &&
           (skip_character(&text, is_space) || take_sign(&text, parts, "(") ||
            take_sign(&text, parts, "-") || take_sign(&text, parts, "−") ||
            take_unit(&text, parts, false)))
        continue;
    parts->digits = take_digits_and_marks(&text);
    if (span_length(parts->digits) == 0 || !strchr("0123456789.,", *parts->digits.start))
        return false;
    bool open = parts->has[PARENTHESES];
    while (text.start < text.end) {
        if (open && skip_prefix(&text, ")"))
            open = false;
        else if (text.start == parts->digits.end && take_sign(&text, parts, "-"))
            parts->has[TRAILING_MINUS] = true;
        else if (!skip_character(&text, is_space) && !take_unit(&text, parts, true) &&
                 !take_footnote_mark(&text, parts))
            return false;
    }
    return !open && memchr(parts->has, true, sizeof parts->has);
}

bool read_affixed(span text, decimal_style style, double *value, affixed *parts) {
    *parts = (affixed){.digits = text};
    if (read_number(text, style, value))
        return true;
    if (!find_affixes(text, parts) || !read_number(parts->digits, style, value))
        return false;
    *value = parts->negative ? -*value : *value;
    return true;
}
