/* Text from files, which should be UTF-8 and may not be. Nothing here allocates. */
#ifndef CLI_SUPPORT_UTF8_H
#define CLI_SUPPORT_UTF8_H

#include <glib.h>
#include <stdbool.h>

static inline bool is_utf8(const char *text) {
    return g_utf8_validate(text, -1, NULL);
}

/* Each puts ? in place of bytes that are not UTF-8; the second also of control characters. */
void make_utf8(char *text);
void make_printable(char *text);

/* The columns that printable text takes on a terminal. */
size_t display_width(const char *text);

/* Whether two names differ at most in case, in any script. */
bool same_but_for_case(const char *a, const char *b);

#endif
