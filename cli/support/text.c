#define _GNU_SOURCE
#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_EXCERPT = 60 };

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
    for (; *words; words++)
        if (strlen(*words) == length && strncasecmp(text.start, *words, length) == 0)
            return true;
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
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = allocate(size, 1);
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

char **split_list(const char *text, size_t *count) {
    char **pieces = NULL;
    *count = 0;
    do {
        span piece = {text, text + strcspn(text, ",")};
        text = piece.end;
        PUSH(pieces, *count, copy_of(without_spaces(piece)));
    } while (*text++);
    return pieces;
}

void buffer_add_item(buffer *list, const char *item) {
    buffer_add_text(list, list->length ? ", " : "");
    buffer_add_text(list, item);
}
