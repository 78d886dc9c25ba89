#define _GNU_SOURCE
#include "support/text.h"

#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>
#include <wctype.h>

enum { LONGEST_EXCERPT = 60, LAST_CODE_POINT = 0x10FFFF };

/* Text is UTF-8 whatever the user's locale, which must not touch numbers or dates either. */
static locale_t utf8;

static void load_utf8(void) {
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

typedef struct character {
    size_t bytes;
    bool valid;
    int width; /* negative for a control character */
    wint_t lower;
} character;

static character first_character(const char *text) {
    unsigned char byte = (unsigned char)*text;
    if (byte < 0x80)
        return (character){1, true, byte < ' ' || byte == 0x7F ? -1 : 1, towlower(byte)};

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8);
    locale_t before = uselocale(utf8);
    wchar_t wide = 0;
    size_t bytes = mbrtowc(&wide, text, strnlen(text, 4), &(mbstate_t){0});
    character found = {1, false, -1, byte};
    if (bytes <= 4 && wide <= LAST_CODE_POINT)
        found = (character){bytes, true, wcwidth(wide), towlower((wint_t)wide)};
    uselocale(before);
    return found;
}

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

bool same_but_for_case(const char *a, const char *b) {
    while (*a && *b) {
        character from_a = first_character(a), from_b = first_character(b);
        if (from_a.lower != from_b.lower)
            return false;
        a += from_a.bytes;
        b += from_b.bytes;
    }
    return *a == *b;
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

bool is_utf8(const char *text) {
    for (character next; *text; text += next.bytes) {
        next = first_character(text);
        if (!next.valid)
            return false;
    }
    return true;
}

static void replace_characters(char *text, bool controls_too) {
    for (character next; *text; text += next.bytes) {
        next = first_character(text);
        if (!next.valid || (controls_too && next.width < 0))
            memset(text, '?', next.bytes);
    }
}

void make_utf8(char *text) {
    replace_characters(text, false);
}

void make_printable(char *text) {
    replace_characters(text, true);
}

size_t display_width(const char *text) {
    size_t width = 0;
    for (character next; *text; text += next.bytes) {
        next = first_character(text);
        width += (size_t)MAX(next.width, 0);
    }
    return width;
}

void buffer_add_item(buffer *list, const char *item) {
    buffer_add_text(list, list->length ? ", " : "");
    buffer_add_text(list, item);
}
