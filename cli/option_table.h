/* The command's own options, and how it spells those of the library. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include "commands.h"
#include "read/fields.h"

/* Those up to OPTION_APPEND choose columns, and those before it have the library's names. */
typedef enum option_id {
    OPTION_X,
    OPTION_Y,
    OPTION_WEIGHTS,
    OPTION_TRIALS,
    OPTION_EXPOSURE,
    OPTION_CLUSTER,
    OPTION_TIME,
    OPTION_TREATMENT,
    OPTION_COVARIATES,
    OPTION_BALANCE,
    OPTION_ABSORB,
    OPTION_BY,
    OPTION_APPEND,
    OPTION_PER,
    OPTION_STREAM,
    OPTION_OUTPUT,
    OPTION_FORMAT,
    OPTION_TABLE,
    OPTION_PLOT,
    OPTION_QUIET,
    OPTION_SEPARATOR,
    OPTION_DECIMAL,
    OPTION_DATE_FORMAT,
    OPTION_ENCODING,
    OPTION_SKIP,
    OPTION_HEADER,
    OPTION_COMMENTS,
    OPTION_MISSING,
    OPTION_HELP,
    OPTION_COUNT,
    ROLE_COUNT = OPTION_APPEND + 1
} option_id;

typedef struct own_option {
    const char *name;
    const char *argument; /* NULL for a switch; words between bars are the only ones accepted */
    unsigned commands;
    char letter; /* 0 if it has no short form */
    const char *help;
    field_kind kind; /* of the columns that it chooses */
} own_option;

extern const own_option OWN_OPTIONS[OPTION_COUNT];

/* A library option's name as it is typed, without the leading dashes. */
char *dashed(const char *name);

/* Whether the option is true or false, so that naming it alone means true. */
bool is_switch(const nf_option_info *option);

#endif
