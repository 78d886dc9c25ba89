#include "read/cells.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { STRIDE = 16 };

/* A bit for each of the next STRIDE bytes that equals `wanted`. */
static inline unsigned places_of(const char *at, char wanted) {
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)));
#else
    unsigned places = 0;
    for (int i = 0; i < STRIDE; i++)
        places |= (unsigned)(at[i] == wanted) << i;
    return places;
#endif
}

static bool ends_cell(char c, char separator) {
    return c == separator || is_line_end(c) || (separator == ' ' && c == '\t');
}

static inline unsigned line_ends_in(const char *at) {
    return places_of(at, '\n') | places_of(at, '\r');
}

static inline const char *end_of_cell(const char *at, char separator) {
    for (;; at += STRIDE) {
        unsigned ends = places_of(at, separator) | line_ends_in(at);
        if (separator == ' ')
            ends |= places_of(at, '\t');
        if (ends)
            return at + __builtin_ctz(ends);
    }
}

/* The first quote before `end`, or NULL. It is usually too near to repay a call. */
static inline const char *next_quote(const char *at, const char *end) {
    unsigned quotes = at < end ? places_of(at, '"') : 0;
    if (quotes)
        return at + __builtin_ctz(quotes) < end ? at + __builtin_ctz(quotes) : NULL;
    return at + STRIDE < end ? memchr(at + STRIDE, '"', (size_t)(end - at - STRIDE)) : NULL;
}

/* The quote that closes the one at `open`, or NULL. */
static inline const char *closing_quote(const char *open, const char *end) {
    const char *quote = open + 1;
    while ((quote = next_quote(quote, end)) && quote[1] == '"')
        quote += 2;
    return quote;
}

static size_t count_line_ends(span text) {
    size_t count = 0;
    for (const char *at = text.start; at < text.end; at++)
        count += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return count;
}

static cell take_quoted_cell(cursor *text) {
    const char *open = text->at, *close = closing_quote(open, text->end);
    if (!close) {
        text->bad_quotes = true;
        text->at = end_of_cell(open, '\n');
        return (cell){{open, open + 1}, false};
    }
    span inside = {open + 1, close};
    size_t line_ends = count_line_ends(inside);
    text->line += line_ends;
    text->at = close + 1;
    if (text->separator != ' ')
        skip_blanks(text);
    if (ends_cell(*text->at, text->separator))
        return (cell){trimmed(inside), true};

    /* "Fat" Tony is plain text; but across lines, it is a stray quote swallowing rows. */
    text->bad_quotes |= line_ends > 0;
    text->at = end_of_cell(text->at, text->separator);
    return (cell){trimmed((span){open, text->at}), false};
}

cell take_cell(cursor *text) {
    skip_blanks(text);
    if (*text->at == '"')
        return take_quoted_cell(text);
    const char *start = text->at;
    text->at = end_of_cell(start, text->separator);
    return (cell){trimmed((span){start, text->at}), false};
}

/* Passes up to `most` separators, as long as no quote or line end comes first. */
static size_t pass_separators(cursor *text, size_t most) {
    size_t passed = 0;
    unsigned stops = 0;
    for (const char *at = text->at; !stops && passed < most; at += STRIDE) {
        stops = line_ends_in(at) | places_of(at, '"');
        unsigned separators = places_of(at, text->separator) & (stops ^ (stops - 1));
        for (; separators && passed < most; separators &= separators - 1, passed++)
            text->at = at + __builtin_ctz(separators) + 1;
    }
    return passed;
}

size_t skip_cells(cursor *text, size_t count) {
    for (size_t passed = 0;;) {
        if (text->separator != ' ')
            passed += pass_separators(text, count - passed - 1);
        take_cell(text);
        if (++passed == count || !next_cell(text))
            return passed;
    }
}

span take_line(cursor *text) {
    span line = {text->at, end_of_cell(text->at, '\n')};
    text->at = line.end;
    end_line(text);
    return line;
}

char *unquote(cell from, char *out) {
    for (const char *at = from.text.start; at < from.text.end; at++) {
        if (*at)
            *out++ = *at;
        at += from.quoted && *at == '"';
    }
    *out = '\0';
    return out + 1;
}

static bool opens_cell(const char *quote, const char *start, char separator) {
    while (separator != ' ' && quote > start && is_blank(quote[-1], separator))
        quote--;
    return quote == start || ends_cell(quote[-1], separator);
}

size_t whole_records(span text, char separator) {
    /* A last CR may be the first half of a line end. */
    const char *end = text.end - (text.end > text.start && text.end[-1] == '\r');
    const char *whole = text.start;
    for (const char *from = text.start; from;) {
        const char *open = next_quote(from, end);
        while (open && !opens_cell(open, text.start, separator))
            open = next_quote(open + 1, end);

        const char *last = open ? open : end;
        while (last > from && !is_line_end(last[-1]))
            last--;
        if (last > from)
            whole = last;

        const char *close = open ? closing_quote(open, end) : NULL;
        from = close ? close + 1 : NULL;
    }
    return (size_t)(whole - text.start);
}
