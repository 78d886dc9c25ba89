/* Pieces of text, and growing text. */
#ifndef CLI_SUPPORT_TEXT_H
#define CLI_SUPPORT_TEXT_H

#include <stdbool.h>
#include <string.h>

#include "support/memory.h"
#include "support/messages.h"
#include "support/utf8.h"

typedef struct span {
    const char *start, *end;
} span;

static inline span span_of(const char *text) {
    return (span){text, text + strlen(text)};
}

static inline size_t span_length(span text) {
    return (size_t)(text.end - text.start);
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool has_digit(span text) {
    while (text.start < text.end && !is_digit(*text.start))
        text.start++;
    return text.start < text.end;
}

static inline bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* Steps over `prefix` if the text starts with it. */
static inline bool skip_prefix(span *text, const char *prefix) {
    size_t length = strlen(prefix);
    if (span_length(*text) < length || memcmp(text->start, prefix, length) != 0)
        return false;
    text->start += length;
    return true;
}

/* Trims spaces, no-break ones too. */
span without_spaces(span text);

/* Whether the text is one of `words`, a list that ends in NULL, in any ASCII case. */
bool is_one_of(span text, const char *const *words);

/* These give new strings. An excerpt is short enough to quote in a message. */
char *copy_of(span text);
char *excerpt_of(span text);
char *formatted(const char *format, ...) PRINTF_LIKE(1);

/* The trimmed pieces between commas. */
char **split_list(const char *text, size_t *count);

typedef struct buffer {
    char *bytes;
    size_t length, capacity;
} buffer;

/* Makes room for `extra` more bytes, and gives their place. */
static inline char *buffer_room(buffer *text, size_t extra) {
    if (text->capacity - text->length <= extra) {
        text->capacity = MAX(2 * text->capacity, text->length + extra + 1);
        RESIZE(text->bytes, text->capacity);
    }
    return text->bytes + text->length;
}

static inline void buffer_add(buffer *text, const char *bytes, size_t length) {
    if (length)
        memcpy(buffer_room(text, length), bytes, length);
    text->length += length;
}

static inline void buffer_add_text(buffer *text, const char *more) {
    buffer_add(text, more, strlen(more));
}

static inline void buffer_add_char(buffer *text, char c) {
    *buffer_room(text, 1) = c;
    text->length++;
}

/* The contents, with a NUL after them. */
static inline char *buffer_string(buffer *text) {
    *buffer_room(text, 1) = '\0';
    return text->bytes;
}

/* Adds an item to a list, after a comma unless it is the first. */
void buffer_add_item(buffer *list, const char *item);

#endif
