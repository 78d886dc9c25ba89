#define _GNU_SOURCE
#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_EXCERPT = 60, ASCII_CASE_BIT = 'a' - 'A' };

span without_spaces(span text) {
    while (skip_prefix(&text, " ") || skip_prefix(&text, "\u00A0"))
        continue;
    while (text.end > text.start) {
        if (text.end[-1] == ' ')
            text.end--;
        else if (span_length(text) >= 2 && memcmp(text.end - 2, "\u00A0", 2) == 0)
            text.end -= 2;
        else
            break;
    }
    return text;
}

bool is_one_of(span text, const char *const *words) {
    size_t length = span_length(text);
    for (; *words; words++) {
        /* Most words are ruled out by their first byte, without being measured. */
        if (length && (*text.start ^ **words) & ~ASCII_CASE_BIT)
            continue;
        if (strlen(*words) == length && strncasecmp(text.start, *words, length) == 0)
            return true;
    }
    return false;
}

char *copy_of(span text) {
    return memcpy(allocate(span_length(text) + 1, 1), text.start, span_length(text));
}

char *excerpt_of(span text) {
    size_t length = MIN(span_length(text), (size_t)LONGEST_EXCERPT);
    char *excerpt = formatted("%*s%s", (int)length, "", length < span_length(text) ? "..." : "");
    for (size_t i = 0; i < length; i++)
        excerpt[i] = (char)(text.start[i] ? text.start[i] : '?');
    return excerpt;
}

char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        stop_for_memory();
    return text;
}

char **split_list(const char *text, size_t *count) {
    char **pieces = g_strsplit(*text ? text : " ", ",", -1);
    *count = g_strv_length(pieces);
    for (size_t i = 0; i < *count; i++) {
        span piece = without_spaces(span_of(pieces[i]));
        memmove(pieces[i], piece.start, span_length(piece));
        pieces[i][span_length(piece)] = '\0';
    }
    return pieces;
}

void append_item(GString *list, const char *item) {
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}
