/* Pieces of text. */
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

/* These give new strings, of which there may be one for each group: GLib's would abort when so
 * small an allocation fails. An excerpt is short enough to quote in a message. */
char *copy_of(span text);
char *excerpt_of(span text);
char *formatted(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The trimmed pieces between commas; at least one. */
char **split_list(const char *text, size_t *count);

/* Makes room for `extra` more bytes, and gives their place. The caller adds those that it fills to
 * `len`, and from then on the text need not end in NUL. */
static inline char *room_after(GString *text, size_t extra) {
    size_t length = text->len;
    if (text->allocated_len - length <= extra)
        g_string_truncate(g_string_set_size(text, length + extra), length);
    return text->str + length;
}

/* For every cell of a table, where a call to g_string_append_len would add 3% to the work. */
static inline void append_cell_bytes(GString *text, const char *bytes, size_t length) {
    memcpy(room_after(text, length), bytes, length);
    text->len += length;
}

/* Adds an item to a list, after a comma unless it is the first. */
void append_item(GString *list, const char *item);

#endif
