/* What the user says about the files. */
#ifndef CLI_READ_OPTIONS_H
#define CLI_READ_OPTIONS_H

#include "read/numbers.h"

typedef enum header_choice {
    HEADER_FOUND,
    HEADER_YES,
    HEADER_NO,
    HEADER_OF_WORDS /* found, but never a row of numbers */
} header_choice;

/* Zeros leave everything to be found out. */
typedef struct file_options {
    const char *encoding; /* NULL for UTF-8. A byte-order mark overrides it. */
    char separator;
    size_t skip;
    header_choice header;
    bool no_comments;
    decimal_style decimal;
    const char *date_format; /* "none" for numbers that look like dates */
    const char **missing;    /* more spellings of a missing value, and then NULL */
    bool codes_are_data;     /* -999 and the like raise no question */
    bool baseline;           /* use no instructions that some processors lack */
    char *const *arguments;  /* the command line, for a message that repeats it */
} file_options;

static inline bool is_declared_missing(const file_options *options, span text) {
    return options->missing && is_one_of(text, options->missing);
}

static inline bool is_missing_in(const file_options *options, span text) {
    return is_missing(text) || is_declared_missing(options, text);
}

#endif
