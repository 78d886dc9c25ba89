#include "support/utf8.h"

#include <string.h>

/* Most cells hold nothing else, and need no look at Unicode's tables. */
static size_t printable_ascii_length(const char *text) {
    size_t length = 0;
    while (g_ascii_isprint(text[length]))
        length++;
    return length;
}

void make_utf8(char *text) {
    for (const char *end = text; !g_utf8_validate(end, -1, &end);)
        text[end - text] = '?';
}

/* g_unichar_isprint refuses the joiners that Persian and emoji need. */
static bool is_printable(gunichar c) {
    GUnicodeType type = g_unichar_type(c);
    return type != G_UNICODE_CONTROL && type != G_UNICODE_UNASSIGNED &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

void make_printable(char *text) {
    text += printable_ascii_length(text);
    if (*text)
        make_utf8(text);
    for (char *next; *text; text = next) {
        next = g_utf8_next_char(text);
        if (!is_printable(g_utf8_get_char(text)))
            memset(text, '?', (size_t)(next - text));
    }
}

size_t display_width(const char *text) {
    size_t width = printable_ascii_length(text);
    for (text += width; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
    }
    return width;
}

bool same_but_for_case(const char *a, const char *b) {
    if (!is_utf8(a) || !is_utf8(b))
        return g_ascii_strcasecmp(a, b) == 0;
    for (; *a && *b; a = g_utf8_next_char(a), b = g_utf8_next_char(b))
        if (g_unichar_tolower(g_utf8_get_char(a)) != g_unichar_tolower(g_utf8_get_char(b)))
            return false;
    return *a == *b;
}
