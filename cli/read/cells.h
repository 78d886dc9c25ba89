/* Splits text into records and cells, as in RFC 4180 but for any separator and line end. Blanks
 * around a cell do not count, and a quote is special only where a cell starts. The separator ' '
 * stands for any run of blanks.
 *
 * The text must end in a line end or be followed by one, and have PADDING bytes after it. */
#ifndef CLI_READ_CELLS_H
#define CLI_READ_CELLS_H

#include "support/text.h"

enum { PADDING = 64 };

typedef struct cursor {
    const char *at, *end;
    char separator;
    size_t line;     /* counts the line ends that have been passed */
    bool bad_quotes; /* a quote was never closed, or closed mid-cell on a later line */
} cursor;

typedef struct cell {
    span text; /* without its outer quotes, but with inner ones still doubled */
    bool quoted;
} cell;

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static inline bool is_blank(char c, char separator) {
    return c == ' ' || (c == '\t' && separator != '\t');
}

static inline span trimmed(span text) {
    while (text.start < text.end && is_blank(*text.start, ' '))
        text.start++;
    while (text.start < text.end && is_blank(text.end[-1], ' '))
        text.end--;
    return text;
}

static inline void skip_blanks(cursor *text) {
    while (is_blank(*text->at, text->separator))
        text->at++;
}

/* Leaves the cursor on the separator or line end after the cell. */
cell take_cell(cursor *text);

/* As take_cell for the last of `count` cells, or of the record. Gives the number passed. */
size_t skip_cells(cursor *text, size_t count);

/* Steps from the end of a cell to the next one. False at the end of the record. */
static inline bool next_cell(cursor *text) {
    if (text->separator == ' ') {
        skip_blanks(text);
        return !is_line_end(*text->at);
    }
    if (*text->at != text->separator)
        return false;
    text->at++;
    return true;
}

/* Steps over the line end at the cursor. */
static inline void end_line(cursor *text) {
    const char *after = text->at + (text->at[0] == '\r' && text->at[1] == '\n' ? 2 : 1);
    text->at = MIN(after, text->end);
    text->line++;
}

/* Steps to the next line without regard to quotes, and gives the rest of this one. */
span take_line(cursor *text);

/* Writes what the cell says and a NUL, in no more bytes than it took with its separator. Gives
 * the place after them. */
char *unquote(cell from, char *out);

/* The length of the whole records that the text starts with. */
size_t whole_records(span text, char separator);

#endif
