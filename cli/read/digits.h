/* Small steps through the text of a date. Each leaves the text after what it took. */
#ifndef CLI_READ_DIGITS_H
#define CLI_READ_DIGITS_H

#include "support/calendar.h"
#include "support/text.h"

static inline bool take_char(span *text, char c) {
    bool found = text->start < text->end && *text->start == c;
    text->start += found;
    return found;
}

static inline bool take_digits(span *text, int fewest, int most, int *value) {
    int count = 0;
    for (*value = 0; count < most && text->start < text->end && is_digit(*text->start); count++)
        *value = 10 * *value + (*text->start++ - '0');
    return count >= fewest;
}

/* The digits after a second's decimal mark, as nanoseconds. */
static inline int64_t take_decimals(span *text) {
    int64_t nanoseconds = 0;
    for (int64_t place = TICKS_PER_SECOND; text->start < text->end && is_digit(*text->start);) {
        place /= 10;
        nanoseconds += place * (*text->start++ - '0');
    }
    return nanoseconds;
}

/* The same with their mark, if they are there. */
static inline int64_t take_nanoseconds(span *text) {
    if (span_length(*text) < 2 || !is_digit(text->start[1]) ||
        !(take_char(text, '.') || take_char(text, ',')))
        return 0;
    return take_decimals(text);
}

#endif
